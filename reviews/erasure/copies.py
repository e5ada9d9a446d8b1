"""Taking an erased memory out of every promotion that drew on it or quoted it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, SystemActor
from governance.console.links import page_path
from governance.db import locks
from memory.erasure.copies import blank_fields, erase_said, others_in_reach
from memory.erasure.losses import Loss, finds_losses
from memory.erasure.quote_search import Erased, Page, Search, Step, erases_quotes, may_be_typed_in, newest_first
from memory.erasure.redaction import Eraser
from memory.events import MemoriesErased, RemarksErased
from memory.remarks import ERASED
from recall.models import Outcome
from reviews import revisions, statements
from reviews.actions.permissions import leave_comment
from reviews.actions.queue import close
from reviews.actions.re_review import open_re_review
from reviews.checks.findings import DoubtKind, Reason
from reviews.checks.run import check
from reviews.drafts.sources import tags_only_from
from reviews.erasure.redaction import Redaction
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
from reviews.verbs import Verb


class _Copy(NamedTuple):
    """A promotion that has a memory's words."""

    promotion: Promotion
    erased: Erased


# Its owner may have quoted it in the discussion of any promotion at all.
may_be_typed_in(Comment.objects.all(), "member", "text")
may_be_typed_in(SignOff.objects.all(), "member", "comment")
may_be_typed_in(Waiver.objects.all(), "member", "reason")
may_be_typed_in(Reproduction.objects.all(), "member", "evidence")
may_be_typed_in(Doubt.objects.all(), "raised_by", "note", even_earlier=True)
may_be_typed_in(Doubt.objects.all(), "resolved_by", "resolution", even_earlier=True)


def erase_from_promotions(event: MemoriesErased) -> None:
    for step in _steps(event.search, _drawn_from(event.search)):
        step()


def _pages_of_revisions(search: Search) -> Iterator[Page]:
    """Those that its owner typed, or that took up their correction."""
    suggested = Outcome.objects.filter(member=search.owner).exclude(promotion_id=None).values_list("promotion_id")
    theirs = Q(author=search.owner) | Q(promotion__in=[pk for (pk,) in suggested])
    yield from newest_first(Revision.objects.filter(theirs), size=100)


@erases_quotes(_pages_of_revisions, is_shared=True)
def erase_from_typed_drafts(search: Search, page: Page) -> list[Step]:
    return _steps(search, _pasted_into(search, page))


@erases_quotes(lambda search: newest_first(Source.objects.filter(promotion__proposer=search.owner)), is_shared=True)
def erase_from_other_sources(search: Search, page: Page) -> None:
    sources = search.lesson.quoting(Source.objects.filter(pk__in=page), "quote", "said")
    if ids := list(sources.filter(memory__in=others_in_reach(search)).values_list("pk", flat=True)):
        locks.lock_team()
        blank_fields(search.lesson, Source.objects.filter(pk__in=ids), "excerpt", "quote", "said")
        doubts = Doubt.objects.filter(source__in=ids, reason=Reason.LOST_SPOKEN)
        blank_fields(search.lesson, doubts, "source__excerpt", "words")


def erase_remarks_from_sources(event: RemarksErased) -> None:
    """A doubt that quoted them loses the words, and stays."""
    theirs = Source.objects.filter(promotion__proposer=event.owner).exclude(said=[])
    if not (ids := [pk for pk, said in theirs.values_list("pk", "said") if event.whence.erased_from(said) != said]):
        return
    locks.lock_team()
    erase_said(sources := list(Source.objects.filter(pk__in=ids)), event.whence)
    for source in sources:
        left = "\n".join([source.quote, *source.words_said])
        doubts = Doubt.objects.filter(source=source, reason=Reason.LOST_SPOKEN)
        doubts.filter(pk__in=[doubt.pk for doubt in doubts if doubt.words not in left]).update(words=ERASED)


@finds_losses
def what_promotions_would_lose(actor: Actor, search: Search) -> Iterator[Loss]:
    copies = [*_drawn_from(search), *_pasted_into(search, next(_pages_of_revisions(search), []))]
    for promotion in Promotion.objects.visible_to(actor).filter(pk__in=[each.promotion.pk for each in copies]):
        ours = [each.erased for each in copies if each.promotion == promotion]
        redacted = list(promotion.revisions.all())
        _redaction(search, promotion, ours)[0].apply(redacted)
        kept = {each.key for each in statements.split(redacted[-1].body)}
        yield Loss(
            title=promotion.current.title or _("Untitled"),
            path=page_path(actor, "promotion", promotion.pk),
            words=[each.text for each in statements.split(promotion.current.body) if each.key not in kept],
            outcome=_outcome(promotion, is_emptied=not kept),
        )


def _outcome(promotion: Promotion, *, is_emptied: bool) -> str:
    if promotion.status == Status.PUBLISHED:
        return _("The published entry stays as it is, and its reviewers decide whether it still holds.")
    if promotion.is_open and is_emptied:
        return _("Nothing is left, so it is withdrawn. Other people's comments stay.")
    if promotion.status == Status.IN_REVIEW:
        return _("What other people wrote stays, and it has to be signed afresh.")
    return _("What other people wrote stays.")


def _drawn_from(search: Search) -> list[_Copy]:
    erased = {UUID(each.id): each for each in search.erased}
    sources = Source.objects.filter(memory__in=erased).select_related("promotion").order_by("promotion__created_at")
    return [_Copy(source.promotion, erased[source.memory_id]) for source in sources]


