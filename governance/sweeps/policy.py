from governance import audit
from governance.actors import AnyActor, require_admin, team_action
from governance.inputs.ranges import require_within
from governance.models import UpkeepPolicy
from governance.verbs import Verb

# The least and the most that each setting may be.
BOUNDS: dict[str, tuple[int, int]] = {
    "stale_days": (1, 3650),
    "score_floor": (0, 1),
    "episodic_cap": (1, 10_000_000),
    "semantic_cap": (1, 10_000_000),
    "skill_cap": (1, 10_000_000),
    "archive_days": (30, 3650),
    "unused_days": (7, 3650),
    "snapshots_kept": (1, 365),
    "snapshot_weeks": (0, 520),
}


@team_action
def change_upkeep_policy(*, actor: AnyActor, **settings: float) -> UpkeepPolicy:
    require_admin(actor)
    policy = UpkeepPolicy.objects.get()
    vars(policy).update(require_within(BOUNDS, settings))
    policy.save()
    whole = {name: getattr(policy, name) for name in BOUNDS if name != "score_floor"}
    audit.record(actor, Verb.UPKEEP_POLICY_CHANGED, policy, floor_percent=round(policy.score_floor * 100), **whole)
    return policy
