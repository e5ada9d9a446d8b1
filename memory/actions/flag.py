"""Memories that were written from knowledge which has since been retracted."""

from collections.abc import Sequence
from uuid import UUID

from governance import audit
from governance.actors import Actor, SystemActor, private_action
from governance.events import announce
from memory.actions.edit import memory_to_change
from memory.events import MemoriesFlagged
from memory.models import Memory
from memory.verbs import Verb


@private_action
def flag_memories(*, actor: SystemActor, memories: Sequence[Memory], entry_id: UUID) -> None:
    """Take them out of recall until their owners have looked. It locks their rows, and nothing else of the owners'."""
    Memory.objects.filter(pk__in=[memory.pk for memory in memories]).update(flagged_for=entry_id)
    audit.record_all(actor, [(Verb.FLAGGED, memory, {"entry": entry_id}) for memory in memories])
    announce(MemoriesFlagged(actor, memories))


@private_action
def unflag_memory(*, actor: Actor, memory: Memory) -> Memory:
    """Put it back in recall: its owner says that it does not depend on what was retracted."""
    memory = memory_to_change(actor, memory)
    actor.require_person()
    if memory.flagged_for:
        memory.flagged_for, memory.is_compared = None, False
        memory.save(update_fields=["flagged_for", "is_compared", "updated_at"])
        memory.origins.update(is_cleared=True)
        audit.record(actor, Verb.UNFLAGGED, memory)
    return memory
