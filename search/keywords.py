"""BM25, and how much of a question a passage covers. Pure: it needs no database."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from search.questions import Alternative

K1 = 1.2
B = 0.75


@dataclass(frozen=True)
class Statistics:
    """One question's view of the corpora that the caller may read."""

    passages: int
    length: int
    frequencies: Mapping[str, int]  # Of the question's own terms.
    alternatives: Sequence[Alternative] = ()
    parts: Sequence[Sequence[str]] = ()

    @cached_property
    def average_length(self) -> float:
        return self.length / self.passages if self.length else 1.0

    @cached_property
    def weights(self) -> dict[str, float]:
        return {term: self.weight_at(count) for term, count in self.frequencies.items()}

    def weight_at(self, frequency: int) -> float:
        # A term that no passage has weighs as one that a single passage has. In a corpus of three, the true IDF
        # of an absent term would dwarf every term that is there.
        count = max(frequency, 1)
        return math.log(1 + (max(self.passages, count) - count + 0.5) / (count + 0.5))

    def score(self, counts: Mapping[str, int], length: int) -> tuple[float, float, frozenset[str]]:
        """A passage's BM25; its coverage, which is the share of the question's weight that it has; and those terms."""
        found = {term: (count, 1.0) for term, count in counts.items() if term in self.weights}
        for said, terms, strength in self.alternatives:
            if count := min((counts.get(term, 0) for term in terms), default=0):
                found = dict.fromkeys(said, (count, strength)) | found
        damping = K1 * (1 - B + B * length / self.average_length)
        bm25, covered = 0.0, {}
        for term, (count, strength) in found.items():
            covered[term] = weight = self.weights[term] * strength
            bm25 += weight * count * (K1 + 1) / (count + damping)
        coverage = sum(covered.values()) / self._total if covered else 0.0
        # A long prompt asks several things, and a passage need answer only one of them.
        for part, total in self._part_totals if len(covered) > 1 else ():
            if len(shared := part.intersection(covered)) > 1:
                coverage = max(coverage, sum(covered[term] for term in shared) / total)
        return bm25, coverage, frozenset(covered)

    @cached_property
    def _total(self) -> float:
        return sum(self.weights.values())

    @cached_property
    def _part_totals(self) -> list[tuple[frozenset[str], float]]:
        return [(frozenset(part), sum(self.weights[term] for term in part)) for part in self.parts]
