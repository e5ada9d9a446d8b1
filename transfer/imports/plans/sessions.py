"""Conversations that become sessions. A transcript's lessons are listed in the preview, each as a memory."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from governance.actors import Actor
from governance.errors import Invalid
from governance.inputs.text import MAX_SESSION, clean_line
from memory.actions.capture import EVENTS_AT_ONCE
from memory.actions.imports import importable_events, session_called
from memory.actions.sessions import is_paused, new_events
from memory.capture.log import EARLIER_EVENTS
from memory.capture.qualifiers import find_qualifiers, qualifiers_for
from memory.capture.recalled import Recalled
from memory.capture.rule_based import as_lesson, find_lessons, sources_of
from memory.capture.turns import Turn
from memory.event_input import EventInput, as_event
from memory.lessons import digest
from memory.models import Event, EventType, Speaker
from transfer.imports.formats.contents import Conversation, LeftOut, Location, Row, Unreadable
from transfer.imports.formats.fields import read_object
from transfer.imports.items import as_label, iso_time, new_item
from transfer.imports.models import Action, Item, ItemType

EVENT_FIELDS = ("key", "type", "role", "name", "text", "is_error", "is_one_off", "context")


def plan_session(actor: Actor, conversation: Conversation) -> Iterator[Item | Row | LeftOut]:
    """Its own item, then each event that cannot be read and each lesson."""
    item = new_item(conversation.location, ItemType.SESSION)
    yield item
    try:
        name = item.title = clean_line(conversation.name, field="session", limit=MAX_SESSION, required=True)
        agent = conversation.agent and clean_line(conversation.agent, field="agent", limit=100)
    except Invalid as refusal:
        item.leave_out(as_label(refusal.detail), Action.ERROR)
        return
    lines: dict[Event, int] = {}
    for line, given in conversation.events:
        try:
            lines[_event(actor, given)] = line
        except (Invalid, Unreadable) as error:
            yield LeftOut(Location(conversation.location.file, line), str(error), is_error=True)

    session = session_called(actor, name, agent)
    kept = new_events(None, importable_events(actor, list(lines)))
    new = new_events(session, kept)
    if not new or (len(kept) < len(lines) and not any(event.text for event in new)):
        item.leave_out(_nothing_new(actor, has_events=bool(lines)))
        return
    item.action, item.session_id = (Action.UPDATE, session.pk) if session else (Action.CREATE, None)
    item.reason = ngettext("It adds %(count)d event.", "It adds %(count)d events.", len(new)) % {"count": len(new)}
    item.details, item.sameness = {"agent": agent}, digest(actor.workspace, name, agent, [event.key for event in new])
    item.events = [
        {**{field: getattr(each, field) for field in EVENT_FIELDS}, "at": iso_time(each.occurred_at)} for each in new
    ]
    if conversation.agent is None:
        locations = {event: Location(conversation.location.file, lines[event]) for event in new}
        yield from (
            Row(locations[event], fields) for event, fields in _lessons(actor, name, kept) if event in locations
        )


def _nothing_new(actor: Actor, *, has_events: bool) -> str:
    if is_paused(actor):
        return _("Your capture is paused, so no session is stored.")
    return _("Its events are here already, or were erased.") if has_events else _("Nobody speaks in it.")


def _event(actor: Actor, given: Mapping[str, Any]) -> Event:
    if given.get("type") not in EventType.values or (given.get("role") or "") not in ("", *Speaker.values):
        raise Unreadable(_("The event's type or role is not one that Seconded knows."))
    read = read_object({"type": "event", **{name: given.get(name) for name in ("text", "context", "occurred_at")}})
    labels: dict[str, Any] = {name: str(given.get(name) or "") for name in ("id", "role", "name")}
    said = {name: read[name] for name in ("text", "context", "occurred_at")}
    happening = EventInput(type=EventType(given["type"]), is_error=given.get("is_error") is True, **labels, **said)
    event = as_event(happening, {}, actor.workspace)
    if key := given.get("key"):
        # As it was, so that the same workspace knows the event again, and knows if it was erased.
        event.key = key if re.fullmatch(r"[0-9a-f]{32,64}", key) else digest(actor.workspace, key)
        event.is_one_off |= given.get("is_one_off") is True
    return event


def _lessons(actor: Actor, session: str, events: Sequence[Event]) -> Iterator[tuple[Event, dict[str, Any]]]:
    """By capture's rules and in its steps. No language model is asked, so that the preview is what gets stored."""
    by_id, recalled = {event.pk: event for event in events}, Recalled(actor.member)
    names = ("id", "type", "role", "name", "text", "context", "occurred_at", "is_one_off")
    said = (event for event in events if event.type != EventType.TOOL_RESULT)
    turns = [Turn(sequence=at, **{name: getattr(event, name) for name in names}) for at, event in enumerate(said, 1)]
    for start in range(0, len(turns), EVENTS_AT_ONCE):
        stretch = turns[max(start - EARLIER_EVENTS, 0) : start + EVENTS_AT_ONCE]
        qualifiers = find_qualifiers(stretch, actor.workspace.aliases)
        for find in find_lessons(stretch, qualifiers, after=start):
            if find not in recalled:
                governed_by = qualifiers_for(find, qualifiers)
                keys = sorted({by_id[turn.id].key for turn in sources_of(find, governed_by)})
                yield by_id[find.last.id], asdict(as_lesson(find, governed_by, session)) | {"events": keys}
