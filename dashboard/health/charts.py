"""Where each count is drawn, in hundredths of its picture. Pure: it needs no database."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from dashboard.health.counts import Count

# One in ten thousand must still be seen.
SMALLEST = 2.0


@dataclass(frozen=True)
class Mark:
    of: Count
    size: float
    start: float = 0

    @property
    def rest(self) -> float:
        return round(100 - self.size, 2)


def bars(counts: Iterable[Count]) -> list[Mark]:
    """Side by side, on one scale."""
    counts = list(counts)
    longest = max((each.count for each in counts), default=0)
    return [Mark(each, round(_size(each.count, longest), 2)) for each in counts]


def ring(counts: Iterable[Count]) -> list[Mark]:
    """End to end, filling the whole."""
    counts = list(counts)
    total = sum(each.count for each in counts)
    sizes = [_size(each.count, total) for each in counts]
    sizes = [size and 100 * size / sum(sizes) for size in sizes]
    return [
        Mark(each, round(size, 2), round(start, 2))
        for each, size, start in zip(counts, sizes, accumulate(sizes, initial=0.0), strict=False)
    ]


def percent(share: float | None) -> int | None:
    """Rounded, but never to none or to all."""
    if share is None:
        return None
    return min(max(round(100 * share), 1), 99) if 0 < share < 1 else round(100 * share)


def _size(count: int, whole: int) -> float:
    return max(100 * count / whole, SMALLEST) if count else 0
