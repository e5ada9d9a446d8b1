from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from governance.actors import SystemActor
from governance.models import Member
from governance.snapshots import ledger, tables
from governance.snapshots.restore_in_place import restores
from governance.snapshots.restore_whole import rebuilds
from memory import lessons, models
from memory.actions.erase import erase_session_unchecked, erase_unchecked, store_tombstones
from memory.actions.merge import unmerge
from memory.actions.restore import restore_memories
from memory.erasure.copies import block_events, erase_remarks
from memory.models import Event, Memory, Session
from memory.remarks import RemarkSources
from search import index

tables.keep(
    Memory,
    models.EarlierWording,
    models.Sighting,
    models.Served,
    models.Origin,
    models.AgentNote,
    models.Tombstone,
    models.Pair,
    Session,
    Event,
    models.Derivation,
    models.SpentEvent,
    models.Pause,
    models.Erasure,
)
tables.omit(models.RemarkLink, models.UnrecognisedName)
# A restored workspace has lost what owners answered since, so they are told afresh.
tables.omit(models.SweepWarning)


restores(
    memories_missing=_("Missing memories put back"),
    memories_changed=_("Changed memories put back"),
    memories_erased=_("Erased memories left erased"),
)(restore_memories)


@rebuilds
def index_memories(actor: SystemActor) -> None:
    memories = Memory.objects.order_by("created_at").iterator(tables.ROWS_AT_ONCE)
    growth = tables.StatisticsUpdater(*index.TABLES)
    while batch := list(islice(memories, tables.ROWS_AT_ONCE)):
        index.add([lessons.as_document(memory, actor.workspace) for memory in batch])
        index.retire([memory.pk for memory in batch if memory.archived_at])
        growth.by(len(batch))


@ledger.replays("memory_erased")
def erase_again(
    actor: SystemActor, memory: str, audience: str, terms: str, tombstones: Sequence[Mapping[str, Any]], at: str
) -> None:
    """Erase it by id, and by its words too: in the snapshot they may have been another memory's."""
    texts = [each["text_digest"] for each in tombstones if not each["is_spoken"]]
    saying_it = Q(pk=memory) | Q(audience=audience, text_digest__in=texts, terms_digest=terms, updated_at__lt=at)
    while found := Memory.objects.filter(saying_it).first():
        unmerge(actor, list(found.twins.all()))  # A twin that went with it had a line of its own, before this one.
        erase_unchecked(actor, [Memory.objects.get(pk=found.pk)])
    store_tombstones(UUID(memory), UUID(audience), tombstones, datetime.fromisoformat(at))


@ledger.replays("events_erased")
def blank_again(actor: SystemActor, owner: str, digests: Mapping[str, str]) -> None:
    Event.objects.filter(pk__in=digests).update(text="", is_redacted=True)
    if Member.objects.filter(pk=owner).exists():
        block_events(UUID(owner), digests.values())
        erase_remarks(actor, UUID(owner), RemarkSources("event", digests.keys()))


@ledger.replays("session_erased")
def erase_session_again(actor: SystemActor, session: str) -> None:
    for each in Session.objects.filter(pk=session):
        erase_session_unchecked(actor, each)
