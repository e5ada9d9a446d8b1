"""Counting the occasions on which a lesson was written."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db.models import Q

from governance.inputs.text import MAX_LINES
from governance.models import Workspace
from memory.lessons import place_of
from memory.models import Memory, Sighting

# With no session to go by, writing the same thing in the same place within this time is one occasion.
ONE_SITTING = timedelta(hours=12)


def sighting_of(memory: Memory, written: Memory, workspace: Workspace, *, is_echo: bool) -> Sighting:
    return Sighting(
        memory=memory,
        is_echo=is_echo,
        occurred_at=written.occurred_at,
        session=written.session,
        context=written.context,
        place=place_of(written.context, workspace),
        quote=written.quote,
        evidence=written.evidence,
    )


class Occasions:
    """Adds sightings, and knows a retry or a re-import from a new occasion."""

    def __init__(self, known: Sequence[Memory], written: Sequence[Memory]) -> None:
        could_match = Q(is_echo=False) | Q(occurred_at__in=[memory.occurred_at for memory in written])
        self._seen: dict[UUID, list[Sighting]] = defaultdict(list)
        for sighting in Sighting.objects.filter(
            could_match, memory__in=known, session__in={m.session for m in written}
        ):
            self._seen[sighting.memory_id].append(sighting)
        self._new: list[Sighting] = []

    def was_imported(self, sighting: Sighting) -> bool:
        return any(_same_moment(sighting, earlier) for earlier in self._seen[sighting.memory_id])

    def add(self, sighting: Sighting) -> bool:
        """False if it was the same occasion as an earlier one, which then gains any evidence that it brought."""
        earlier = next((each for each in self._seen[sighting.memory_id] if same_occasion(sighting, each)), None)
        if earlier is None:
            self._seen[sighting.memory_id].append(sighting)
            self._new.append(sighting)
            return True
        merged = (
            earlier.quote or sighting.quote,
            list(dict.fromkeys([*earlier.evidence, *sighting.evidence]))[:MAX_LINES],
        )
        if merged != (earlier.quote, earlier.evidence):
            earlier.quote, earlier.evidence = merged
            Sighting.objects.filter(pk=earlier.pk).update(quote=earlier.quote, evidence=earlier.evidence)
        return False

    def save(self) -> None:
        Sighting.objects.bulk_create(self._new)


def _same_moment(one: Sighting, other: Sighting) -> bool:
    return (one.session, one.place, one.occurred_at) == (other.session, other.place, other.occurred_at)


def same_occasion(one: Sighting, other: Sighting) -> bool:
    """Independent sightings in one sitting are one occasion. Echoes prove nothing, so each counts, retries aside."""
    if one.is_echo or other.is_echo or other.is_superseded or (one.session, one.place) != (other.session, other.place):
        return _same_moment(one, other)
    return bool(one.session) or abs(one.occurred_at - other.occurred_at) < ONE_SITTING
