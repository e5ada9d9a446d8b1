"""The job that turns a session's new events into memories."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from governance import jobs
from governance.actors import Actor, AnyActor, private_action
from governance.errors import Conflict, Invalid
from governance.models import Job, Scope, Via
from governance.tenancy import workspace_scope
from inference.language_model import ModelError
from memory.actions.attach_remarks import update_recent_remarks
from memory.actions.qualify import link, qualify_in_hindsight, qualify_what_the_agent_wrote
from memory.actions.remember import remember
from memory.capture.log import between_resets, turns_of
from memory.capture.qualifiers import Qualifier, find_qualifiers, qualifiers_for
from memory.capture.recalled import Recalled
from memory.capture.rule_based import as_lesson, find_lessons, sources_of
from memory.capture.turns import FoundLesson, Turn
from memory.capture.with_model import ask_for_lessons
from memory.lessons import Lesson, text_digest
from memory.models import Event, Memory, Session, Sighting, Tombstone, audiences_of

JOB_KIND = "capture"
EVENTS_AT_ONCE = 500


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
        found, qualifiers = [], []
        for stretch in between_resets(turns):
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
    qualify_what_the_agent_wrote(actor, session, in_force)
    qualify_in_hindsight(actor, session, in_force)
    count = 0
    for find, qualifiers in found:
        lesson = as_lesson(find, qualifiers, session.name)
        if not _was_captured_before(actor, lesson, find.last.occurred_at):
            # One that was erased stays erased, and one that breaks a limit must not hold up the rest.
            with suppress(Conflict, Invalid):
                memory, is_new = remember(actor=actor, lesson=lesson)
                link(memory, sources_of(find, qualifiers))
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
