"""What the model and the critic are asked. Tools are in the system message, and all else is data in the user's."""

import json
import re
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

from assistant.drafts import Draft, without_markers
from assistant.models import StepKind
from assistant.run_state import RunState
from inference.language_model import LanguageModel, Reply, object_schema, string_schema
from memory.models import Speaker
from recall.pack import render

# Under 2,000, since llama.cpp enforces no larger bound, and a model that rambles then never closes its JSON.
LONGEST_STRING = 1_900
LONGEST_ACCEPTED = 20_000
# Room for the longest answer even at a token a character, as in Chinese, so that its JSON is not cut short.
MOST_TOKENS = 3_000
MOST_OBJECTIONS = 5
OBJECTIONS = ["unsupported", "guess_as_fact", "risk_left_out", "false_success"]

# A local server turns a chat template's own tokens, like <|im_end|>, into the end of the message that holds them.
_TEMPLATE_TOKEN = re.compile(r"<(?=[|｜/A-Za-z])|\[(?=/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_[A-Z]+)\])")
_NUMBERS = {"type": "array", "items": {"type": "integer"}, "maxItems": 20}
_ANSWER = {
    "answer": string_schema(LONGEST_STRING),
    "citations": _NUMBERS,
    "succeeded_calls": {"type": "array", "items": string_schema(20), "maxItems": 20},
    "enough_evidence": {"type": "boolean"},
    "next_question": string_schema(200),
}
# Not every server enforces a schema. An unknown tool or bad arguments get a better reply than “malformed”.
_ACCEPTED = object_schema(
    step={
        "type": "object",
        "properties": _ANSWER | {"answer": string_schema(LONGEST_ACCEPTED), "tool": string_schema(200)},
        "anyOf": [{"required": ["tool"]}, {"required": ["answer"]}],
    }
)


def ask_for_step(model: LanguageModel, state: RunState) -> Reply:
    """On its last step, the model is offered no tool."""
    offers = state.offers if state.steps_left > 1 else {}
    tools = [
        {"name": name, "use": each.description, "needs_confirmation": each.needs_confirmation, "arguments": each.schema}
        for name, each in offers.items()
    ]
    # The arguments are a string because OpenAI's strict mode would refuse most tools' own schemas.
    call = object_schema(tool={"type": "string", "enum": list(offers)}, arguments=string_schema(LONGEST_STRING))
    return model.ask(
        system=f"{_prompt('step')}\nTools: {json.dumps(tools, ensure_ascii=False)}",
        user=_as_data(_facts(state) | {"steps_left": state.steps_left}),
        schema=object_schema(step={"anyOf": [object_schema(**_ANSWER), *([call] if offers else [])]}),
        accept=_ACCEPTED,
        max_tokens=MOST_TOKENS,
    )


def ask_critic(model: LanguageModel, state: RunState, draft: Draft) -> Reply:
    objection = object_schema(kind={"type": "string", "enum": OBJECTIONS}, why=string_schema(300))
    facts = _facts(state)
    facts["steps_so_far"] = [each for each in facts["steps_so_far"] if "call" in each]
    return model.ask(
        system=_prompt("critic"),
        user=_as_data(facts | {"answer": draft.text}),
        schema=object_schema(objections={"type": "array", "items": objection, "maxItems": MOST_OBJECTIONS}),
    )


def _facts(state: RunState) -> dict[str, Any]:
    return {
        # An earlier answer's [1] was another run's evidence.
        "earlier_turns": [
            {"speaker": turn.role, "text": turn.text if turn.role == Speaker.USER else without_markers(turn.text)}
            for turn in state.turns
        ],
        "corrections": [render.correction_block(each) for each in state.corrections],
        "evidence": [
            render.item_block(number, state.items[number]) if number in state.items else f"[{number}] was withdrawn"
            for number in range(1, state.served + 1)
        ],
        "context": state.run.context,
        "question": state.run.question,
        "steps_so_far": list(_history(state)),
    }


def _history(state: RunState) -> Iterator[dict[str, Any]]:
    calls = {call.step: call for call in state.calls}
    for step in state.steps:
        if call := calls.get(step.number):
            asked = {"call": call.label, "tool": call.name, "arguments": call.arguments}
            yield asked | {"status": call.status, "result": call.result}
        elif step.kind in (StepKind.CHECK, StepKind.CRITIC):
            yield {"objections": step.text.splitlines()}
        elif step.kind != StepKind.RECALL:
            yield {step.kind: step.text}


def _as_data(facts: Mapping[str, Any]) -> str:
    text = json.dumps(facts, ensure_ascii=False)
    return _TEMPLATE_TOKEN.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _prompt(name: str) -> str:
    return files(__package__).joinpath(f"prompts/{name}.md").read_text(encoding="utf-8")
