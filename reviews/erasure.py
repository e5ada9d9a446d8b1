"""Taking an erased memory out of every promotion that drew on it or quoted it."""

from django.db.models import Q, QuerySet

from governance import audit, locks
from governance.actors import SystemActor
from governance.text import headline
from memory.erasing import Eraser, erase_said
from memory.events import MemoryErased, RemarksErased
from memory.models import Memory
from memory.said import ERASED
from recall.models import Outcome
from reviews import revisions, statements
from reviews.actions.access import leave_comment
from reviews.actions.queue import close
from reviews.actions.re_review import open_re_review
from reviews.checking.findings import DoubtKind, Reason
from reviews.checking.run import check
from reviews.models import (
    Comment,
    CommentKind,
    Doubt,
    Promotion,
    Reproduction,
    ReReview,
    Revision,
    SignOff,
    Source,
    Stage,
    Status,
    Waiver,
)
from reviews.sources import tags_only_from
from reviews.verbs import Verb


def erase_from_promotions(event: MemoryErased) -> None:
    actor, memory, eraser = SystemActor(event.actor.workspace, "erasure"), event.memory, Eraser(event.wordings)
    drawn: QuerySet[Promotion] = Promotion.objects.filter(
        pk__in=Source.objects.filter(memory=memory).values("promotion")
    )
    for promotion in [*drawn.order_by("created_at"), *_pasted_into(memory, eraser).exclude(pk__in=drawn)]:
        sources = list(promotion.sources.filter(memory=memory))
        _erase_from(actor, promotion, sources, eraser.with_copies(t for s in sources for t in (s.excerpt, s.quote)))

    # Its owner may have quoted it in the discussion of any promotion at all.
    theirs = {"member": memory.owner_id, "created_at__gte": memory.created_at}
    eraser.blank_quotes(Comment.objects.filter(**theirs), "text")
    eraser.blank_quotes(SignOff.objects.filter(**theirs), "comment")
    eraser.blank_quotes(Waiver.objects.filter(**theirs), "reason")
    eraser.blank_quotes(Reproduction.objects.filter(**theirs), "evidence")
    eraser.blank_quotes(Doubt.objects.filter(raised_by=memory.owner_id), "note")
    eraser.blank_quotes(Doubt.objects.filter(resolved_by=memory.owner_id), "resolution")
    others = Source.objects.filter(memory__in=event.others).exclude(eraser.quoted_in("excerpt"))
    Eraser(event.texts).blank_quotes(others, "quote")
    Eraser(event.texts).blank_in_said(others)
    Eraser(event.texts).blank_quotes(Doubt.objects.filter(source__in=others, reason=Reason.LOST_SPOKEN), "words")


def erase_remarks_from_sources(event: RemarksErased) -> None:
    """A doubt that quoted them loses the words, and stays."""
    locks.lock_team()
    for source in erase_said(Source.objects.filter(memory__owner=event.owner), event.whence):
        left = "\n".join([source.quote, *source.words_said])
        doubts = Doubt.objects.filter(source=source, reason=Reason.LOST_SPOKEN)
        doubts.filter(pk__in=[doubt.pk for doubt in doubts if doubt.words not in left]).update(words=ERASED)


def _pasted_into(memory: Memory, eraser: Eraser) -> QuerySet[Promotion]:
    """The promotions that have its words from its owner. One that had them before it existed is not its copy."""
    quoting = Revision.objects.filter(eraser.quoted_in("title", "body"))
    older = quoting.filter(created_at__lt=memory.created_at).values("promotion")
    suggested = Outcome.objects.filter(member=memory.owner_id).values("promotion_id")
    typed = quoting.filter(Q(author=memory.owner_id) | Q(promotion__in=suggested)).values("promotion")
    return Promotion.objects.filter(pk__in=typed).exclude(pk__in=older)