def _pasted_into(search: Search, page: Page) -> list[_Copy]:
    """One that had a memory's words before the memory existed, or had them first from a colleague, is not its copy."""
    quoting = search.eraser.quoting(Revision.objects.filter(pk__in=page), "title", "body")
    copies = []
    for promotion in Promotion.objects.filter(pk__in=list(quoting.values_list("promotion", flat=True))):
        texts = list(promotion.revisions.values_list("created_at", "author", "title", "body"))
        took_up_theirs = Outcome.objects.filter(member=search.owner, promotion_id=promotion.pk).exists()
        for erased in search.erased:
            at, author = next(((at, by) for at, by, *text in texts if erased.eraser.quotes(text)), (None, None))
            if at and at >= datetime.fromisoformat(erased.created_at) and (author == search.owner or took_up_theirs):
                copies.append(_Copy(promotion, erased))
    return copies


def _steps(search: Search, copies: Sequence[_Copy]) -> list[Step]:
    """One for each promotion."""

    def erase_from(pk: UUID) -> None:
        locks.lock_team()
        _erase_from(search, Promotion.objects.get(pk=pk), [each.erased for each in copies if each.promotion.pk == pk])

    return [partial(erase_from, pk) for pk in dict.fromkeys(each.promotion.pk for each in copies)]


def _redaction(search: Search, promotion: Promotion, erased: Iterable[Erased]) -> tuple[Redaction, list[Source]]:
    """With the sources that go."""
    search, base, sources = replace(search, erased=list(erased)), promotion.base, list(promotion.sources.all())
    leaving = [source for source in sources if str(source.memory_id) in {each.id for each in search.erased}]
    redaction = Redaction(
        eraser=search.eraser.with_copies(words for source in leaving for words in (source.excerpt, source.quote)),
        owner=search.owner,
        sources={str(source.pk) for source in leaving},
        tags=tags_only_from(promotion, leaving),
        is_hollow=bool(leaving) and leaving == sources and base is None,
        base=(base.title, base.body) if base else ("", ""),
        base_triggers=base.triggers if base else (),
        spared="\n".join(source.excerpt for source in sources if source not in leaving),
    )
    return redaction, leaving


def _erase_from(search: Search, promotion: Promotion, erased: Iterable[Erased]) -> None:
    actor = SystemActor(search.actor.workspace, "erasure")
    redaction, sources = _redaction(search, promotion, erased)
    before, redacted = revisions.terms_of(promotion.current), list(promotion.revisions.all())
    were = [revision.content for revision in redacted]
    redaction.apply(redacted)
    if were == [revision.content for revision in redacted] and not sources:
        return
    # A doubt goes with its source, but not one that a colleague has answered.
    answered = promotion.doubts.filter(source__in=sources, resolved_by__isnull=False).exclude(resolved_by=search.owner)
    answered.update(source=None, words=ERASED, note="")
    promotion.sources.filter(pk__in=redaction.sources).delete()
    for revision in redacted:
        revision.save()
    promotion.current.refresh_from_db()
    _erase_discussion(promotion, redaction)
    leave_comment(actor, promotion, CommentKind.SOURCE_ERASED)
    audit.record(actor, Verb.SOURCE_ERASED, promotion)
    was_relied_on = revisions.terms_of(promotion.current) != before or not all(source.is_struck for source in sources)
    _carry_on(actor, promotion, was_relied_on=was_relied_on)


def _erase_discussion(promotion: Promotion, redaction: Redaction) -> None:
    eraser, remaining = redaction.eraser, {statement.key for statement in statements.split(promotion.current.body)}
    pointing_at_nothing = ~Q(statement="") & ~Q(statement__in=remaining)
    untouched = promotion.doubts.filter(raised_by=None).filter(Q(resolved_by=None) | Q(resolved_by=redaction.owner))
    # The checks raise again whatever of theirs still stands.
    by_checks = Q(resolved_by=None) & ~Q(kind=DoubtKind.CRITIC)
    untouched.filter(Q() if redaction.is_hollow else by_checks | pointing_at_nothing).delete()
    orphans = promotion.doubts.filter(pointing_at_nothing)
    orphans.filter(resolved_in=None).update(resolved_in=promotion.current.number)
    orphans.update(words=ERASED)
    eraser.blank_repeats(promotion.doubts.all(), "words")
    eraser.blank_repeats(promotion.comments.all(), "quoted")
    for rows, by, field in [
        (promotion.doubts.all(), "raised_by", "note"),
        (promotion.doubts.all(), "resolved_by", "resolution"),
        (promotion.comments.all(), "member", "text"),
        (promotion.reproductions.all(), "member", "evidence"),
        (SignOff.objects.filter(revision__promotion=promotion), "member", "comment"),
        (Waiver.objects.filter(revision__promotion=promotion), "member", "reason"),
    ]:
        _erase_words(eraser, rows, field, may_reword=Q(**{by: redaction.owner}) | Q(**{by: None}))
    for artifact in promotion.artifacts.filter(stage=Stage.DRAFT):
        artifact.data |= {"title": ERASED, "statements": []}
        artifact.save()


def _erase_words(eraser: Eraser, rows: QuerySet[Any], field: str, *, may_reword: Q) -> None:
    """Its owner and the checks may have put it in other words. From anyone else's, only quotes are cut."""
    eraser.blank_quotes(rows, field)
    eraser.blank_repeats(rows.filter(may_reword), field)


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
                revisions.make_current(promotion, revisions.next_revision(promotion, author=None))
            check(promotion)
