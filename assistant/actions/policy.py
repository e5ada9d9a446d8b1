from typing import TypedDict, Unpack

from assistant.models import AskPolicy
from assistant.verbs import Verb
from governance import audit
from governance.actors import Actor, team_action
from governance.inputs.ranges import require_within
from governance.models import Scope

BOUNDS = {"daily_tokens": (0, 2_000_000_000), "max_steps": (1, 30)}


class Settings(TypedDict, total=False):
    daily_tokens: int | None
    max_steps: int
    confirm_in_browser: bool


@team_action
def change_ask_policy(*, actor: Actor, **settings: Unpack[Settings]) -> AskPolicy:
    actor.require(Scope.ADMIN)
    policy = AskPolicy.current()
    vars(policy).update(settings)
    require_within(BOUNDS, {"daily_tokens": policy.daily_tokens or 0, "max_steps": policy.max_steps})
    policy.save()
    audit.record(
        actor, Verb.POLICY_CHANGED, policy, **{name: getattr(policy, name) for name in Settings.__annotations__}
    )
    return policy
