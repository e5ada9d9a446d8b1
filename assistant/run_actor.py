"""Ask has no rights of its own.

For a person it acts as their agent called Ask. For an agent it acts as that very agent, which therefore reaches no
memory and no session through Ask that it could not reach itself.
"""

from assistant.models import Run
from governance.actors import Actor
from governance.models import Key, Member, Scope, Via

AGENT_NAME = "Ask"


def actor_of(run: Run) -> Actor | None:
    """Whom the run acts as at this moment, or None if whoever asked could no longer ask."""
    if run.key_id and not Key.objects.in_force().filter(pk=run.key_id).exists():
        return None
    member = Member.objects.select_related("workspace").get(pk=run.member_id)
    actor = Actor.of(member, agent=run.agent, via=Via(run.via), scopes=run.scopes, key_id=run.key_id)
    return actor if Scope.RECALL in actor.scopes and not actor.workspace.delete_at else None
