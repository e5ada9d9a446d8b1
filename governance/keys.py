"""What a key looks like, and who it stands for.

A key is `sec_<workspace id>_<secret>`. It names its workspace because row-level security hides every key until
the workspace is known.
"""

import hashlib
import re
import secrets
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance.actors import Actor
from governance.db.prepared import Columns, PreparedQuery
from governance.models import Agent, Key, Member, User, Via, Workspace
from governance.tenancy import workspace_scope

LAST_USE_PRECISION = timedelta(minutes=5)

_SHAPE = re.compile(r"sec_(?P<workspace>[0-9a-f]{32})_[A-Za-z0-9_-]{43}")
_KEY, _MEMBER, _AGENT = Columns(Key, "k"), Columns(Member, "m"), Columns(Agent, "a")
_WORKSPACE, _USER = Columns(Workspace, "w"), Columns(User, "u")
_HOLDER = PreparedQuery(f"""
    select {_KEY}, {_MEMBER}, {_WORKSPACE}, {_USER}, {_AGENT}
    from governance_key k
    join governance_member m on m.workspace_id = k.workspace_id and m.id = k.member_id
    join governance_workspace w on w.id = k.workspace_id
    join governance_user u on u.id = m.user_id
    left join governance_agent a on a.workspace_id = k.workspace_id and a.id = k.agent_id
    where k.workspace_id = %(workspace)s and k.digest = %(digest)s
""")


def generate(workspace_id: UUID) -> str:
    return f"sec_{workspace_id.hex}_{secrets.token_urlsafe(32)}"


def digest(token: str) -> str:
    # A token has 256 random bits, so a slow password hash would add time and no safety.
    return hashlib.sha256(token.encode()).hexdigest()


def workspace_of(token: str) -> UUID | None:
    match = _SHAPE.fullmatch(token)
    return UUID(match["workspace"]) if match else None


def holder_of(token: str, via: Via = Via.API) -> Actor | None:
    """Look the key up afresh, inside the workspace that it names, so that a revocation takes effect at once."""
    rows = _HOLDER.rows(digest=digest(token))
    if not rows:
        return None
    row = iter(rows[0])
    key, member = _KEY.take(row), _MEMBER.take(row)
    member.workspace, member.user = _WORKSPACE.take(row), _USER.take(row)
    if not (member.is_active and key.is_in_force):
        return None
    if key.last_used_at is None or key.last_used_at < timezone.now() - LAST_USE_PRECISION:
        # Afterwards, or a long request would hold the key's row against its revocation.
        transaction.on_commit(partial(_note_use, key), robust=True)
    agent = _AGENT.take(row) if key.agent_id else None
    return Actor.of(member, via=via, agent=agent, scopes=key.scopes, expires_at=key.expires_at, key_id=key.pk)


def _note_use(key: Key) -> None:
    with workspace_scope(key.workspace_id):
        if Key.objects.filter(pk=key.pk).select_for_update(skip_locked=True, no_key=True).exists():
            Key.objects.filter(pk=key.pk).update(last_used_at=timezone.now())
