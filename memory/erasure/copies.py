"""Taking erased words out of their owner's events, and out of what other memories were learned from."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from governance.actors import AnyActor
from governance.events import announce
from governance.snapshots import ledger
from memory.erasure import quote_search
from memory.erasure.quote_search import Page, Search, erases_quotes, newest_first
from memory.erasure.redaction import Eraser
from memory.event_input import erased_event_digest
from memory.events import RemarksErased
from memory.models import (
    AgentNote,
    EarlierWording,
    Event,
    Memory,
    MemoryQuerySet,
    RemarkLink,
    Session,
    Sighting,
    SpentEvent,
)
from memory.remarks import RemarkSources

SESSIONS_AT_ONCE = 20


def blank_events(actor: AnyActor, owner: UUID, events: QuerySet[Event]) -> None:
    """Empty these events, and what memories kept of them."""
    record_erased_events(actor, owner, events.exclude(text=""))
    events.exclude(text="").update(text="", is_redacted=True)


def record_erased_events(actor: AnyActor, owner: UUID, events: Iterable[Event]) -> None:
    """Keep a digest of each event, here and in the ledger, so that neither a retry nor a restore brings it back."""
    if digests := {str(event.pk): erased_event_digest(event, actor.workspace) for event in events}:
        block_events(owner, digests.values())
        erase_remarks(actor, owner, RemarkSources("event", digests.keys()))
        ledger.note("events_erased", owner=owner, digests=digests)


def block_events(owner: UUID, digests: Iterable[str]) -> None:
    """Refuse, from now on, this owner's events that have these digests."""
    rows = [SpentEvent(owner_id=owner, digest=digest) for digest in digests]
    SpentEvent.objects.bulk_create(rows, ignore_conflicts=True, batch_size=1000)


def erase_remarks(actor: AnyActor, owner: UUID, whence: RemarkSources) -> None:
    linked = list(RemarkLink.memories_with(whence))
    memories = [memory for memory in Memory.objects.filter(pk__in=linked) if memory.owner_id == owner]
    announce(RemarksErased(actor, owner, whence, memories))
    erase_said(memories, whence)


def erase_said(rows: Sequence[Any], whence: RemarkSources) -> None:
    """Take these remarks out of memories, or of copies of them."""
    for row in rows:
        row.said = whence.erased_from(row.said)
    if rows:
        type(rows[0]).objects.bulk_update(rows, ["said"], batch_size=500)


def others_in_reach(search: Search) -> MemoryQuerySet:
    """Not those of a gateway's other users, nor any that an erasing agent cannot read."""
    others = Memory.objects.filter(partition=search.partition)
    return others.filter(audience__in=[search.owner, search.agent]) if search.agent else others


def pages_of_memories(search: Search) -> Iterator[Page]:
    return newest_first(Memory.objects.filter(owner=search.owner))


def blank_in_memories(eraser: Eraser, memories: QuerySet[Memory]) -> None:
    """In what they were learned from. Words that one says itself are its owner's to erase."""
    ids = list(memories.values_list("pk", flat=True))
    blank_fields(eraser, Memory.objects.filter(pk__in=ids), "text", "quote", "evidence", "said")
    blank_fields(eraser, Sighting.objects.filter(memory__in=ids), "memory__text", "quote", "evidence")
    blank_fields(eraser, EarlierWording.objects.filter(memory__in=ids), "memory__text", "quote")
    blank_fields(eraser, AgentNote.objects.filter(memory__in=ids), "memory__text", "text")


def blank_fields(eraser: Eraser, rows: QuerySet[Any], lesson: str, *fields: str) -> None:
    """Cut quotes from the fields, but for words that the row's `lesson` has too."""
    for pk, text, *values in eraser.quoting(rows, *fields).values_list("pk", lesson, *fields):
        was = dict(zip(fields, values, strict=True))
        cut = {name: eraser.cut_from(value, unless_in=text) for name, value in was.items()}
        if "said" in cut:  # Only the words, and not where they came from.
            cut["said"] = [each | {"text": eraser.cut_from(each["text"], unless_in=text)} for each in was["said"]]
        rows.filter(pk=pk).update(**cut)


def _sessions_learned_in(search: Search) -> Iterator[Page]:
    yield from _events_in(list(map(UUID, search.learned_in)))


def _all_sessions(search: Search) -> Iterator[Page]:
    for sessions in newest_first(Session.objects.filter(owner=search.owner), size=SESSIONS_AT_ONCE):
        yield from list(_events_in(sessions)) or [[]]


def _events_in(sessions: Sequence[UUID]) -> Iterator[Page]:
    ids = list(Event.objects.filter(session__in=sessions).order_by("-created_at").values_list("pk", flat=True))
    return (ids[at : at + quote_search.PAGE] for at in range(0, len(ids), quote_search.PAGE))


@erases_quotes(_all_sessions)
@erases_quotes(_sessions_learned_in)
def erase_from_events(search: Search, page: Page) -> None:
    """Where it was learned, the agent will have repeated it in its own words. Elsewhere, only quotations go."""
    events, whole, quoting = Event.objects.filter(pk__in=page).exclude(text=""), [], []
    for pk, session, text in events.values_list("pk", "session", "text"):
        if (lesson := search.learned_in.get(str(session))) and lesson.repeats(text):
            whole.append(pk)
        elif search.eraser.quotes(text):
            quoting.append(pk)
    blank_events(search.actor, search.owner, events.filter(pk__in=whole))
    record_erased_events(search.actor, search.owner, cut := list(events.filter(pk__in=quoting)))
    for event in cut:
        events.filter(pk=event.pk).update(text=search.eraser.cut_from(event.text), is_redacted=True)


@erases_quotes(pages_of_memories)
def erase_from_other_memories(search: Search, page: Page) -> None:
    blank_in_memories(search.lesson, others_in_reach(search).filter(pk__in=page))
