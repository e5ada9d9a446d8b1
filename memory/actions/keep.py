"""An owner says that no sweep may take a memory away."""

from collections.abc import Sequence
from uuid import UUID

from governance import audit
from governance.actors import Actor, private_action
from governance.models import Scope
from governance.tenancy import workspace_scope
from memory import notice_period
from memory.models import Memory, SweepWarning
from memory.person_written import is_by_hand
from memory.verbs import Verb

MAX_AT_ONCE = 500


@private_action
def keep_memories(*, actor: Actor, ids: Sequence[UUID]) -> int:
    """Each stays where it is, in recall or in the archive, and keeps its expiry. Others' memories are skipped."""
    _require_owner(actor)
    memories = list(Memory.objects.visible_to(actor).filter(pk__in=ids).only("pk"))
    keep(actor, memories)
    return len(memories)


def keep_all_that_are_due(*, actor: Actor) -> int:
    """In transactions of its own, since there may be thousands."""
    _require_owner(actor)
    with workspace_scope(actor.workspace.pk):
        ids = list(notice_period.due_for(actor).values_list("memory", flat=True))
    return sum(keep_memories(actor=actor, ids=ids[at : at + MAX_AT_ONCE]) for at in range(0, len(ids), MAX_AT_ONCE))


def keep(actor: Actor, memories: Sequence[Memory]) -> None:
    if memories and is_by_hand(actor):
        SweepWarning.objects.filter(memory__in=memories).delete()
        audit.record_all(actor, [(Verb.KEPT, memory, {}) for memory in memories])


def _require_owner(actor: Actor) -> None:
    actor.require_person()
    actor.require(Scope.REMEMBER)
