"""Editing a promotion. Each edit is a new revision, with no sign-offs."""

from collections.abc import Mapping, Sequence
from typing import Unpack
from uuid import UUID

from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, team_action
from governance.db import locks
from governance.errors import Conflict, Invalid
from knowledge.models import Collection, Entry
from memory.events import WordsKept
from memory.remarks import ERASED
from reviews import revisions, statements
from reviews.actions.permissions import clean_comment, leave_comment, reload, require_participant, require_proposer
from reviews.actions.propose import require_latest, require_may_propose
from reviews.checks.run import check, input_for
from reviews.checks.widening import learned_under
from reviews.drafts import sources
from reviews.models import CommentKind, Promotion, Revision, Source, Status
from reviews.revisions import Changes
from reviews.triggers.cleaning import set_triggers
from reviews.triggers.from_text import only_in
from reviews.verbs import Verb


@team_action
def edit_draft(
    *,
    actor: Actor,
    promotion: Promotion,
    revision: int,
    collection: Collection | None = None,
    entry: Entry | None = None,
    base_version: int | None = None,
    excerpts: Mapping[UUID, str] | None = None,
    said: sources.Said | None = None,
    **changes: Unpack[Changes],
) -> Promotion:
    """Make the next revision, and check it. Sign-offs stay with the revision that they were given to."""
    promotion = _editable(actor, promotion, revision)
    edited = revisions.next_revision(promotion, actor.member)
    revisions.apply_changes(edited, changes, actor.workspace)
    revisions.require_text(edited)
    if "title" not in changes:
        revisions.retitle(edited, promotion.current)
    if entry and entry != promotion.entry:
        _aim_at(actor, promotion, edited, entry, base_version)
        revisions.keep_triggers(edited, entry, changes)
    elif promotion.entry and base_version is not None:
        if base_version != edited.base_version:
            Entry.objects.visible_to(actor).find(promotion.entry.pk)  # Rebasing shows the version that it lands on.
        edited.base_version = require_latest(promotion.entry, base_version)
    if collection and collection != edited.collection:
        _move(actor, promotion, edited, Collection.objects.find(collection.pk))
    is_trimmed = bool(excerpts or said) and _trim(actor, promotion, excerpts or {}, said or {})
    if revisions.terms_of(edited) == revisions.terms_of(promotion.current) and not is_trimmed:
        return promotion

    revisions.make_current(promotion, edited)
    audit.record(actor, Verb.EDITED, promotion, revision=edited.number, collection=edited.collection_id)
    check(promotion)
    return promotion


@team_action
def strike(*, actor: Actor, promotion: Promotion, revision: int, numbers: Sequence[int], comment: str) -> Promotion:
    """Reject some statements with a reason, so that the sound rest can publish. Their memories stay their owner's."""
    promotion = _editable(actor, promotion, revision)
    in_review = promotion.status == Status.IN_REVIEW
    comment = clean_comment(comment, required=in_review)
    current = promotion.current
    listed = statements.split(current.body)
    struck = [statement for statement in listed if statement.number in numbers]
    kept = [statement for statement in listed if statement.number not in numbers]
    if not struck or len(struck) < len(set(numbers)):
        raise Invalid(_("Name statements from 1 to %(last)d.") % {"last": len(listed)}, field="statements")
    if not kept:
        raise Invalid(_("That would leave nothing. Reject or withdraw the promotion instead."), field="statements")

    def cited(by: list[statements.Statement]) -> set[str]:
        return {pk for statement in by for pk in current.citations.get(statement.key, ())}

    dropped = promotion.sources.filter(pk__in=cited(struck) - cited(kept))
    edited = revisions.next_revision(promotion, actor.member)
    edited.body = statements.without(current.body, struck)
    # A title, a tag or a trigger that was taken from a struck statement would otherwise publish it after all.
    revisions.retitle(edited, current)
    theirs = sources.tags_only_from(promotion, list(dropped))
    edited.tags = [tag for tag in edited.tags if tag not in theirs]
    _drop_triggers(edited, struck, promotion)
    learned = learned_under(input_for(promotion).sources, actor.workspace.aliases)
    dropped.update(is_struck=True, is_private=not in_review)
    if promotion.entry is None:
        # What is left may have been learned in fewer places.
        left = learned_under(input_for(promotion).sources, actor.workspace.aliases)
        revisions.narrow(edited, [line for line in left if line not in learned], actor.workspace)
    for statement in struck if in_review else ():
        leave_comment(actor, promotion, CommentKind.STRUCK, comment, quoted=statement.text)

    revisions.make_current(promotion, edited)
    audit.record(actor, Verb.STRUCK, promotion, revision=edited.number, statements=sorted(numbers))
    check(promotion)
    return promotion


