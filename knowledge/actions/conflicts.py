"""Marking, suggesting and settling conflicts between entries."""

from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, AnyActor, SystemActor, team_action
from governance.condition_overlap import can_overlap
from governance.errors import Conflict as StateConflict
from governance.errors import Invalid
from governance.inputs.text import clean_text
from governance.models import Scope
from knowledge.actions.entries import disable_entry, entry_to_review
from knowledge.models import Conflict, ConflictStatus, Entry, Settlement
from knowledge.verbs import Verb
from search.similarity.same_or_opposite import Likeness

MAX_NOTE = 2000


@team_action
def mark_conflict(*, actor: Actor, entries: tuple[Entry, Entry], note: str = "") -> Conflict:
    """A person says that two entries disagree, or agrees with a sweep that they do."""
    first, second = sorted(
        (Entry.objects.visible_to(actor).find(each.pk) for each in entries), key=lambda each: each.pk
    )
    actor.require_person()
    actor.require(Scope.PROPOSE)
    if first == second or not (first.is_live and second.is_live):
        raise Invalid(_("A conflict is between two different entries that are in service."), field="entries")
    conflict = Conflict.objects.filter(first=first, second=second).first() or Conflict(first=first, second=second)
    if conflict.status != ConflictStatus.OPEN:
        conflict.kind, conflict.status, conflict.marked_by = Likeness.CONFLICT, ConflictStatus.OPEN, actor.member
        conflict.note = clean_text(note, field="note", limit=MAX_NOTE)
        conflict.settlement, conflict.settled_by, conflict.comment = "", None, ""
        conflict.save()
        audit.record(actor, Verb.CONFLICT_MARKED, conflict, entries=[first.pk, second.pk])
    return conflict


@team_action
def suggest_conflict(*, actor: SystemActor, entries: tuple[Entry, Entry], kind: Likeness) -> None:
    """A suggestion changes no pack. A pair that people have settled does not come back."""
    first, second = sorted(entries, key=lambda each: each.pk)
    conflict, created = Conflict.objects.get_or_create(
        first=first, second=second, defaults={"kind": kind, "status": ConflictStatus.SUGGESTED}
    )
    if created:
        audit.record(actor, Verb.CONFLICT_SUGGESTED, conflict, entries=[first.pk, second.pk])


@team_action
def settle_conflict(
    *, actor: Actor, conflict: Conflict, settlement: Settlement, retire: Entry | None = None, comment: str = ""
) -> Conflict:
    """A reviewer of both sides keeps both, or retires one. Narrowing is a change to an entry, and needs its rule."""
    conflict = Conflict.objects.visible_to(actor).find(conflict.pk)
    for side in conflict.sides:
        entry_to_review(actor, side)
    if conflict.status == ConflictStatus.SETTLED:
        raise StateConflict(_("This conflict is already settled."), code="already_settled")
    if settlement == Settlement.NARROW and _overlaps(actor, conflict):
        message = _("Their conditions still overlap. Propose a change to one; publishing it settles the conflict.")
        raise StateConflict(message, code="still_overlapping")
    if (settlement == Settlement.RETIRE) != (retire in conflict.sides):
        raise Invalid(_("To retire one, and only then, say which of the two."), field="retire")
    if retire:
        disable_entry(actor=actor, entry=retire)
    conflict.comment = clean_text(comment, field="comment", limit=MAX_NOTE)
    record_settlement(actor, conflict, Settlement(settlement))
    return Conflict.objects.get(pk=conflict.pk)


def reconsider_conflicts(actor: AnyActor, entry: Entry, *, says_the_same: bool) -> None:
    """A new version may end an overlap, or bring back one that narrowing or retiring had ended."""
    for conflict in Conflict.objects.involving(entry).exclude(settlement=Settlement.KEEP_BOTH):
        overlaps = _overlaps(actor, conflict)
        if conflict.status != ConflictStatus.SETTLED and not overlaps:
            record_settlement(actor, conflict, Settlement.NARROW)
        elif conflict.status == ConflictStatus.SETTLED and overlaps and all(side.is_live for side in conflict.sides):
            stands = says_the_same and conflict.marked_by_id is not None
            conflict.status = ConflictStatus.OPEN if stands else ConflictStatus.SUGGESTED
            conflict.settlement, conflict.settled_by = "", None
            conflict.save()
            audit.record(actor, Verb.CONFLICT_MARKED if stands else Verb.CONFLICT_SUGGESTED, conflict)


def record_settlement(actor: AnyActor, conflict: Conflict, settlement: Settlement) -> None:
    conflict.status, conflict.settlement = ConflictStatus.SETTLED, settlement
    conflict.settled_by = actor.member if isinstance(actor, Actor) else None
    conflict.save()
    audit.record(actor, Verb.CONFLICT_SETTLED, conflict, settlement=settlement)


def _overlaps(actor: AnyActor, conflict: Conflict) -> bool:
    return can_overlap(conflict.first.current.terms, conflict.second.current.terms, actor.workspace.aliases)
