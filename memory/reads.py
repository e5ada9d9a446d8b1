"""Reading memories outside a pack. For an agent, that is being served them."""

from collections.abc import Iterable

from governance.actors import Actor
from memory.echoes import note_served
from memory.models import Memory, Status


def is_in_reach(actor: Actor, memory: Memory) -> bool:
    """An owner can read what is out of recall, in order to look after it. An agent cannot."""
    return actor.is_person or memory.status == Status.ACTIVE


def read_memories(actor: Actor, memories: Iterable[Memory]) -> list[Memory]:
    """Those whose words the actor gets. If an agent then writes one down again, that is an echo."""
    readable = [memory for memory in memories if is_in_reach(actor, memory)]
    if actor.agent:
        note_served(actor.member, [memory.pk for memory in readable])
    return readable
