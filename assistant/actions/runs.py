"""What people and agents do to a run: start it, answer its request for confirmation, or stop it."""

from collections.abc import Mapping
from functools import partial
from uuid import UUID, uuid4

from django.conf import settings
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from assistant import loop
from assistant.actions.steps import cut_short
from assistant.models import AskPolicy, Call, CallStatus, Run, Shortfall, Status
from assistant.run_actor import AGENT_NAME
from assistant.token_budget import require_tokens_left
from assistant.verbs import Verb
from governance import audit, jobs, limits
from governance.actions.keys import agent_called
from governance.actors import AGENT_SCOPES, Actor, private_action
from governance.errors import Conflict, Forbidden, TooMany
from governance.inputs.text import clean_context, clean_session, clean_text
from governance.jobs import runner
from governance.models import Job, JobStatus, Scope, Via
from seconded_client.privacy import without_private

MAX_QUESTION = 8_000
# Each holds one of a worker's threads for as long as the model takes.
MOST_AT_ONCE = 4


@private_action
def ask(*, actor: Actor, question: str, context: Mapping[str, str] | None = None, session: str = "") -> Run:
    """Start answering. With no `session`, this begins a new conversation."""
    actor.require(Scope.RECALL)
    run = Run(
        member=actor.member,
        by_agent=not actor.is_person,
        key_id=actor.key_id,
        scopes=sorted(actor.scopes & AGENT_SCOPES),
        via=actor.via,
        language=translation.get_language() or actor.workspace.language,
        question=clean_text(without_private(question), field="question", limit=MAX_QUESTION, required=True),
        context=clean_context(context or {}),
        session=clean_session(session) or f"ask-{uuid4().hex[:12]}",
    )
    if settings.SECONDED_LANGUAGE_MODEL:
        require_tokens_left(actor.workspace)
    _require_room_for(run)
    limits.spend_writes(actor, 1)
    run.agent = actor.agent or agent_called(AGENT_NAME, owner=actor.member, actor=actor)
    _set_to_work(actor, run)
    audit.record(actor, Verb.ASKED, run)
    return run


@private_action
def confirm_call(*, actor: Actor, run: Run, call: UUID | str) -> Run:
    """Let one call go ahead, with the arguments that it was shown with. Confirming it again changes nothing."""
    run, waiting = _own_call(actor, run, call)
    actor.require(Scope.REMEMBER)
    if actor.via != Via.CONSOLE and AskPolicy.current().confirm_in_browser:
        raise Forbidden(_("In this workspace, calls are confirmed in the browser."), code="browser_required")
    if waiting.confirmed_at is None:
        _require_waiting(waiting)
        _require_room_for(run)
        waiting.status, waiting.confirmed_at = CallStatus.READY, timezone.now()
        waiting.save()
        audit.record(actor, Verb.CALL_CONFIRMED, waiting, run=run.pk, tool=waiting.tool_id)
        _set_to_work(actor, run)
    return run


@private_action
def decline_call(*, actor: Actor, run: Run, call: UUID | str) -> Run:
    """The run goes on without it."""
    run, waiting = _own_call(actor, run, call)
    if waiting.status != CallStatus.DECLINED:
        _require_waiting(waiting)
        _require_room_for(run)
        waiting.status, waiting.result = CallStatus.DECLINED, "The person declined this call."
        waiting.save()
        audit.record(actor, Verb.CALL_DECLINED, waiting, run=run.pk, tool=waiting.tool_id)
        _set_to_work(actor, run)
    return run


@private_action
def stop(*, actor: Actor, run: Run) -> Run:
    """A call that has already been sent cannot be taken back."""
    run = Run.objects.visible_to(actor).find(run.pk)
    actor.require(Scope.RECALL)
    cut_short(actor=actor, run=run, shortfall=Shortfall.STOPPED)
    return Run.objects.get(pk=run.pk)


def _own_call(actor: Actor, run: Run, call: UUID | str) -> tuple[Run, Call]:
    run = Run.objects.visible_to(actor).find(run.pk)
    actor.require_person()
    actor.require(Scope.RECALL)
    return run, Call.objects.visible_to(actor).filter(run=run).find(call)


def _require_waiting(call: Call) -> None:
    if call.status != CallStatus.WAITING:
        message = _("This call is not waiting for an answer. Its status is “%(status)s”.")
        raise Conflict(message % {"status": call.get_status_display()}, code="not_waiting")


def _require_room_for(run: Run) -> None:
    """A run that was stopped or erased still holds its thread, until the model or the tool has answered."""
    if not settings.SECONDED_LANGUAGE_MODEL:
        return
    working = Run.objects.filter(member=run.member_id, status=Status.WORKING).values_list("pk", flat=True)
    running = Job.objects.unfinished().filter(member=run.member_id, kind=loop.JOB_KIND, status=JobStatus.RUNNING)
    others = {*working, *(UUID(job.arguments["run"]) for job in running)} - {run.pk}
    if len(others) >= MOST_AT_ONCE:
        message = _("%(count)d of your questions are still at work. Try again when one has ended.")
        raise TooMany(message % {"count": MOST_AT_ONCE}, retry_after=5, code="too_many_questions")


def _set_to_work(actor: Actor, run: Run) -> None:
    job = jobs.start(actor, loop.JOB_KIND, run=str(run.pk))
    run.status, run.job_id = Status.WORKING, job.pk
    run.save()
    if not settings.SECONDED_LANGUAGE_MODEL and run.receipt_id is None:
        # It is then only a recall, which should not have to queue for a worker.
        transaction.on_commit(partial(runner.run, run.workspace_id, job.pk), robust=True)
