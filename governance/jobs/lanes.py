"""Which queue each job takes, and how much of a worker one workspace's jobs may have.

The counts are locks in Postgres, so they hold across a worker's threads or processes, whatever its pool.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from uuid import UUID

from celery import current_task

from governance.db.locks import try_lock


@dataclass(frozen=True)
class Slots:
    """A worker runs at most `size` of these jobs at once, if that is set, and `share` of them for one workspace."""

    name: str
    queue: str
    share: int
    size: int = 0

    @contextmanager
    def take(self, workspace_id: UUID, lane: str = "") -> Iterator[bool]:
        """Whether there is room. It never waits, since a waiting job would hold a thread too."""
        here = f"{current_task.request.hostname if current_task else ''}/{self.name}"
        limits = {f"{workspace_id}/{lane}": int(bool(lane)), f"{here}/{workspace_id}": self.share, here: self.size}
        with ExitStack() as held:
            yield all(held.enter_context(try_lock(name, count)) for name, count in limits.items() if count)


@dataclass(frozen=True)
class Lane:
    """A workspace's jobs in a lane with a name run one at a time, however many workers there are."""

    name: str
    slots: Slots


_BULK = Slots("bulk", queue="bulk", share=2, size=4)
_OUTBOUND = Slots("outbound", queue="outbound", share=2, size=3)
_ROUTINE = Slots("routine", queue="routine", share=2, size=3)
ENTAILMENT = Slots("entailment", queue="models", share=2, size=3)

UPKEEP, IMPORTS, PREVIEWS = Lane("upkeep", _BULK), Lane("imports", _BULK), Lane("", _BULK)
NOTICES, LEDGER = Lane("notices", _OUTBOUND), Lane("ledger", _OUTBOUND)
ROUTINE, ERASURES = Lane("routine", _ROUTINE), Lane("erasures", _ROUTINE)
# Someone is waiting for these, so they may have any thread that is free.
QUICK = Lane("", Slots("quick", queue="interactive", share=3))
QUESTIONS = Lane("", Slots("questions", queue="interactive", share=4))
