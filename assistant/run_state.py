"""All that a run knows at one moment. It keeps no transaction open, so a model can be asked meanwhile."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Self, TypeVar

from assistant import evidence
from assistant.evidence import Items
from assistant.models import AskPolicy, Call, CallStatus, Evidence, Run, Step, StepKind
from assistant.token_budget import has_tokens_left
from assistant.tools.available import AvailableTool, tools_for
from assistant.tools.builtin import LOOKUPS
from governance.actors import Actor
from governance.tenancy import ensure_scope
from recall.delivery.corrections import corrections_of
from recall.pack.items import Correction, Turn
from recall.pack.session_history import latest_turns

T = TypeVar("T")

TURNS = 6
_DECISIONS = (StepKind.CALL, StepKind.DRAFT, StepKind.FAULT)


def _read_once(read: Callable[["RunState"], T]) -> cached_property[T]:
    """Most moves need little of it. What one does need is read in a transaction that ends at once."""

    @wraps(read)
    def in_workspace(state: "RunState") -> T:
        with ensure_scope(state.run.workspace_id):
            return read(state)

    return cached_property(in_workspace)


@dataclass(frozen=True)
class RunState:
    actor: Actor
    run: Run
    steps: list[Step]
    calls: list[Call]

    @classmethod
    def of(cls, actor: Actor, run: Run) -> Self:
        return cls(actor, run, list(run.steps.all()), list(run.calls.all()))

    @_read_once
    def items(self) -> Items:
        return evidence.still_servable(self.actor, self.run)

    @_read_once
    def served(self) -> int:
        """How many items it has had. Those that are not in `items` have since been withdrawn."""
        return self.run.evidence.count()

    @_read_once
    def corrections(self) -> list[Correction]:
        had = Evidence.objects.filter(run__in=Run.objects.in_conversation_of(self.run))
        return corrections_of(self.actor, {*had.values_list("document", flat=True), *self.run.corrected})

    @_read_once
    def turns(self) -> list[Turn]:
        return latest_turns(self.actor, self.run.session, TURNS)

    @_read_once
    def offers(self) -> dict[str, AvailableTool]:
        return tools_for(self.actor, self.run)

    @_read_once
    def steps_left(self) -> int:
        return AskPolicy.current().max_steps - sum(step.kind in _DECISIONS for step in self.steps)

    @_read_once
    def has_tokens(self) -> bool:
        return has_tokens_left(self.actor.workspace)

    @property
    def has_results(self) -> bool:
        return any(call.status == CallStatus.SUCCEEDED and call.name not in LOOKUPS for call in self.calls)

    def was_objected_to_by(self, *kinds: StepKind) -> bool:
        return any(step.kind in kinds and step.text for step in self.steps)

    @property
    def may_send_back(self) -> bool:
        return self.steps_left > 0 and not self.was_objected_to_by(StepKind.CHECK, StepKind.CRITIC)
