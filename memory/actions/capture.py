"""The job that turns a session's new events into memories."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from governance import conditions, jobs
from governance.actors import Actor, AnyActor, private_action
from governance.errors import Conflict, Invalid
from governance.models import Job, Scope, Via
from governance.tenancy import workspace_scope
from inference.language_model import ModelError
from memory.actions.attach_remarks import update_recent_remarks
from memory.actions.edit import edit_memory
from memory.actions.remember import remember
from memory.capture.qualifiers import Qualifier, find_qualifiers, qualifiers_for, with_qualifiers
from memory.capture.recalled import Recalled
from memory.capture.rule_based import as_lesson, find_lessons, sources_of
from memory.capture.turns import FoundLesson, Turn
from memory.capture.with_model import ask_for_lessons
from memory.lessons import Lesson, text_digest
from memory.models import Derivation, Event, EventType, Kind, Memory, Session, Sighting, State, Tombstone, audiences_of

JOB_KIND = "capture"
EVENTS_AT_ONCE = 500
EARLIER_EVENTS = 1_000


def start_capture(actor: AnyActor, session: Session) -> Job:
    return jobs.start_once(actor, JOB_KIND, session=str(session.pk))


@jobs.job_kind(JOB_KIND, _("Capture"), private=True)
def capture(job: Job) -> dict[str, Any]:
    result: dict[str, Any] = {"memories": 0}
    while True:
        with workspace_scope(job.workspace_id):
            sessions = Session.objects.select_related("owner__workspace", "agent")
            session = sessions.filter(pk=job.arguments["session"]).first()
            if session is None or session.captured >= session.length:
                return result
            actor = Actor.of(session.owner, agent=session.agent, via=Via.JOB)
            actor.require(Scope.REMEMBER)
            through = min(session.length, session.captured + EVENTS_AT_ONCE)
            turns = _turns(session, through)

        # No transaction is open while a model is asked.
        found, qualifiers = [], []
        for stretch in _between_resets(turns):
            qualifiers = find_qualifiers(stretch, actor.workspace.aliases)
            finds = find_lessons(stretch, qualifiers, after=session.captured)
            try:
                finds += _written(stretch, finds, after=session.captured)
            except ModelError as error:
                result["fallback"] = str(error)
            found += [(find, qualifiers_for(find, qualifiers)) for find in finds]
        with workspace_scope(job.workspace_id):
            recalled = Recalled(actor.member)
            new = [(find, governed_by) for find, governed_by in found if find not in recalled]
        result["memories"] += _keep(actor=actor, session=session, through=through, found=new, in_force=qualifiers)


def _turns(session: Session, through: int) -> list[Turn]:
    events = session.events.filter(sequence__lte=through).exclude(type=EventType.TOOL_RESULT)
    earlier = events.messages().filter(sequence__lte=session.captured).order_by("-sequence")[:EARLIER_EVENTS]
    start = min(earlier.values_list("sequence", flat=True), default=session.captured)
    names = ["id", "sequence", "type", "role", "name", "text", "context", "occurred_at", "is_one_off"]
    return [Turn(**row) for row in events.filter(sequence__gte=start).order_by("sequence").values(*names)]


def _between_resets(turns: Sequence[Turn]) -> list[list[Turn]]:
    """Each stretch ends with its reset, and nothing said in one bears on the next."""
    resets = [turn.sequence for turn in turns if turn.type == EventType.STATE and turn.name == State.RESET]
    return [list(stretch) for _n, stretch in groupby(turns, lambda turn: sum(at < turn.sequence for at in resets))]


def _written(turns: Sequence[Turn], by_rule: Sequence[FoundLesson], *, after: int) -> list[FoundLesson]:
    """What a model adds to the rules, if there is one."""
    model = settings.SECONDED_LANGUAGE_MODEL
    finds = ask_for_lessons(model, turns, after=after) if model else ()
    return [find for find in finds if not any(find.quote in each.quote or each.quote in find.quote for each in by_rule)]


@private_action
def _keep(
    *,
    actor: Actor,
    session: Session,
    through: int,
    found: Sequence[tuple[FoundLesson, Sequence[Qualifier]]],
    in_force: Sequence[Qualifier],
) -> int:
    """Store the lessons, unless another run has, or their words were erased while they were being read."""
    read = {turn.id: turn.text for find, qualifiers in found for turn in sources_of(find, qualifiers)}
    if dict(Event.objects.filter(pk__in=read).values_list("pk", "text")) != read:
        return 0
    if not Session.objects.filter(pk=session.pk, captured=session.captured).update(captured=through):
        return 0
    _qualify_what_the_agent_wrote(actor, session, in_force)
    _qualify_in_hindsight(actor, session, in_force)
    count = 0
    for find, qualifiers in found:
        lesson = as_lesson(find, qualifiers, session.name)
        if not _was_captured_before(actor, lesson, find.last.occurred_at):
            # One that was erased stays erased, and one that breaks a limit must not hold up the rest.
            with suppress(Conflict, Invalid):
                memory, is_new = remember(actor=actor, lesson=lesson)
                _link(memory, sources_of(find, qualifiers))
                count += is_new
    update_recent_remarks(actor, session)
    return count


def _was_captured_before(actor: Actor, lesson: Lesson, at: datetime) -> bool:
    """A fork or a second import brings the same words again, from the same moment."""
    text, quote = (text_digest(words, actor.workspace) for words in (lesson.text, lesson.quote))
    everyone = audiences_of(replace(actor, agent=None))
    erased = Tombstone.objects.filter(text_digest__in=[text, quote], created_at__gte=at)
    same = Memory.objects.filter(audience=actor.caller_id, text_digest=text)
    seen = Sighting.objects.filter(memory__in={pk for each in same for pk in (each.pk, each.survivor.pk)})
    return erased.filter(audience__in=everyone).exists() or seen.filter(occurred_at=at).exists()


def _qualify_what_the_agent_wrote(actor: Actor, session: Session, qualifiers: Sequence[Qualifier]) -> None:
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


def _qualify_in_hindsight(actor: Actor, session: Session, qualifiers: Sequence[Qualifier]) -> None:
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
            _link(edit_memory(actor=actor, memory=memory, **changes), [each.turn for each in applying])


def _link(memory: Memory, turns: Sequence[Turn]) -> None:
    links = [Derivation(memory=memory, event_id=pk) for pk in {turn.id for turn in turns}]
    Derivation.objects.bulk_create(links, ignore_conflicts=True)
