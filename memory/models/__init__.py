"""Memories, the sessions that they are captured from, and the pairs that dedup finds."""

from memory.models.erasures import Erasure, RemarkLink
from memory.models.memories import (
    EarlierWording,
    Kind,
    Layer,
    Memory,
    MemoryQuerySet,
    Origin,
    Provenance,
    Served,
    Sighting,
    Status,
    Tombstone,
    audiences_of,
)
from memory.models.names import UnrecognisedName
from memory.models.notes import AgentNote
from memory.models.pairs import Pair, PairStatus
from memory.models.sessions import ENDINGS, Derivation, Event, EventType, Pause, Session, Speaker, SpentEvent, State
from memory.models.warnings import Cause, SweepWarning
