"""What an export holds, as rows of JSON values. Every format is written from these.

They are read a batch at a time, each in its own transaction, so a slow download holds nothing open. A batch of
knowledge has its receipt committed before any of it is sent.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import F, QuerySet

from gateways.models import Labels
from governance.actors import Actor
from governance.tenancy import workspace_scope
from knowledge.models import Entry, EntryQuerySet, Version
from memory.echoes import note_served
from memory.models import EarlierWording, Event, Memory, Session, Sighting
from recall.delivery.reads import read_versions
from recall.models import Channel

Row = dict[str, Any]
OfAMemory = TypeVar("OfAMemory", Sighting, EarlierWording)

AT_ONCE = 500
ENTRIES_AT_ONCE = 50


def memories(actor: Actor) -> Iterator[Row]:
    """An agent gets only those that it could recall."""
    visible = Memory.objects.visible_to(actor)

    def read(ids: Sequence[UUID]) -> list[Row]:
        rows = (visible if actor.is_person else visible.live()).select_related("agent")
        found = rows.in_bulk(ids)
        sightings = _by_memory(Sighting.objects.filter(memory__in=ids, is_superseded=False))
        history = _by_memory(EarlierWording.objects.filter(memory__in=ids))
        labels = {each.memory_id: each for each in Labels.objects.filter(memory__in=ids)}
        if actor.agent:
            note_served(actor.member, found)
        return [_memory(actor, found[pk], labels.get(pk), sightings[pk], history[pk]) for pk in ids if pk in found]

    # Merged ones go last, or an import would keep one of them and skip its survivor as a repeat.
    return _in_batches(actor, visible.order_by(F("merged_into").asc(nulls_first=True), "created_at"), read, AT_ONCE)


def sessions(actor: Actor) -> Iterator[Row]:
    """Each session, followed by its events."""
    visible = Session.objects.visible_to(actor).select_related("agent").order_by("created_at")

    def read(ids: Sequence[UUID]) -> list[Row]:
        return [_session(actor, session) for session in visible.filter(pk__in=ids)]

    def read_events(ids: Sequence[UUID]) -> list[Row]:
        return [_event(actor, event) for event in Event.objects.filter(pk__in=ids).order_by("sequence")]

    for session in _in_batches(actor, visible, read, AT_ONCE):
        yield session
        events = Event.objects.filter(session=session["id"]).order_by("sequence")
        yield from _in_batches(actor, events, read_events, AT_ONCE)


def knowledge(actor: Actor, wanted: Callable[[EntryQuerySet], EntryQuerySet], *, with_earlier: bool) -> Iterator[Row]:
    """`wanted` is asked again for each batch, so that nothing leaves after its expiry or the loss of a grant."""

    def readable() -> EntryQuerySet:
        actor.member.known_grants.clear()
        return wanted(Entry.objects.visible_to(actor)).order_by("created_at")

    def read(ids: Sequence[UUID]) -> list[Row]:
        entries = list(readable().filter(pk__in=ids).select_related("current", "collection", "owner"))
        versions = {entry: _versions_of(entry) if with_earlier else [entry.current] for entry in entries}
        served = read_versions(actor, [each for own in versions.values() for each in own], Channel.EXPORT).versions
        return [
            _entry(actor, entry, [each for each in versions[entry] if each.pk in served])
            for entry in entries
            if entry.current_id in served
        ]

    with workspace_scope(actor.workspace.pk):
        entries = readable()
    yield from _in_batches(actor, entries, read, ENTRIES_AT_ONCE)


def moment(actor: Actor, time: datetime | None) -> str | None:
    return time.astimezone(actor.workspace.zone).isoformat() if time else None


def _in_batches(
    actor: Actor, rows: QuerySet[Any], read: Callable[[Sequence[UUID]], list[Row]], size: int
) -> Iterator[Row]:
    with workspace_scope(actor.workspace.pk):
        ids = list(rows.values_list("pk", flat=True))
    for start in range(0, len(ids), size):
        with workspace_scope(actor.workspace.pk):
            batch = read(ids[start : start + size])
        yield from batch


def _versions_of(entry: Entry) -> list[Version]:
    return list(entry.versions.order_by("-number").prefetch_related("retractions"))


def _taken(row: object, names: str) -> Row:
    return {name: getattr(row, name) for name in names.split()}


def _by_memory(rows: Iterable[OfAMemory]) -> defaultdict[UUID, list[OfAMemory]]:
    """`prefetch_related` would make a queryset for each memory, which is most of an export's time."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.memory_id].append(row)
    return grouped


