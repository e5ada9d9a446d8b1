"""Addresses of console pages."""

from functools import lru_cache
from uuid import UUID, uuid4

from django.conf import settings
from django.urls import reverse

from governance.actors import AnyActor
from governance.models import Workspace

_ANY_ID = str(uuid4())


def page_path(actor: AnyActor, name: str, *arguments: object) -> str:
    """The path of a console page in the actor's workspace."""
    if len(arguments) == 1 and isinstance(arguments[0], UUID):
        return _with_any_id(name, actor.workspace.slug).replace(_ANY_ID, str(arguments[0]))
    return reverse(name, args=[actor.workspace.slug, *arguments])


def page_url(actor: AnyActor, name: str, *arguments: object) -> str:
    return f"{settings.SECONDED_PUBLIC_URL}{page_path(actor, name, *arguments)}"


def url_within(workspace: Workspace, path: str) -> str:
    return f"{settings.SECONDED_PUBLIC_URL}/w/{workspace.slug}/{path}"


@lru_cache(maxsize=4096)
def _with_any_id(name: str, slug: str) -> str:
    """Packs and lists link to many rows of one kind, and reversing is slow."""
    return reverse(name, args=[slug, _ANY_ID])
