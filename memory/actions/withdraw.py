"""Archiving what a session taught, once the person has taken it back."""

from django.db.models import Q

from governance.actors import Actor
from memory.actions.archive import archive
from memory.capture.taken_back import Withdrawal
from memory.capture.turns import Turn
from memory.models import Kind, Memory, Session
from memory.quotes import is_said_in
from memory.roads import learned_in


def withdraw(actor: Actor, session: Session, withdrawal: Withdrawal, said: list[Turn]) -> None:
    """`said` are the person's messages. A lesson that another session taught too, or that its owner has kept, stays."""
    memories = learned_in(actor, session).exclude(Q(kind=Kind.CASE) | Q(pinned=True)).with_sightings()
    earlier = [turn for turn in reversed(said) if turn.sequence < withdrawal.turn.sequence]
    taught: list[tuple[int, Memory]] = []
    for memory in (each for each in memories if each.sighting_count <= 1):
        is_the_new_rule = memory.quote and is_said_in(memory.quote.splitlines()[-1], [withdrawal.turn.words])
        if not is_the_new_rule and (turn := _source_of(memory, earlier)):
            taught.append((turn.sequence, memory))
    gone = withdrawal.among([(at, memory.text) for at, memory in taught])
    if withdrawn := [memory for at, memory in taught if at in gone]:
        archive(actor, withdrawn)


def _source_of(memory: Memory, latest_first: list[Turn]) -> Turn | None:
    """The message that it quotes. With no quote, the one after which it was written."""
    if memory.quote:
        return next((turn for turn in latest_first if is_said_in(memory.quote.splitlines()[-1], [turn.words])), None)
    return next((turn for turn in latest_first if turn.occurred_at <= memory.occurred_at), None)
