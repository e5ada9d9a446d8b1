from collections.abc import Sequence
from dataclasses import dataclass

from governance.events import DomainEvent
from knowledge.models import Collection, Entry, Version


@dataclass(frozen=True)
class EntryExpired(DomainEvent):
    entry: Entry


@dataclass(frozen=True)
class EntryRetracted(DomainEvent):
    entry: Entry
    versions: Sequence[Version]


@dataclass(frozen=True)
class EntryPurged(DomainEvent):
    """Each app must remove every copy that it holds of the entry's text."""

    entry: Entry


@dataclass(frozen=True)
class EntryHandedOver(DomainEvent):
    entry: Entry


@dataclass(frozen=True)
class EntryDisabled(DomainEvent):
    entry: Entry


@dataclass(frozen=True)
class TemplateChanged(DomainEvent):
    collection: Collection