def _memory(
    actor: Actor, memory: Memory, labels: Labels | None, sightings: list[Sighting], history: list[EarlierWording]
) -> Row:
    return {
        "type": "memory",
        "id": str(memory.pk),
        **_taken(memory, "text quote kind layer tags context applies_when not_when evidence confidence"),
        **_taken(memory, "temporary pinned session speaker"),
        "said": memory.words_said,
        "occurred_at": moment(actor, memory.occurred_at),
        "expires_at": moment(actor, memory.expires_at),
        "status": memory.status.value,
        "agent": memory.agent.name if memory.agent else "",
        "open": memory.is_open,
        "echo": bool(sightings) and all(each.is_echo for each in sightings),
        "labels": {name: value for name in Labels.NAMES if labels and (value := getattr(labels, name))},
        "metadata": labels.metadata if labels else {},
        "sightings": [_sighting(actor, each) for each in sightings],
        "history": [_earlier_wording(actor, each) for each in history],
    }


def _sighting(actor: Actor, sighting: Sighting) -> Row:
    when = moment(actor, sighting.occurred_at)
    return {"occurred_at": when, "echo": sighting.is_echo, **_taken(sighting, "session context quote evidence")}


def _earlier_wording(actor: Actor, wording: EarlierWording) -> Row:
    return {**_taken(wording, "text quote applies_when not_when"), "replaced_at": moment(actor, wording.created_at)}


def _session(actor: Actor, session: Session) -> Row:
    return {
        "type": "session",
        "id": str(session.pk),
        "session": session.name,
        "agent": session.agent.name if session.agent else "",
        "occurred_at": moment(actor, session.created_at),
    }


def _event(actor: Actor, event: Event) -> Row:
    return {
        "type": "event",
        "id": event.key,
        "of": str(event.session_id),
        "event": event.type,
        **_taken(event, "role name text is_error is_one_off context"),
        "occurred_at": moment(actor, event.occurred_at),
    }


def _entry(actor: Actor, entry: Entry, versions: Sequence[Version]) -> Row:
    current, *earlier = (_version(actor, version) for version in versions)
    return {
        "type": "knowledge",
        "id": str(entry.pk),
        "collection": entry.collection.slug,
        "restricted": entry.collection.is_restricted,
        "status": entry.status_now.value,
        "owner": entry.owner.name,
        **current,
        "earlier_versions": earlier,
    }


def _version(actor: Actor, version: Version) -> Row:
    trial, retraction = version.trial, version.retraction
    return {
        "version": version.number,
        **_taken(version, "kind title tags applies_when not_when triggers ask_first"),
        "text": version.body,
        "trial": trial
        and {"until": moment(actor, trial.until), "applies_when": trial.applies_when, "teams": trial.team_names},
        "published_at": moment(actor, version.created_at),
        "expires_at": moment(actor, version.expires_at),
        "signers": [{name: signer[name] for name in ("name", "via", "at")} for signer in version.signers],
        "auto_published": version.is_auto_published,
        "retraction": retraction and {"reason": retraction.reason, "at": moment(actor, retraction.created_at)},
    }


def each_version(entry: Row) -> Iterator[Row]:
    """For the formats that give each version a file or a row. The current one comes first."""
    current = {name: value for name, value in entry.items() if name != "earlier_versions"}
    yield current
    for version in entry["earlier_versions"]:
        yield current | version | {"status": "retracted" if version["retraction"] else "superseded"}
