"""Collections, entries and their versions, conflicts and topics."""

from knowledge.models.collections import Collection
from knowledge.models.conflicts import Conflict, ConflictStatus, Settlement
from knowledge.models.entries import IN_SERVICE, Content, Entry, EntryQuerySet, Kind, Retraction, Status, Version
from knowledge.models.topics import Topic
