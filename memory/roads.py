"""A session's lessons come by three roads: capture, the agent's `remember`, and its own notes."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from django.db.models import Q

from governance.actors import Actor
from memory import person_written
from memory.capture.turns import subject_terms
from memory.models import Kind, Memory, MemoryQuerySet, Provenance, Session
from memory.quotes import is_said_in

# Of the shorter one's terms. A session seldom solves two troubles that sound alike.
MOSTLY_THE_SAME, ONE_CASE = 0.6, 0.4
MOST_COMPARED = 40


def learned_in(actor: Actor, session: Session) -> MemoryQuerySet:
    """What its caller has kept from a session, but for what a person has written or kept themselves."""
    here = Q(session=session.name) | Q(said__contains=[{"session": str(session.pk)}])
    memories = Memory.objects.at_hand().filter(here, owner=actor.member, agent=actor.agent, partition="")
    return memories.filter(created_at__gte=session.created_at).exclude(person_written.own_work())


def twins_among(memories: Sequence[Memory]) -> Iterator[tuple[Memory, Memory]]:
    """Each lesson that came by two roads: the wording to give up, and the one to keep. Needs `with_sightings`."""
    given_up: set[Memory] = set()
    for pair in combinations(memories[:MOST_COMPARED], 2):
        if given_up.isdisjoint(pair) and _are_one_lesson(*pair):
            worse, better = sorted(pair, key=_worth)
            twin, kept = (worse, better) if _is_as_limited(better, worse) else (better, worse)
            if _is_as_limited(kept, twin) and twin.sighting_count <= 1 and twin.audience == kept.audience:
                given_up.add(twin)
                yield twin, kept


def _are_one_lesson(one: Memory, other: Memory) -> bool:
    if one.source == other.source:
        return _tells_what_came_of(one, other) or _tells_what_came_of(other, one)
    if Kind.CASE not in (one.kind, other.kind) and _overlap(one.quote, other.quote) >= MOSTLY_THE_SAME:
        return True
    quotes_it = any(each.quote and is_said_in(each.quote, [its.text]) for each, its in [(one, other), (other, one)])
    return quotes_it or _overlap(one.text, other.text) >= (
        ONE_CASE if one.kind == other.kind == Kind.CASE else MOSTLY_THE_SAME
    )


def _overlap(one: str, other: str) -> float:
    ours, theirs = subject_terms(one), subject_terms(other)
    return len(ours & theirs) / min(len(ours), len(theirs)) if len(ours & theirs) > 1 else 0


def _tells_what_came_of(case: Memory, leave: Memory) -> bool:
    """“Turn fsync off, just this once” is captured at once, and the fix that it allowed when that has held."""
    is_such = (case.kind, leave.kind, leave.source, leave.temporary) == (Kind.CASE, Kind.NOTE, Provenance.CAPTURE, True)
    return is_such and leave.quote in case.quote and bool(subject_terms(leave.text) & subject_terms(case.text))


def _worth(memory: Memory) -> tuple[bool, ...]:
    """A note's memory follows its file. An echo proves nothing. An agent's wording stands by itself."""
    return (
        memory.source == Provenance.NOTES,
        memory.independent_count > 0,
        memory.source != Provenance.CAPTURE,
        memory.kind != Kind.NOTE,
    )


def _is_as_limited(one: Memory, other: Memory) -> bool:
    has_its_conditions = {*one.applies_when} >= {*other.applies_when} and {*one.not_when} >= {*other.not_when}
    return one.temporary >= other.temporary and has_its_conditions
