from collections.abc import Sequence, Set
from dataclasses import dataclass
from uuid import UUID

from governance.events import DomainEvent
from governance.snapshots.lookup import Lookup
from memory.erasure.quote_search import Search
from memory.erasure.redaction import Eraser
from memory.models import Memory, Origin, Session
from memory.remarks import RemarkSources


@dataclass(frozen=True)
class MemoriesErased(DomainEvent):
    """Announced while their rows are still there. Each app must remove the copies that point to them.

    For the copies that only their words give away, see `memory.erasure.quote_search`.
    """

    memories: Sequence[Memory]
    search: Search  # Its `erased` has an item for each.


@dataclass(frozen=True)
class MemoriesEchoed(DomainEvent):
    origins: Sequence[Origin]


@dataclass(frozen=True)
class MemoriesFlagged(DomainEvent):
    memories: Sequence[Memory]


@dataclass(frozen=True)
class MemoriesRestored(DomainEvent):
    """They were missing, and have come back from a snapshot. Each app restores what it kept about them."""

    snapshot: Lookup
    ids: Set[UUID]
    eraser: Eraser  # Knows the snapshot's wordings that have been erased since.


@dataclass(frozen=True)
class SessionErased(DomainEvent):
    session: Session


@dataclass(frozen=True)
class RemarksErased(DomainEvent):
    """Each app must remove its copies of what this member said there."""

    owner: UUID
    whence: RemarkSources
    memories: list[Memory]  # Those that held some.


@dataclass(frozen=True)
class WordsKept(DomainEvent):
    """These memories have gained more of what was said around them."""

    memories: list[Memory]
