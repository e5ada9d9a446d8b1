"""The job that answers a question: recall, then call tools and draft until there is an answer or a reason to stop.

All that it knows is in the database, so any worker can take it up after a pause or a crash. No transaction is open
while a model or a registered tool is being waited for.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from assistant import model_calls
from assistant.actions import steps
from assistant.drafts import Draft, clean, faults_in, is_groundless
from assistant.models import Call, CallStatus, Shortfall, Step, StepKind, Tool
from assistant.run_actor import actor_of
from assistant.run_state import RunState
from assistant.token_budget import spend_tokens
from assistant.tools import http
from assistant.tools.builtin import BUILTINS, pack_for
from assistant.tools.results import CallResult
from governance import jobs
from governance.actors import SystemActor
from governance.errors import Refusal, Unauthorised
from governance.jobs import lanes
from governance.models import Job
from governance.tenancy import workspace_scope
from inference.language_model import Failure, LanguageModel, ModelError, Reply

JOB_KIND = "ask"


@jobs.job_kind(JOB_KIND, _("Answering a question"), private=True, lane=lanes.QUESTIONS)
def answer_question(job: Job) -> dict[str, Any]:
    while state := _look(job):
        with suppress(steps.RunInterrupted, Unauthorised), translation.override(state.run.language):
            _move(job, state, settings.SECONDED_LANGUAGE_MODEL)
    return {}


def _look(job: Job) -> RunState | None:
    """None once the run has ended or paused."""
    with workspace_scope(job.workspace_id):
        run = steps.at_work(job.arguments["run"], job.pk)
        if run and (actor := actor_of(run)):
            return RunState.of(actor, run)
    if run:
        steps.cut_short(actor=SystemActor(job.workspace, JOB_KIND), run=run, shortfall=Shortfall.RIGHTS_LOST)
    return None


def _move(job: Job, state: RunState, model: LanguageModel | None) -> None:
    actor, run = state.actor, state.run
    call = next((each for each in state.calls if each.status in (CallStatus.READY, CallStatus.STARTED)), None)
    if not state.steps:
        began = monotonic()
        pack = pack_for(actor, run, run.question)
        steps.record_pack(actor=actor, run=run, step=Step(kind=StepKind.RECALL, milliseconds=_since(began)), pack=pack)
    elif call and call.status == CallStatus.STARTED:
        lost = CallResult(CallStatus.UNKNOWN, "The server stopped while this was running. It may have taken effect.")
        steps.end_call(actor=actor, call=call, result=lost)
    elif call:
        _make(state, call)
    elif model is None:
        steps.show_passages(actor=actor, run=run)
    elif state.steps_left <= 0:
        steps.show_passages(actor=actor, run=run, shortfall=Shortfall.OUT_OF_STEPS)
    elif not state.has_tokens:
        steps.show_passages(actor=actor, run=run, shortfall=Shortfall.OUT_OF_TOKENS)
    elif draft := _decide(state, model):
        _criticise(job, draft, model)


def _make(state: RunState, call: Call) -> None:
    actor, run = state.actor, state.run
    offer = steps.start_call(actor=actor, run=run, call=call)
    if offer is None:
        return
    if offer.tool:
        with workspace_scope(actor.workspace.pk):
            secrets = Tool.objects.secrets()
        result = http.send(offer.tool, call, secrets)
    else:
        try:
            with workspace_scope(actor.workspace.pk):
                result = BUILTINS[call.name].perform(actor, run, **call.arguments)
        except Refusal as refusal:
            result = CallResult(CallStatus.FAILED, refusal.detail)
    # What was done is recorded even if the key was revoked meanwhile.
    steps.end_call(actor=replace(actor, key_id=None), call=call, result=result)


def _decide(state: RunState, model: LanguageModel) -> Draft | None:
    """Ask the model for one step, and record it. Returns the answer, if that is what it gave."""
    actor, run = state.actor, state.run
    reply, step = _consult(state, lambda: model_calls.ask_for_step(model, state))
    if isinstance(reply, ModelError):
        steps.record_step(actor=actor, run=run, step=step)
        if reply.failure != Failure.MALFORMED or state.steps[-1].kind == StepKind.FAULT:
            steps.show_passages(actor=actor, run=run, shortfall=Shortfall.MODEL_FAILED)
        return None
    said = reply.content["step"]
    if said.get("tool") or "answer" not in said:
        step.kind = StepKind.CALL
        name, arguments, is_last = said["tool"], said.get("arguments", ""), state.steps_left == 1
        steps.record_call(actor=actor, run=run, step=step, name=name, arguments=arguments, is_last=is_last)
        return None
    draft = Draft.read(said)
    step.kind, step.text = StepKind.DRAFT, draft.text
    steps.record_step(actor=actor, run=run, step=step)
    return draft


def _criticise(job: Job, draft: Draft, model: LanguageModel) -> None:
    """Code checks every draft, and the critic reads the first that passes. Between them, they can send one back."""
    if (state := _look(job)) is None:
        return
    actor, run = state.actor, state.run
    doubts: list[str] | None = []
    if faults := faults_in(draft, state):
        steps.record_step(actor=actor, run=run, step=Step(kind=StepKind.CHECK, text="\n".join(faults)))
    elif not is_groundless(draft, state) and not state.was_objected_to_by(StepKind.CRITIC):
        doubts = _doubts(state, draft, model) if state.has_tokens else None
    if not ((faults or doubts) and state.may_send_back):
        steps.answer(actor=actor, run=run, draft=draft, doubts=doubts)


def _doubts(state: RunState, draft: Draft, model: LanguageModel) -> list[str] | None:
    reply, step = _consult(state, lambda: model_calls.ask_critic(model, state, draft))
    doubts = None
    if isinstance(reply, Reply):
        doubts = [" ".join(clean(each["why"]).split()) or each["kind"] for each in reply.content["objections"]]
        step.kind, step.text = StepKind.CRITIC, "\n".join(doubts)
    steps.record_step(actor=state.actor, run=state.run, step=step)
    return doubts


def _consult(state: RunState, ask: Callable[[], Reply]) -> tuple[Reply | ModelError, Step]:
    """The step has the time and the tokens, and is a fault until the caller says what else it was."""
    began, step = monotonic(), Step(kind=StepKind.FAULT)
    reply: Reply | ModelError
    try:
        reply = ask()
    except ModelError as error:
        reply, step.text = error, str(error)
    step.milliseconds, (step.prompt_tokens, step.completion_tokens) = _since(began), reply.usage
    spend_tokens(state.actor.workspace, step.tokens)
    return reply, step


def _since(began: float) -> int:
    return round((monotonic() - began) * 1000)
