"""What a reader can find in a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Upload(NamedTuple):
    path: str
    content: bytes
    project: str | None = None  # That of its repository, "" for none, or None if the sender did not say.


class Location(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Unreadable(Exception):
    """A file, or one row of it, cannot be imported. The message names the cause and the remedy."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class Row:
    """One memory or entry to be. `fields` has only what the file gave, under the names in `fields.py`."""

    location: Location
    fields: Mapping[str, Any]
    is_whole_file: bool = False
    remark: str = ""
    # Other texts that it may have been erased as: all of it, with no line, or a note in it, with that note's.
    as_memories: Sequence[tuple[int | None, str]] = ()
    added_when: Sequence[str] = ()  # Conditions that come from the import, and not from the file.


@dataclass(frozen=True)
class Cells:
    """A row of a table, by the names in its header. It becomes a `Row` once each column has a meaning."""

    location: Location
    cells: Mapping[str, str]


@dataclass(frozen=True)
class Header:
    """The field that each of a table's columns seems to be, or ""."""

    columns: Mapping[str, str]


@dataclass(frozen=True)
class Conversation:
    """Each event has its line, and the fields of `POST /events`. One from our export has a `key` for an `id`."""

    location: Location
    name: str
    events: Sequence[tuple[int, Mapping[str, Any]]] = field(default_factory=list)
    agent: str | None = None  # None in a transcript, which does not say.


@dataclass(frozen=True)
class LeftOut:
    location: Location
    reason: str
    is_error: bool = False

    @classmethod
    def because(cls, error: Unreadable, location: Location) -> "LeftOut":
        return cls(Location(location.file, error.line or location.line), str(error), is_error=True)


@dataclass(frozen=True)
class FileWarning:
    """About a whole file."""

    file: str
    message: str


Found = Row | Cells | Header | Conversation | LeftOut | FileWarning
