"""Creates that a client can safely send again."""

from collections.abc import Callable
from typing import NamedTuple
from uuid import UUID

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from governance import locks
from governance.actors import Actor
from governance.errors import Conflict
from governance.models import Reply
from governance.tenancy import workspace_scope


class Made(NamedTuple):
    ids: list[UUID]
    status: int


def once(*, actor: Actor, key: str, request: str, create: Callable[[], Made]) -> Made:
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
    return Made(reply.made, reply.status)


def _digest(text: str) -> str:
    # Keyed, because the request is hashed as it came, secrets and all.
    return salted_hmac(__name__, text.encode(errors="surrogatepass"), algorithm="sha256").hexdigest()
