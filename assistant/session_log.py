"""A finished run as the events of a session, from which lessons are captured as from any other."""

import json
from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet

from assistant.models import Call, CallStatus, Run
from assistant.results import RunResult
from governance.actors import Actor
from governance.models import Scope, Via, Workspace
from memory.actions.sessions import log_events
from memory.event_input import RECALLED, EventInput
from memory.lessons import digest
from memory.models import Event, EventType, Speaker, State


def log_exchange(actor: Actor, run: Run, calls: Sequence[Call], result: RunResult) -> None:
    if Scope.REMEMBER not in actor.scopes:
        return
    events = [EventInput(id=_id(run, "question"), role=Speaker.USER, text=run.question, occurred_at=run.created_at)]
    for call in (call for call in calls if call.started_at):
        arguments = json.dumps(call.arguments, ensure_ascii=False)
        is_error = call.status != CallStatus.SUCCEEDED
        events += [
            EventInput(id=_id(run, kind, call.step), type=kind, name=call.name, text=text, is_error=bad, occurred_at=at)
            for kind, text, bad, at in [
                (EventType.TOOL_CALL, arguments, False, call.started_at),
                (EventType.TOOL_RESULT, call.result, is_error, call.finished_at),
            ]
        ]
    # Passages would be a copy of knowledge that outlives its expiry.
    said = RECALLED if result.is_quotation else result.answer or run.get_shortfall_display()
    events.append(EventInput(id=_id(run, "answer"), role=Speaker.ASSISTANT, text=said))
    events.append(EventInput(id=_id(run, "end"), type=EventType.STATE, name=State.STOPPED))
    # As a job, which no quota turns away: the question was counted when it was asked.
    log_events(actor=replace(actor, via=Via.JOB), session=run.session, events=events, context=run.context)


def events_of(run: Run, workspace: Workspace) -> QuerySet[Event]:
    ids = [_id(run, "question"), _id(run, "answer")]
    ids += [
        _id(run, kind, call.step) for call in run.calls.all() for kind in (EventType.TOOL_CALL, EventType.TOOL_RESULT)
    ]
    keys = [digest(workspace, each) for each in ids]
    return Event.objects.filter(session__caller=run.agent_id, session__name=run.session, key__in=keys)


def _id(run: Run, *parts: object) -> str:
    return "/".join(map(str, [run.pk, *parts]))
