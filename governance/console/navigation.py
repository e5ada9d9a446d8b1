"""The links in the console's bars, and which of them is the current one."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from governance.actors import Actor
from governance.console.links import page_path

ADMIN_PAGES: list[tuple[StrOrPromise, list[tuple[str, StrOrPromise]]]] = [
    (_("Overview"), [("health", _("Health")), ("audit", _("Audit log"))]),
    (
        _("People"),
        [("members", _("Members")), ("invitations", _("Invitations")), ("teams", _("Teams")), ("all-keys", _("Keys"))],
    ),
    (
        _("Settings"),
        [("policy", _("Policy")), ("tools", _("Tools")), ("webhooks", _("Webhooks")), ("workspace", _("Workspace"))],
    ),
    (_("Upkeep"), [("sweeps", _("Sweeps")), ("snapshots", _("Snapshots")), ("jobs", _("Jobs"))]),
]


class Link(NamedTuple):
    label: StrOrPromise
    path: str
    is_current: bool


def admin_links(actor: Actor, here: str) -> list[tuple[StrOrPromise, list[Link]]]:
    return [(heading, list(_links(actor, pages, here))) for heading, pages in ADMIN_PAGES]


def _links(actor: Actor, pages: Iterable[tuple[str, StrOrPromise]], here: str) -> Iterator[Link]:
    for name, label in pages:
        path = page_path(actor, name)
        yield Link(label, path, is_current=f"{here}/".startswith(f"{path}/"))
