"""Attaching what the person said of a lesson's limits to a lesson that the agent wrote, or one stored already."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db.models import Q

from governance import conditions
from governance.actors import Actor
from governance.errors import Conflict, Invalid
from memory.actions.edit import edit_memory
from memory.capture.log import between_resets, turns_of
from memory.capture.qualifiers import Qualifier, find_qualifiers, qualifiers_for, with_qualifiers
from memory.capture.turns import FoundLesson, Turn
from memory.lessons import Lesson
from memory.models import ENDINGS, Derivation, Event, EventType, Kind, Memory, Provenance, Session, State
from memory.person_written import decided_by_owner


class SpokenLimits:
    """The qualifiers in an agent's sessions, for the notes that it wrote in them."""

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._read: dict[tuple[str, datetime], tuple[Event, list[Qualifier]] | None] = {}

    def attached_to(self, lesson: Lesson) -> tuple[Lesson, list[Turn]]:
        """The lesson with those that govern it, and the turns in which they were said."""
        if not lesson.session or not isinstance(lesson.occurred_at, datetime) or (lesson.temporary and lesson.quote):
            return lesson, []
        if (when := (lesson.session, lesson.occurred_at)) not in self._read:
            self._read[when] = self._in_force(*when)
        applying = _governing(lesson.text, lesson.kind, *found) if (found := self._read[when]) else []
        return with_qualifiers(lesson, applying), [each.turn for each in applying]

    def _in_force(self, name: str, moment: datetime) -> tuple[Event, list[Qualifier]] | None:
        session = Session.objects.filter(caller=self._actor.caller_id, name=name).first()
        if not session or not (at := _end_of_turn(session, moment)):
            return None
        stretches = between_resets(turns_of(session, session.length))
        around = next((stretch for stretch in stretches if stretch[-1].sequence >= at.sequence), None)
        return at, find_qualifiers(around or (stretches[-1] if stretches else []), self._actor.workspace.aliases)


def qualify_what_the_agent_wrote(actor: Actor, session: Session, qualifiers: Sequence[Qualifier]) -> None:
    """An agent that remembers for itself drops “just this once”, and over MCP it does not know its session's name."""
    if not qualifiers or actor.is_person:
        return
    own = Memory.objects.filter(agent=actor.agent, temporary=False, partition="", derivations=None, history=None)
    here = Q(session=session.name) | Q(session="", created_at__lte=session.active_at)
    first = session.events.filter(sequence=qualifiers[0].reaches_from).values("occurred_at")
    for memory in own.filter(here, created_at__gte=first).exclude(source=Provenance.NOTES):
        at = session.events.filter(occurred_at__lte=memory.created_at).order_by("sequence").last()
        if at and (memory.session or _is_of_the_project(actor, memory, at)):
            _qualify(actor, memory, at, qualifiers)
    noted = Memory.objects.filter(agent=actor.agent, source=Provenance.NOTES, session=session.name, temporary=False)
    for memory in noted.exclude(decided_by_owner()):
        if at := _end_of_turn(session, memory.occurred_at):
            _qualify(actor, memory, at, qualifiers)


def _end_of_turn(session: Session, moment: datetime) -> Event | None:
    """A file's time says in which turn it was written, but not exactly where in it."""
    events = session.events.order_by("sequence")
    before = events.filter(occurred_at__lte=moment).last()
    ends = events.filter(type=EventType.STATE, name__in=[State.STOPPED, *ENDINGS])
    return ends.filter(sequence__gt=before.sequence if before else 0).first() or events.last()


def _is_of_the_project(actor: Actor, memory: Memory, event: Event) -> bool:
    if "project" in memory.context and "project" not in event.context:
        return False
    return not conditions.projects_differ(memory.context, event.context, actor.workspace.aliases)


def qualify_in_hindsight(actor: Actor, session: Session, qualifiers: Sequence[Qualifier]) -> None:
    """“That was only for today” comes a turn after its lesson, which may have been captured by then."""
    for each in qualifiers:
        if each.reaches_from < each.turn.sequence > session.captured:
            before = session.events.filter(sequence__gte=each.reaches_from, sequence__lt=each.turn.sequence)
            learned = Memory.objects.filter(derivations__event__in=before, session=session.name, history=None)
            for memory in learned.filter(temporary=False).distinct():
                _qualify(actor, memory, before.earliest("sequence"), [each])


def _governing(text: str, kind: Kind, at: Event, qualifiers: Sequence[Qualifier]) -> list[Qualifier]:
    moment = Turn(id=at.pk, sequence=at.sequence, type=at.type, occurred_at=at.occurred_at)
    return qualifiers_for(FoundLesson(text=text, kind=kind, quote="", turns=(moment,), claims=()), qualifiers)


def _qualify(actor: Actor, memory: Memory, at: Event, qualifiers: Sequence[Qualifier]) -> None:
    if applying := _governing(memory.text, Kind(memory.kind), at, qualifiers):
        lesson = Lesson(text=memory.text, quote=memory.quote, context=memory.context, applies_when=memory.applies_when)
        lesson = with_qualifiers(lesson, applying)
        changes: dict[str, Any] = {
            name: getattr(lesson, name) for name in ("quote", "context", "applies_when", "temporary")
        }
        with suppress(Conflict, Invalid):
            link(edit_memory(actor=actor, memory=memory, **changes), [each.turn for each in applying])


def link(memory: Memory, turns: Sequence[Turn]) -> None:
    links = [Derivation(memory=memory, event_id=pk) for pk in {turn.id for turn in turns}]
    Derivation.objects.bulk_create(links, ignore_conflicts=True)