def add_later_words(event: WordsKept) -> None:
    """A warning may come after the draft was opened. It makes a new revision, so its owner cannot submit it unseen."""
    unsubmitted = Source.objects.filter(promotion__status__in=[Status.DRAFTING, Status.FAILED, Status.DRAFT])
    untrimmed = unsubmitted.filter(memory__in=event.memories, is_trimmed=False)
    if not untrimmed.exists():
        return
    locks.lock_team()
    behind = list(untrimmed.select_related("memory"))
    for source in behind:
        source.said = source.memory.said
    Source.objects.bulk_update(behind, ["said"])
    for promotion in Promotion.objects.filter(pk__in=[each.promotion_id for each in behind], status=Status.DRAFT):
        revisions.make_current(promotion, revisions.next_revision(promotion, promotion.proposer))
        audit.record(event.actor, Verb.EDITED, promotion, revision=promotion.current.number)
        check(promotion)


def _editable(actor: Actor, promotion: Promotion, revision: int) -> Promotion:
    promotion = reload(actor, promotion)
    # An agent can work on the draft that it opened. Once its owner has submitted it, it is people's business.
    is_peoples = promotion.status == Status.IN_REVIEW or (actor.is_person and not promotion.is_open)
    (require_participant if is_peoples else require_proposer)(actor, promotion)
    promotion.require_status(Status.DRAFT, Status.IN_REVIEW)
    promotion.require_revision(revision)
    return promotion


def _drop_triggers(edited: Revision, struck: Sequence[statements.Statement], promotion: Promotion) -> None:
    gone = only_in("\n".join(each.text for each in struck), edited.triggers, rest=f"{edited.title}\n{edited.body}")
    signed = base.triggers if (base := promotion.base) else []
    set_triggers(edited, [line for line in edited.triggers if line not in gone or line in signed])


def _move(actor: Actor, promotion: Promotion, edited: Revision, collection: Collection) -> None:
    """Another collection means other reviewers, and only the proposer can show them the sources."""
    require_proposer(actor, promotion)
    require_may_propose(actor, collection, promotion.entry)
    edited.collection, edited.term_days = collection, collection.term_days
    if promotion.status == Status.IN_REVIEW:
        promotion.bind_to_rule_of(collection)
        promotion.assignee = None


def _aim_at(actor: Actor, promotion: Promotion, edited: Revision, entry: Entry, base_version: int | None) -> None:
    """Turn a would-be duplicate into a change to the entry that it repeats."""
    if promotion.entry:
        raise Conflict(_("This promotion already changes another entry."))
    promotion.entry = Entry.objects.visible_to(actor).find(entry.pk)
    edited.base_version = require_latest(promotion.entry, base_version)
    _move(actor, promotion, edited, promotion.entry.collection)


def _trim(actor: Actor, promotion: Promotion, excerpts: Mapping[UUID, str], said: sources.Said) -> bool:
    require_proposer(actor, promotion)
    promotion.require_status(Status.DRAFT)
    shown = list(promotion.sources.select_related("memory"))
    before = [(source.excerpt, source.said) for source in shown]
    sources.trim(actor, shown, excerpts, said)
    Source.objects.bulk_update(shown, ["excerpt", "quote", "said", "is_trimmed"])
    for source in shown:  # The model's doubts stand until it has looked again, and may quote what was just cut.
        left = " ".join(" ".join([source.excerpt, source.quote, *source.words_said]).split())
        doubts = promotion.doubts.filter(source=source, needs_model=True).exclude(words=ERASED)
        doubts.filter(pk__in=[doubt.pk for doubt in doubts if doubt.words not in left]).delete()
    return before != [(source.excerpt, source.said) for source in shown]
