"""What a write locks, until its transaction ends. docs/architecture.md has the reasons.

Take them in this order: the workspace, a member's private data, the team's data. The audit chain comes last by itself.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import connection

from governance.db.prepared import PreparedQuery
from governance.tenancy import current_transaction, current_workspace_id

_WORKSPACE, _TEAM = "workspace", "team"

_LOCK_ALL = PreparedQuery("select pg_advisory_xact_lock(%(all)s)")
_LOCK_PART = PreparedQuery("select pg_advisory_xact_lock_shared(%(all)s), pg_advisory_xact_lock(%(part)s)")


def lock_private(owner: UUID) -> None:
    """One member's memories, sessions, import previews and questions to Ask."""
    _lock(f"private/{owner}")


def lock_team() -> None:
    """All that is not one member's: knowledge, promotions, members, keys, grants and settings."""
    _lock(_TEAM)


def lock_workspace() -> None:
    """Everything, for the rare write that reaches into the private data of any member at all."""
    _lock(_WORKSPACE)


def lock_request(digest: str) -> None:
    """A request that may arrive twice at once. It comes before any other lock."""
    _LOCK_ALL.rows(all=lock_number(f"{current_workspace_id()}/request/{digest}"))


def holds_team() -> bool:
    return not {_TEAM, _WORKSPACE}.isdisjoint(current_transaction().locks)


def lock_number(name: str) -> int:
    """Postgres names its advisory locks by numbers."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)


def _lock(name: str) -> None:
    held, workspace = current_transaction().locks, current_workspace_id()
    if name not in held and _WORKSPACE not in held:
        statement = _LOCK_ALL if name == _WORKSPACE else _LOCK_PART
        statement.rows(all=lock_number(f"{workspace}/{_WORKSPACE}"), part=lock_number(f"{workspace}/{name}"))
        held.append(name)


@contextmanager
def try_lock(name: str, count: int = 1) -> Iterator[bool]:
    """Hold one of so many locks, if any is free. It outlasts transactions, and ends when this process does."""
    with connection.cursor() as cursor:
        for number in (lock_number(f"{name}/{each}") for each in range(count)):
            cursor.execute("select pg_try_advisory_lock(%s)", [number])
            if cursor.fetchone()[0]:
                try:
                    yield True
                finally:
                    cursor.execute("select pg_advisory_unlock(%s)", [number])
                return
        yield False
