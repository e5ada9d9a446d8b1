"""Storing the sessions that a preview listed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from governance.actors import Actor
from governance.models import Agent
from memory.actions.imports import import_events, session_called
from memory.models import Event
from transfer.imports.models import Item
from transfer.imports.plans.sessions import EVENT_FIELDS


def add_events(*, actor: Actor, item: Item, events: Sequence[Mapping[str, Any]], agent: Agent | None) -> None:
    """Some of the item's. The first of them make its session, if it is not there yet."""
    rows = [
        Event(**{field: each[field] for field in EVENT_FIELDS}, occurred_at=datetime.fromisoformat(each["at"]))
        for each in events
    ]
    session = session_called(actor, item.title, item.details["agent"])
    session = import_events(actor=actor, name=item.title, agent=agent, session=session, events=rows)
    item.session_id = session.pk if session else None
