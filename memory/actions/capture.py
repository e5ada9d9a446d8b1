"""The job that turns a session's new events into memories."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from governance import jobs
from governance.actors import Actor, AnyActor, private_action
from governance.errors import Conflict, Invalid
from governance.models import Job, Scope, Via
from governance.tenancy import workspace_scope
from inference.entailment.lifetime import borrowed_entailer
from inference.language_model import ModelError
from memory.actions.attach_remarks import update_recent_remarks
from memory.actions.join_roads import join_roads
from memory.actions.qualify import link, qualify_in_hindsight, qualify_what_the_agent_wrote
from memory.actions.remember import remember
from memory.actions.withdraw import withdraw
from memory.capture.log import between_resets, turns_of
from memory.capture.qualifiers import Qualifier, find_qualifiers, qualifiers_for
from memory.capture.reader import Reader
from memory.capture.recalled import Recalled
from memory.capture.reminders import plan_reminder, teaching_turn
from memory.capture.taken_back import Withdrawal, withdrawals
from memory.capture.turns import FoundLesson, Turn
from memory.capture.with_model import ask_for_lessons
from memory.capture.without_llm import as_lesson, find_lessons, sources_of
from memory.lessons import Lesson, text_digest
from memory.models import Event, Memory, Session, Sighting, Tombstone, audiences_of

JOB_KIND = "capture"
EVENTS_AT_ONCE = 500

_Governed = tuple[FoundLesson, Sequence[Qualifier]]


@dataclass(frozen=True)
class _Taught:
    found: Sequence[_Governed]
    in_force: Sequence[Qualifier]
    taken_back: Sequence[tuple[Withdrawal, list[Turn]]]  # Each with the person's messages.
    reminder_at: int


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
            turns = turns_of(session, through)

        # No transaction is open while a model is asked.
        with borrowed_entailer() as entailer:
            taught = _read(turns, Reader(entailer), actor, after=session.captured)
        try:
            taught = replace(taught, found=[*taught.found, *_written(turns, taught, actor, after=session.captured)])
        except ModelError as error:
            result["fallback"] = str(error)
        with workspace_scope(job.workspace_id):
            recalled = Recalled(actor.member)
            taught = replace(taught, found=[each for each in taught.found if each[0] not in recalled])
        result["memories"] += _keep(actor=actor, session=session, through=through, taught=taught)


def _read(turns: Sequence[Turn], reader: Reader, actor: Actor, *, after: int) -> _Taught:
    found: list[_Governed] = []
    taken_back: list[tuple[Withdrawal, list[Turn]]] = []
    qualifiers, reminder_at = [], 0
    for stretch in between_resets(turns):
        qualifiers = find_qualifiers(stretch, actor.workspace.aliases)
        finds = find_lessons(stretch, qualifiers, reader, after=after)
        found += [(find, qualifiers_for(find, qualifiers)) for find in finds]
        said = [turn for turn in stretch if turn.by_person]
        taken_back += [(each, said) for each in withdrawals(stretch, reader, after=after)]
        reminder_at = teaching_turn(stretch, reader, after=after)
    return _Taught(found, qualifiers, taken_back, reminder_at)


def _written(turns: Sequence[Turn], taught: _Taught, actor: Actor, *, after: int) -> Iterator[_Governed]:
    """What a language model adds, if there is one."""
    if not (model := settings.SECONDED_LANGUAGE_MODEL):
        return
    quotes = [find.quote for find, _qualifiers in taught.found]
    for stretch in between_resets(turns):
        qualifiers = find_qualifiers(stretch, actor.workspace.aliases)
        for find in ask_for_lessons(model, stretch, after=after):
            if not any(find.quote in quote or quote in find.quote for quote in quotes):
                yield find, qualifiers_for(find, qualifiers)


@private_action
def _keep(*, actor: Actor, session: Session, through: int, taught: _Taught) -> int:
    """Store the lessons, unless another run has, or their words were erased while they were being read."""
    read = {turn.id: turn.text for find, qualifiers in taught.found for turn in sources_of(find, qualifiers)}
    if dict(Event.objects.filter(pk__in=read).values_list("pk", "text")) != read:
        return 0
    if not Session.objects.filter(pk=session.pk, captured=session.captured).update(captured=through):
        return 0
    qualify_what_the_agent_wrote(actor, session, taught.in_force)
    qualify_in_hindsight(actor, session, taught.in_force)
    count = 0
    for find, qualifiers in taught.found:
        lesson = as_lesson(find, qualifiers, session.name)
        if not _was_captured_before(actor, lesson, find.last.occurred_at):
            # One that was erased stays erased, and one that breaks a limit must not hold up the rest.
            with suppress(Conflict, Invalid):
                memory, is_new = remember(actor=actor, lesson=lesson)
                link(memory, sources_of(find, qualifiers))
                count += is_new
    update_recent_remarks(actor, session)
    for withdrawal, said in taught.taken_back:
        withdraw(actor, session, withdrawal, said)
    if count or taught.in_force:
        join_roads(actor=actor, session=session)
    plan_reminder(actor, session, taught.reminder_at)
    return count


def _was_captured_before(actor: Actor, lesson: Lesson, at: datetime) -> bool:
    """A fork or a second import brings the same words again, from the same moment."""
    text, quote = (text_digest(words, actor.workspace) for words in (lesson.text, lesson.quote))
    everyone = audiences_of(replace(actor, agent=None))
    erased = Tombstone.objects.filter(text_digest__in=[text, quote], created_at__gte=at)
    same = Memory.objects.filter(audience=actor.caller_id, text_digest=text)
    seen = Sighting.objects.filter(memory__in={pk for each in same for pk in (each.pk, each.survivor.pk)})
    return erased.filter(audience__in=everyone).exists() or seen.filter(occurred_at=at).exists()
