"""Requests that can safely be sent again: a client's creates, and the console's forms."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from psycopg.errors import LockNotAvailable

from governance.actors import Actor
from governance.db import locks
from governance.errors import Busy, Conflict
from governance.models import Reply
from governance.tenancy import ensure_scope, workspace_scope

# Stored digests depend on it.
_SALT = "governance.idempotency"


class Created(NamedTuple):
    ids: list[UUID]
    status: int


def once(*, actor: Actor, key: str, request: str, create: Callable[[], Created]) -> Created:
    """Run a create, unless this caller has sent this key before: then say what it made that time."""
    lookup = {"caller": actor.caller_id, "key_digest": _digest(key)}
    with workspace_scope(actor.workspace.pk):
        locks.lock_request(f"{actor.caller_id}/{lookup['key_digest']}")
        reply = Reply.objects.filter(**lookup).first()
        if reply is None:
            made = create()
            Reply.objects.create(**lookup, request_digest=_digest(request), made=made.ids, status=made.status)
            return made
    if reply.request_digest != _digest(request):
        raise Conflict(_("This Idempotency-Key was used for a different request."), code="idempotency_key_reused")
    return Created(reply.made, reply.status)


@contextmanager
def request_lock(digest: str) -> Iterator[None]:
    """Like `locks.lock_request`, for a request that takes several transactions, or is in no workspace.

    The lock is the connection's, so the block must keep that: wait for a turn before it, and never within it.
    """
    number = locks.lock_number(f"request/{digest}")
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("select set_config('lock_timeout', %s, true)", [f"{settings.SECONDED_LOCK_SECONDS}s"])
            cursor.execute("select pg_advisory_lock(%s)", [number])
    except OperationalError as error:
        if isinstance(error.__cause__, LockNotAvailable):
            raise Busy from error
        raise
    try:
        yield
    finally:
        with connection.cursor() as cursor:
            cursor.execute("select pg_advisory_unlock(%s)", [number])


def status_of(actor: Actor, digest: str) -> int | None:
    """How a form was answered, if it has been sent before and was not refused."""
    with ensure_scope(actor.workspace.pk):
        return Reply.objects.filter(caller=actor.caller_id, key_digest=digest).values_list("status", flat=True).first()


def record_reply(actor: Actor, digest: str, status: int) -> None:
    with ensure_scope(actor.workspace.pk):
        Reply.objects.create(caller=actor.caller_id, key_digest=digest, request_digest=digest, made=[], status=status)


def _digest(text: str) -> str:
    # Keyed, because the request is hashed as it came, secrets and all.
    return salted_hmac(_SALT, text.encode(errors="surrogatepass"), algorithm="sha256").hexdigest()
