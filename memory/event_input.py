"""An event as a caller gives it, and how it becomes a row. Nothing here touches the database."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from uuid import uuid4

from django.utils import timezone
from django.utils.translation import gettext as _

from governance.errors import Invalid
from governance.inputs.dates import as_start
from governance.inputs.text import clean_line, clean_text
from governance.models import Workspace
from governance.whereabouts import locate
from language.one_offs import is_one_off
from memory.lessons import MAX_TEXT, digest
from memory.models import Event, EventType, Speaker
from seconded_client.privacy import without_private
from seconded_client.speech import spoken, without_packs

MAX_ID = 200
RECALLED = "[recalled]"


@dataclass(frozen=True, kw_only=True)
class EventInput:
    type: EventType = EventType.MESSAGE
    id: str = ""
    role: str = ""
    name: str = ""
    text: str = ""
    is_error: bool = False
    context: Mapping[str, str] = field(default_factory=dict)
    occurred_at: datetime | date | None = None


def as_event(given: EventInput, context: Mapping[str, str], workspace: Workspace) -> Event:
    """Cleaned and masked, and not yet in a session."""
    if given.type == EventType.MESSAGE and not given.role:
        raise Invalid(_("A message needs a “role”: user, assistant or system."), field="role")
    text = clean_text(without_private(given.text), field="text", limit=MAX_TEXT)
    here = locate({**context, **{key: value for key, value in given.context.items() if value}}, workspace)
    event = Event(
        type=given.type,
        role=given.role if given.type == EventType.MESSAGE else "",
        name=clean_line(given.name, field="name", limit=MAX_ID, required=given.type == EventType.STATE),
        # A pack that comes back would be a copy of knowledge which no receipt, retraction or erasure knows about.
        text=without_packs(text, leaving=RECALLED),
        is_error=given.is_error,
        context=here.context,
        occurred_at=as_start(given.occurred_at or timezone.now(), workspace.zone, field="occurred_at"),
    )
    event.unrecognised = here.unrecognised
    event.is_one_off = event.role == Speaker.USER and is_one_off(spoken(event.text))
    if given.id:
        event.key = digest(workspace, given.id)
    elif isinstance(given.occurred_at, datetime):
        event.key = digest(workspace, event.type, event.role, event.name, event.text, event.occurred_at.timestamp())
    else:
        event.key = uuid4().hex
    return event


def erased_event_digest(event: Event, workspace: Workspace) -> str:
    """What an erased event is known by. Its id alone would not do: many callers number each session's from one."""
    return digest(workspace, event.key, event.text)
