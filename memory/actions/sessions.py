"""Keeping a session's log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import audit, limits
from governance.actors import Actor, AnyActor, SystemActor, private_action
from governance.db import locks
from governance.errors import Invalid, about_item
from governance.inputs.text import MAX_SESSION, clean_line
from governance.models import Job, Scope
from governance.whereabouts import locate
from memory.actions.capture import start_capture
from memory.actions.remember import MAX_BATCH, require_small_batch
from memory.event_input import EventInput, as_event, erased_event_digest
from memory.models import ENDINGS, Event, EventType, Pause, Session, SpentEvent, State
from memory.unrecognised_names import note_names
from memory.verbs import Verb

_CAPTURING = (State.STOPPED, State.COMPACTED, *ENDINGS)


@dataclass(frozen=True)
class Logged:
    session: Session | None = None
    stored: int = 0
    duplicates: int = 0
    paused: bool = False
    job: Job | None = None


def log_events(
    *, actor: Actor, session: str, events: Sequence[EventInput], context: Mapping[str, str] | None = None
) -> Logged:
    """Append events to the caller's session of that name, all or none. One that it already has is passed over."""
    actor.require(Scope.REMEMBER)
    if len(events) > MAX_BATCH:
        raise Invalid(_("A batch holds at most %(limit)d events.") % {"limit": MAX_BATCH}, field="events")
    require_small_batch(sum(len(event.text) for event in events))
    name = clean_line(session, field="session", limit=MAX_SESSION, required=True)
    context = context or {}
    locate(context, actor.workspace)  # So that a fault in it is not blamed on the first event.
    cleaned = []
    for position, given in enumerate(events):
        with about_item(f"events.{position}"):
            cleaned.append(as_event(given, context, actor.workspace))
    return _log(actor=actor, name=name, events=cleaned)


@private_action
def _log(*, actor: Actor, name: str, events: Sequence[Event]) -> Logged:
    if is_paused(actor):
        return Logged(paused=True)
    session = Session.objects.filter(caller=actor.caller_id, name=name).first()
    heard = outside_pauses(actor, events)
    new = not_erased(actor, new_events(session, heard))
    # An erased transcript that is sent again must not come back as a session of nothing but its changes of state.
    would_be_wordless = session is None and len(new) < len(events) and not any(event.text for event in new)
    if not new or would_be_wordless:
        return Logged(session, duplicates=len(heard))

    limits.spend_writes(actor, len(new))
    session = session or Session(owner=actor.member, agent=actor.agent, caller=actor.caller_id, name=name)
    append(session, new)
    note_names(actor.workspace, (name for event in new for name in event.unrecognised))
    audit.record(actor, Verb.EVENTS_ADDED, session, count=len(new))
    is_due = any(event.type == EventType.STATE and event.name in _CAPTURING for event in new)
    return Logged(session, len(new), len(heard) - len(new), job=start_capture(actor, session) if is_due else None)


@private_action
def end_session(*, actor: AnyActor, session: Session) -> Session:
    """Its caller or its owner ends it, or a sweep finds that it has been silent for too long."""
    if isinstance(actor, Actor):
        session = Session.objects.visible_to(actor).find(session.pk)
        actor.require(Scope.REMEMBER)
    locks.lock_private(session.owner_id)
    if session.ended_at is None:
        state = State.TIMED_OUT if isinstance(actor, SystemActor) else State.ENDED
        append(session, [as_event(EventInput(type=EventType.STATE, name=state), session.context, actor.workspace)])
        audit.record(actor, Verb.SESSION_ENDED, session, how=state)
        start_capture(actor, session)
    return session


def is_paused(actor: Actor) -> bool:
    return Pause.objects.filter(owner=actor.member, ended_at=None).exists()


@private_action
def set_capture(*, actor: Actor, paused: bool) -> None:
    """While a member's capture is paused, no event of theirs or of their agents' is stored."""
    actor.require(Scope.REMEMBER)
    actor.require_person()
    if paused == is_paused(actor):
        return
    if paused:
        Pause.objects.create(owner=actor.member)
    else:
        Pause.objects.filter(owner=actor.member, ended_at=None).update(ended_at=timezone.now())
    audit.record(actor, Verb.CAPTURE_PAUSED if paused else Verb.CAPTURE_RESUMED, actor.member)


def append(session: Session, events: Sequence[Event]) -> None:
    session.active_at = timezone.now()
    for event in events:
        session.length += 1
        event.session, event.sequence = session, session.length
        session.context = event.context or session.context
        if event.type == EventType.STATE and event.name in ENDINGS:
            session.ended_at, session.ending = session.active_at, event.name
        else:
            session.ended_at, session.ending = None, ""
    session.save()
    Event.objects.bulk_create(events)


def outside_pauses(actor: Actor, events: Sequence[Event]) -> list[Event]:
    """A spool or a transcript can bring, after a pause has ended, what was said during it."""
    earliest = min((event.occurred_at for event in events), default=timezone.now())
    pauses = Pause.objects.filter(owner=actor.member, ended_at__gte=earliest).values_list("created_at", "ended_at")
    return [event for event in events if not any(end and start <= event.occurred_at < end for start, end in pauses)]


def new_events(session: Session | None, events: Sequence[Event]) -> list[Event]:
    """Those that the session does not have yet, each once."""
    first: dict[str, Event] = {}
    for event in events:
        first.setdefault(event.key, event)
    known = set(session.events.filter(key__in=first).values_list("key", flat=True)) if session else set()
    return [event for key, event in first.items() if key not in known]


def not_erased(actor: Actor, events: Sequence[Event]) -> list[Event]:
    """An erased “just this once” keeps its place without its words, or what followed it would look unconditional."""
    digests = [erased_event_digest(event, actor.workspace) for event in events]
    spent = set(SpentEvent.objects.filter(owner=actor.member, digest__in=digests).values_list("digest", flat=True))
    for event, digest in zip(events, digests, strict=True):
        if digest in spent:
            event.text, event.is_redacted = "", True
    return [event for event in events if event.is_one_off or not event.is_redacted]
