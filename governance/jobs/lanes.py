"""How a worker's threads are shared out, so that one workspace's jobs leave room for every other's."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock
from uuid import UUID


@dataclass(eq=False)
class Slots:
    """Some of each worker's threads. A workspace gets at most its `share` of them."""

    size: int
    share: int
    _taken: Counter[UUID] = field(default_factory=Counter)
    _guard: Lock = field(default_factory=Lock)

    @contextmanager
    def seat(self, workspace_id: UUID) -> Iterator[bool]:
        """Whether there is room. It never waits, since a waiting job would hold a thread too."""
        with self._guard:
            has_room = self._taken.total() < self.size and self._taken[workspace_id] < self.share
            self._taken += Counter({workspace_id: int(has_room)})
        try:
            yield has_room
        finally:
            with self._guard:
                self._taken -= Counter({workspace_id: int(has_room)})


@dataclass(frozen=True)
class Lane:
    """A workspace's jobs in a lane with a name run one at a time, however many workers there are."""

    name: str
    pool: Slots


_LONG, _OUTBOUND, _ROUTINE = Slots(4, share=2), Slots(3, share=2), Slots(3, share=2)
ENTAILMENT = Slots(3, share=2)

UPKEEP, IMPORTS, PREVIEWS = Lane("upkeep", _LONG), Lane("imports", _LONG), Lane("", _LONG)
NOTICES, LEDGER = Lane("notices", _OUTBOUND), Lane("ledger", _OUTBOUND)
ROUTINE, ERASURES = Lane("routine", _ROUTINE), Lane("erasures", _ROUTINE)
# Someone is waiting for these, so they may have any thread that is free.
QUICK, QUESTIONS = Lane("", Slots(24, share=3)), Lane("", Slots(24, share=4))
