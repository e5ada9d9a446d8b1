"""An answer as the model wrote it, and the checks on it that need no model."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from assistant.models import CallStatus
from assistant.run_state import RunState
from governance.inputs.text import printable
from seconded_client.masking import mask

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_MARKER = re.compile(r" ?[\[【［](\d{1,3}(?: ?[,，、] ?\d{1,3})*)[\]】］]")
# Markdown would make a link of the marker, leading wherever the model liked.
_MARKER_AS_LINK = re.compile(r"(\[ *\d+ *\])(?=\(|:\s*<?(?:https?|mailto):)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Draft:
    text: str
    cited: list[int]
    succeeded_calls: list[str]
    is_enough: bool
    next_question: str

    @classmethod
    def read(cls, said: Mapping[str, Any]) -> Self:
        text = _MARKER_AS_LINK.sub(r"\1 ", clean(said["answer"]))
        marked = {int(number) for each in _MARKER.findall(_CODE.sub("", text)) for number in re.findall(r"\d+", each)}
        return cls(
            text=text,
            cited=sorted((marked | set(said.get("citations", ()))) - {0}),
            succeeded_calls=list(map(clean, said.get("succeeded_calls", ()))),
            is_enough=bool(text) and said.get("enough_evidence", True),
            next_question=" ".join(clean(said.get("next_question", "")).split()),
        )


def clean(text: str) -> str:
    return mask(printable(text)).strip()


def without_markers(text: str) -> str:
    return _MARKER.sub("", text)


def is_groundless(draft: Draft, state: RunState) -> bool:
    return not draft.cited and not state.has_results


def faults_in(draft: Draft, state: RunState) -> list[str]:
    """They are said to the model, and so are not translated."""
    faults = [
        f"[{number}] has been withdrawn since it was recalled. Do not rely on it."
        if 0 < number <= state.served
        else f"There is no evidence [{number}]."
        for number in draft.cited
        if number not in state.items
    ]
    calls = {call.label: call for call in state.calls}
    for label in draft.succeeded_calls:
        if label not in calls:
            faults.append(f"No call “{label}” was made.")
        elif calls[label].status != CallStatus.SUCCEEDED:
            faults.append(f"{label} did not succeed. Its status is “{calls[label].status}”.")
    if draft.is_enough and state.items and is_groundless(draft, state):
        faults.append("The answer cites nothing. Cite the evidence, or say that it is not enough.")
    return faults
