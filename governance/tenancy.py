"""Which workspace the running code is in.

Two guards read it, and each seals a workspace alone: the ORM, through a context variable, and Postgres's
row-level security, through a setting that lasts for the transaction.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import NamedTuple
from uuid import UUID

from django.db import OperationalError, connection, transaction
from psycopg.errors import DeadlockDetected, LockNotAvailable

from governance.db.transactions import Transaction
from governance.errors import Busy

WORKSPACE_SQL = "nullif(current_setting('app.workspace', true), '')::uuid"
PERSON_SQL = "nullif(current_setting('app.person', true), '')::uuid"

# A plan that was made for one workspace's numbers is no better for the next, and compiling one never pays here.
_SETTINGS = """
    select set_config('app.workspace', %s, true), set_config('app.person', %s, true),
    set_config('plan_cache_mode', 'force_generic_plan', true), set_config('jit', 'off', true),
    set_config('lock_timeout', %s, true)
"""


class ScopeError(RuntimeError):
    """Tenant data was touched outside its workspace. This is always a bug, never a user's mistake."""


class _Scope(NamedTuple):
    workspace: UUID | None = None
    person: UUID | None = None


_NOWHERE = _Scope()
_scope: ContextVar[_Scope] = ContextVar("scope", default=_NOWHERE)
_transaction: ContextVar[Transaction | None] = ContextVar("transaction", default=None)
_lock_seconds: ContextVar[float] = ContextVar("lock_seconds", default=0)


def current_workspace_id() -> UUID:
    workspace_id = _scope.get().workspace
    if workspace_id is None:
        raise ScopeError("Tenant data can be used only inside workspace_scope().")
    return workspace_id


def current_transaction() -> Transaction:
    if (current := _transaction.get()) is None:
        raise ScopeError("Writes belong inside workspace_scope().")
    return current


@contextmanager
def lock_timeout(seconds: float) -> Iterator[None]:
    """Transactions that begin in this block give up on a lock after so long. Others, such as jobs', wait."""
    token = _lock_seconds.set(seconds)
    try:
        yield
    finally:
        _lock_seconds.reset(token)


def workspace_scope(workspace_id: UUID) -> AbstractContextManager[None]:
    """Run a block in one transaction that can see and change one workspace. Inside another, it is a savepoint."""
    return _enter(_Scope(workspace=workspace_id))


def ensure_scope(workspace_id: UUID) -> AbstractContextManager[None]:
    """Like `workspace_scope`, for a block that needs no savepoint of its own if the scope is open already."""
    is_open = _scope.get().workspace == workspace_id and connection.in_atomic_block and _transaction.get()
    return nullcontext() if is_open else workspace_scope(workspace_id)


def person_scope(user_id: UUID) -> AbstractContextManager[None]:
    """Run a block that can read one person's memberships in every workspace, and no other tenant data."""
    return _enter(_Scope(person=user_id))


@contextmanager
def _enter(scope: _Scope) -> Iterator[None]:
    outer = _scope.get()
    nested = connection.in_atomic_block
    moved = scope != outer or not nested
    joined = None if moved else _transaction.get()
    current = joined or Transaction()
    token, transaction_token = _scope.set(scope), _transaction.set(current)
    try:
        with current.savepoint() as forget, transaction.atomic():
            if moved:
                _tell_postgres(scope)
            yield
            if transaction.get_rollback():
                forget()
            elif not joined:
                current.finish()
    except OperationalError as error:
        if isinstance(error.__cause__, LockNotAvailable | DeadlockDetected):
            raise Busy from error
        raise
    finally:
        _transaction.reset(transaction_token)
        _scope.reset(token)
    # A rollback undoes the setting by itself, but releasing a savepoint keeps it.
    if moved and nested:
        _tell_postgres(outer)
    for step in () if joined else current.afterwards:
        step()


def _tell_postgres(scope: _Scope) -> None:
    with connection.cursor() as cursor:
        patience = f"{_lock_seconds.get() * 1000:.0f}ms"
        cursor.execute(_SETTINGS, [str(scope.workspace or ""), str(scope.person or ""), patience])
