from collections.abc import Sequence, Set
from dataclasses import dataclass
from uuid import UUID

from governance.events import DomainEvent
from governance.snapshotting.archive import Archive
from memory.erasing import Eraser
from memory.models import Memory, MemoryQuerySet, Origin, Session
from memory.said import Whence


@dataclass(frozen=True)
class MemoryErased(DomainEvent):
    """Announced while the row is still there. Each app must remove every copy that it made."""

    memory: Memory
    texts: frozenset[str]  # Every one that it has had.
    quotes: frozenset[str]  # The same words may be another memory's quote too.
    others: MemoryQuerySet  # The memories that its words are taken out of.

    @property
    def wordings(self) -> frozenset[str]:
        return self.texts | self.quotes


@dataclass(frozen=True)
class MemoriesEchoed(DomainEvent):
    origins: Sequence[Origin]


@dataclass(frozen=True)
class MemoriesFlagged(DomainEvent):
    memories: Sequence[Memory]


@dataclass(frozen=True)
class MemoriesRestored(DomainEvent):
    """They were missing, and have come back from a snapshot. Each app restores what it kept about them."""

    archive: Archive
    ids: Set[UUID]
    eraser: Eraser  # Knows the snapshot's wordings that have been erased since.


@dataclass(frozen=True)
class SessionErased(DomainEvent):
    session: Session


@dataclass(frozen=True)
class RemarksErased(DomainEvent):
    """Each app must remove its copies of what this member said there."""

    owner: UUID
    whence: Whence
    memories: list[Memory]  # Those that held some.


@dataclass(frozen=True)
class WordsKept(DomainEvent):
    """These memories have gained more of what was said around them."""

    memories: list[Memory]
