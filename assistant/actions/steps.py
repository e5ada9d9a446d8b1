"""The loop's writes. Each is one short transaction, which first makes sure that the run is still this job's."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone, translation

from assistant import evidence, results
from assistant.drafts import Draft
from assistant.models import Call, CallStatus, Run, Shortfall, Status, Step, StepKind
from assistant.results import RunResult
from assistant.run_actor import actor_of
from assistant.run_state import RunState
from assistant.session_log import log_exchange
from assistant.tools.available import AvailableTool, checked_call, tools_for
from assistant.tools.results import CallResult
from assistant.verbs import Verb
from governance import audit
from governance.actors import Actor, AnyActor, private_action, private_and_team_action
from governance.audit import chain
from governance.db import locks
from recall.pack.items import Pack, WithheldCause


class RunInterrupted(Exception):
    """While the loop was waiting, the run was stopped or erased, or its asker's rights changed."""


@private_action
def record_pack(*, actor: Actor, run: Run, step: Step, pack: Pack) -> None:
    run = _held(actor, run)
    evidence.add(run, pack.items)
    run.receipt_id, run.corrected = pack.receipt, [each.version_id for each in pack.corrections]
    run.withheld = sum(each.cause in (WithheldCause.CONDITION, WithheldCause.TRIAL) for each in pack.withheld)
    run.save()
    _append(actor, run, step)


@private_action
def record_step(*, actor: Actor, run: Run, step: Step) -> None:
    _append(actor, _held(actor, run), step)


@private_action
def record_call(*, actor: Actor, run: Run, step: Step, name: str, arguments: object, is_last: bool) -> None:
    """Record what the model asked for, and pause the run if a person must confirm it."""
    run = _held(actor, run)
    call = checked_call(actor, run, name, arguments, earlier=list(run.calls.all()))
    if is_last:
        call.status, call.digest, call.result = CallStatus.REFUSED, "", "No step was left to report on it."
    _append(actor, run, step, call=call.pk, tool=call.tool_id, status=CallStatus(call.status))
    call.step = step.number
    call.save()
    if call.status == CallStatus.WAITING:
        run.status, run.job_id = Status.WAITING, None
        run.save()


@private_and_team_action
def start_call(*, actor: Actor, run: Run, call: Call) -> AvailableTool | None:
    """This commits before anything is sent, and succeeds only once. So no retry and no crash can send a call again."""
    run = _held(actor, run)
    call = run.calls.get(pk=call.pk)
    if call.status != CallStatus.READY:
        raise RunInterrupted
    offer = tools_for(actor, run).get(call.name)
    if offer is None or not offer.is_as_when_chosen(call):
        call.digest = ""
        _settle(actor, call, CallStatus.REFUSED, "The tool was changed or withdrawn after this call was chosen.")
        return None
    call.status, call.started_at = CallStatus.STARTED, timezone.now()
    call.save()
    audit.record(actor, Verb.CALL_STARTED, call, run=run.pk, tool=call.tool_id)
    return offer


@private_action
def end_call(*, actor: Actor, call: Call, result: CallResult) -> None:
    """What happened is recorded even if the run was stopped meanwhile, but no text is added to an erased one."""
    for each in Call.objects.filter(pk=call.pk).select_related("run"):
        run, text = each.run, result.text
        if run.finished_at is None:
            if numbers := evidence.add(run, result.items):
                text = f"See the evidence {', '.join(f'[{number}]' for number in numbers)}. {text}".strip()
            run.corrected = list(dict.fromkeys([*run.corrected, *result.corrected]))
            run.save()
        each.finished_at = timezone.now()
        _settle(actor, each, result.status, "" if run.shortfall == Shortfall.ERASED else text)


@private_and_team_action
def answer(*, actor: Actor, run: Run, draft: Draft, doubts: Sequence[str] | None = ()) -> None:
    """The checks in code are made once more, now that no retraction can come between them and the answer."""
    run = _held(actor, run)
    finish(actor, run, results.result_from_draft(RunState.of(actor, run), draft, doubts))


@private_and_team_action
def show_passages(*, actor: Actor, run: Run, shortfall: Shortfall | None = None) -> None:
    run = _held(actor, run)
    finish(actor, run, results.result_from_passages(RunState.of(actor, run), shortfall))


@private_action
def cut_short(*, actor: AnyActor, run: Run, shortfall: Shortfall) -> None:
    locks.lock_private(run.member_id)
    for each in Run.objects.unfinished().filter(pk=run.pk):
        finish(actor, each, RunResult(shortfall=shortfall))


def finish(actor: AnyActor, run: Run, result: RunResult) -> None:
    calls = list(Call.objects.filter(run=run))
    for call in calls:
        if call.status in (CallStatus.WAITING, CallStatus.READY):
            _settle(actor, call, CallStatus.REFUSED, "The run ended first.")
        elif call.status == CallStatus.STARTED:
            _settle(actor, call, CallStatus.UNKNOWN, "The run ended before the tool had answered.")
    run.status = Status.INCOMPLETE if result.shortfall else Status.ANSWERED
    run.answer, run.cited, run.next_question = result.answer, result.cited, result.next_question
    run.shortfall, run.job_id, run.finished_at = result.shortfall or "", None, timezone.now()
    with translation.override(run.language):
        is_untold = result.is_quotation or not result.answer
        run.caveats = [*results.call_summaries(calls, also_successes=is_untold), *result.caveats]
        run.save()
        audit.record(actor, Verb.FINISHED, run, status=Status(run.status), shortfall=result.shortfall)
        if result.shortfall != Shortfall.ERASED and (asker := actor_of(run)):
            log_exchange(asker, run, calls, result)


def at_work(run_id: UUID | str, job_id: UUID | None) -> Run | None:
    runs = Run.objects.filter(pk=run_id, job_id=job_id, status=Status.WORKING)
    return runs.select_related("agent").first()


def _held(actor: Actor, run: Run) -> Run:
    current = at_work(run.pk, run.job_id)
    now = current and actor_of(current)
    if current is None or now is None or (now.scopes, now.member.role) != (actor.scopes, actor.member.role):
        raise RunInterrupted
    return current


def _append(actor: Actor, run: Run, step: Step, **details: chain.Detail) -> None:
    step.run, step.number = run, run.steps.count() + 1
    step.save()
    audit.record(actor, Verb.STEPPED, run, kind=StepKind(step.kind), tokens=step.tokens, **details)


def _settle(actor: AnyActor, call: Call, status: CallStatus, result: str) -> None:
    call.status, call.result = status, result
    call.save()
    audit.record(actor, Verb.CALL_ENDED, call, run=call.run_id, status=status)
