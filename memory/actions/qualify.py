"""Attaching what the person said of a lesson's limits to a memory that is stored already."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db.models import Q

from governance import conditions
from governance.actors import Actor
from governance.errors import Conflict, Invalid
from memory.actions.edit import edit_memory
from memory.capture.qualifiers import Qualifier, qualifiers_for, with_qualifiers
from memory.capture.turns import FoundLesson, Turn
from memory.lessons import Lesson
from memory.models import Derivation, Event, Kind, Memory, Session


def qualify_what_the_agent_wrote(actor: Actor, session: Session, qualifiers: Sequence[Qualifier]) -> None:
    """An agent that remembers for itself drops “just this once”, and over MCP it does not know its session's name."""
    if not qualifiers or actor.is_person:
        return
    own = Memory.objects.filter(agent=actor.agent, temporary=False, partition="", derivations=None, history=None)
    here = Q(session=session.name) | Q(session="", created_at__lte=session.active_at)
    first = session.events.filter(sequence=qualifiers[0].reaches_from).values("occurred_at")
    for memory in own.filter(here, created_at__gte=first):
        at = session.events.filter(occurred_at__lte=memory.created_at).order_by("sequence").last()
        if at and (memory.session or _is_of_the_project(actor, memory, at)):
            _qualify(actor, memory, at, qualifiers)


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


def _qualify(actor: Actor, memory: Memory, at: Event, qualifiers: Sequence[Qualifier]) -> None:
    moment = Turn(id=at.pk, sequence=at.sequence, type=at.type, occurred_at=at.occurred_at)
    find = FoundLesson(text=memory.text, kind=Kind(memory.kind), quote="", turns=(moment,), claims=())
    if applying := qualifiers_for(find, qualifiers):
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
