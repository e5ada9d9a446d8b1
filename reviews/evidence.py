"""What a promotion rests on: "7 sightings, 1 independent, 1 place"."""

from collections.abc import Sequence
from dataclasses import dataclass

from recall.library.track_record import outcomes_of, track_record
from reviews.models import Promotion, Source
from search.similarity.same_matter import group_alike


@dataclass(frozen=True)
class Evidence:
    sources: int = 0
    sightings: int = 0
    independent: int = 0
    places: int = 0
    reproduced_in: int = 0  # The places of the statement that has the fewest. This is what a rule counts.
    reproductions: int = 0


def evidence_of(promotion: Promotion) -> Evidence:
    """Only the sources that the draft still cites count. Echoes add no place."""
    citations = promotion.current.citations
    cited = {pk for sources in citations.values() for pk in sources}
    sources = list(promotion.sources.filter(pk__in=cited, is_struck=False)) if cited else []
    reproduced = list(promotion.reproductions.values_list("place", flat=True))
    before, everywhere = Evidence(), set(reproduced)
    if promotion.entry and promotion.is_open and promotion.entry.current.body == promotion.current.body:
        # Renewing a text does not undo what it was first published on, and how it has fared since counts too.
        before = Evidence(**promotion.entry.current.evidence["counts"])
        everywhere |= track_record(outcomes_of(promotion.entry.current)).places

    places_of = _pooled_places(sources)
    held_in = [everywhere.union(*(places_of.get(pk, ()) for pk in pks)) for pks in citations.values()] or [everywhere]
    return Evidence(
        sources=before.sources + len(sources),
        sightings=before.sightings + sum(source.sightings for source in sources),
        independent=before.independent + sum(source.independent for source in sources),
        places=max(before.places, len(everywhere.union(*held_in))),
        reproduced_in=max(before.reproduced_in, min(map(len, held_in))),
        reproductions=before.reproductions + len(reproduced),
    )


def _pooled_places(sources: Sequence[Source]) -> dict[str, set[str]]:
    """One lesson that was worded twice has the places of both. Two lessons seen once each have one each."""
    by_memory = {source.memory_id: source for source in sources}
    groups = group_alike(list(by_memory), largest=len(sources)) if len(sources) > 1 else [list(by_memory)]
    return {
        str(by_memory[pk].pk): {place for other in group for place in by_memory[other].places}
        for group in groups
        for pk in group
    }