def _erase_from(actor: SystemActor, promotion: Promotion, sources: list[Source], eraser: Eraser) -> None:
    gone, tags = {str(source.pk) for source in sources}, tags_only_from(promotion, sources)
    promotion.sources.filter(pk__in=gone).delete()
    base = promotion.base
    is_hollow = bool(sources) and base is None and not promotion.sources.exists()
    inherited = {statement.key for statement in statements.split(base.body)} if base else set()

    before, changed = revisions.terms_of(promotion.current), False
    for revision in promotion.revisions.all():
        was = revision.content
        revision.tags = [tag for tag in revision.tags if tag not in tags]
        if is_hollow:
            revision.title, revision.body, revision.citations = ERASED, "", {}
            revision.tags, revision.applies_when, revision.not_when = [], [], []
        else:
            _erase_text(revision, eraser, gone, inherited, keep_title=base is not None and base.title == revision.title)
        changed |= revision.content != was
        revision.save()
    if not (changed or sources):
        return
    promotion.current.refresh_from_db()
    _erase_discussion(promotion, eraser, wholly=is_hollow)
    leave_comment(actor, promotion, CommentKind.SOURCE_ERASED)
    audit.record(actor, Verb.SOURCE_ERASED, promotion)
    was_relied_on = revisions.terms_of(promotion.current) != before or not all(source.is_struck for source in sources)
    _carry_on(actor, promotion, was_relied_on=was_relied_on)


def _erase_text(revision: Revision, eraser: Eraser, gone: set[str], inherited: set[str], *, keep_title: bool) -> None:
    def is_erased(statement: statements.Statement) -> bool:
        cited = set(revision.citations.get(statement.key, ()))
        if statement.key in inherited or (cited and not cited & gone):
            return False  # It may well be on the same matter, but it is not this memory's to take along.
        # Only a draft that was drawn from the memory can be assumed to have reworded it.
        return bool(cited) or (eraser.repeats(statement.text) if gone else eraser.is_all_of(statement.text))

    body = statements.without(revision.body, [each for each in statements.split(revision.body) if is_erased(each)])
    revision.body = (
        body
        if any(eraser.quotes(each.text) for each in statements.split(body) if each.key in inherited)
        else eraser.cut_from(body)
    )
    kept = statements.split(revision.body)
    revision.citations = {each.key: revision.citations[each.key] for each in kept if each.key in revision.citations}
    is_from_memory = (
        eraser.repeats(revision.title) if gone else eraser.quotes(revision.title) or eraser.opens_with(revision.title)
    )
    if is_from_memory and not keep_title and revision.title.rstrip("…") not in revision.body:
        revision.title = headline(kept[0].text) if kept else ERASED


def _erase_discussion(promotion: Promotion, eraser: Eraser, *, wholly: bool) -> None:
    remaining = {statement.key for statement in statements.split(promotion.current.body)}
    # The checks raise again whatever of theirs still stands.
    found_by_checks = Q(raised_by=None, resolved_by=None) & ~Q(kind=DoubtKind.CRITIC)
    pointing_at_nothing = ~Q(statement="") & ~Q(statement__in=remaining)
    promotion.doubts.filter(Q() if wholly else found_by_checks | pointing_at_nothing).delete()
    eraser.blank_repeats(promotion.doubts.all(), "words", "note", "resolution")
    eraser.blank_repeats(promotion.comments.all(), "text", "quoted")
    eraser.blank_repeats(promotion.reproductions.all(), "evidence")
    eraser.blank_repeats(SignOff.objects.filter(revision__promotion=promotion), "comment")
    eraser.blank_repeats(Waiver.objects.filter(revision__promotion=promotion), "reason")
    for artifact in promotion.artifacts.filter(stage=Stage.DRAFT):
        artifact.data |= {"title": ERASED, "statements": []}
        artifact.save()


def _carry_on(actor: SystemActor, promotion: Promotion, *, was_relied_on: bool) -> None:
    """Decide what becomes of a promotion now that words have been taken out of it."""
    has_no_draft_yet = promotion.status in (Status.DRAFTING, Status.FAILED)
    if promotion.status == Status.PUBLISHED:
        # The published version was signed by people and cannot be edited, so people decide whether it stays.
        if was_relied_on and promotion.entry and promotion.entry.is_live:
            open_re_review(actor=actor, entry=promotion.entry, why=ReReview.SOURCE_ERASED)
    elif promotion.is_open:
        if not (promotion.sources.exists() if has_no_draft_yet else statements.split(promotion.current.body)):
            close(actor, promotion, Status.WITHDRAWN, Verb.WITHDRAWN)
        elif not has_no_draft_yet:
            if was_relied_on:  # What was signed is no longer what would be published.
                revisions.make_current(promotion, revisions.successor(promotion, author=None))
            check(promotion)
