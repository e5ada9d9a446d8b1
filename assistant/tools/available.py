"""Which tools a run has, and whether a call that the model asks for may go ahead. No text has a say in either."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from assistant.models import Call, CallStatus, Risk, Run, Tool
from assistant.tools.builtin import BUILTINS
from assistant.tools.schemas import fault_in
from governance.actors import Actor
from governance.inputs.text import printable
from governance.models import Scope
from governance.sweeps.secrets import remasked
from inference.language_model import parse_object
from memory.lessons import digest
from seconded_client.masking import mask

MAX_ARGUMENTS = 10_000


@dataclass(frozen=True)
class AvailableTool:
    description: str
    schema: Mapping[str, Any]
    tool: Tool | None = None  # None for one that is built in.

    @property
    def needs_confirmation(self) -> bool:
        return self.tool is not None and self.tool.risk != Risk.AUTOMATIC

    def is_as_when_chosen(self, call: Call) -> bool:
        now = (self.tool.pk, self.tool.revision) if self.tool else (None, None)
        return now == (call.tool_id, call.tool_revision)


def tools_for(actor: Actor, run: Run) -> dict[str, AvailableTool]:
    """A key that can only read gets no registered tool, since we cannot know that one changes nothing."""
    offers = {
        name: AvailableTool(each.description, each.schema)
        for name, each in BUILTINS.items()
        if each.scope in actor.scopes
    }
    if Scope.REMEMBER in actor.scopes:
        tools = Tool.objects.usable_by(actor.member, by_agent=run.by_agent).order_by("name")
        offers |= {tool.name: AvailableTool(tool.description, tool.schema, tool) for tool in tools}
    return offers


def checked_call(actor: Actor, run: Run, name: str, given: object, earlier: Sequence[Call]) -> Call:
    """The call, unsaved: ready, waiting for the person, or refused with a reason that the model can act on."""
    text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    arguments = parse_object(text.strip() or "{}") if len(text) <= MAX_ARGUMENTS else None
    call = Call(run=run, name=mask(printable(name))[:64], arguments=remasked(arguments or {}))
    fingerprint = digest(actor.workspace, name, json.dumps(_squeezed(call.arguments), sort_keys=True))
    offer = tools_for(actor, run).get(name)
    if offer is None:
        call.result = "There is no such tool."
    elif arguments is None:
        call.result = f"The arguments must be one JSON object, of at most {MAX_ARGUMENTS} characters."
    elif fault := fault_in(call.arguments, offer.schema):
        call.result = f"The arguments do not meet the schema: {fault}"
    elif same := next((each for each in earlier if each.digest == fingerprint), None):
        call.result = f"This repeats {same.label}, and no call is made twice."
    else:
        call.digest, call.status = fingerprint, CallStatus.WAITING if offer.needs_confirmation else CallStatus.READY
        if offer.tool:
            call.tool_id, call.tool_revision, call.host = offer.tool.pk, offer.tool.revision, offer.tool.host
        return call
    call.status = CallStatus.REFUSED
    return call


def _squeezed(value: object) -> object:
    """White space does not make it another call."""
    match value:
        case str():
            return " ".join(value.split())
        case list():
            return [_squeezed(each) for each in value]
        case dict():
            return {key: _squeezed(each) for key, each in value.items()}
    return value
