"""Registering HTTP tools. Only an admin's action can add one or set its risk."""

import re
from collections.abc import Sequence
from typing import TypedDict, Unpack
from uuid import UUID

from django.utils.translation import gettext as _

from assistant.models import Method, Risk, Tool
from assistant.tools.builtin import BUILTINS
from assistant.tools.schemas import clean_schema
from assistant.tools.secrets import SHORTEST_SECRET
from assistant.verbs import Verb
from governance import audit
from governance.actors import Actor, team_action
from governance.audit import chain
from governance.encryption import encrypt
from governance.errors import Conflict, Invalid
from governance.inputs.ranges import require_within
from governance.inputs.text import clean_text
from governance.models import Role, Scope, Team
from governance.network import outbound
from governance.snapshots import ledger
from seconded_client.masking import mask

MAX_TOOLS = 20
MAX_DESCRIPTION = 1_000
MAX_SECRET = 2_000
BOUNDS = {"timeout": (1, 60)}

_OUR_HEADERS = re.compile(r"host|accept.*|content-.*|connection|transfer-encoding|user-agent|idempotency-key", re.I)


class Fields(TypedDict, total=False):
    name: str
    description: str
    method: Method
    url: str
    schema: object
    timeout: int
    secret: str
    secret_header: str
    risk: Risk
    role: Role
    teams: Sequence[UUID]
    for_agents: bool


@team_action
def create_tool(*, actor: Actor, **fields: Unpack[Fields]) -> Tool:
    actor.require(Scope.ADMIN)
    if Tool.objects.count() >= MAX_TOOLS:
        raise Invalid(_("A workspace can have %(limit)d tools.") % {"limit": MAX_TOOLS}, code="too_many")
    return _save(actor, Verb.TOOL_CREATED, Tool(), fields)


@team_action
def change_tool(*, actor: Actor, tool: Tool, **fields: Unpack[Fields]) -> Tool:
    """A call that was chosen before the change is not made after it, even if it is confirmed."""
    tool = _managed(actor, tool)
    tool.revision += 1
    return _save(actor, Verb.TOOL_CHANGED, tool, fields)


@team_action
def delete_tool(*, actor: Actor, tool: Tool) -> None:
    tool = _managed(actor, tool)
    audit.record(actor, Verb.TOOL_DELETED, tool)
    ledger.note("tool_deleted", tool=tool.pk)
    tool.delete()


def _managed(actor: Actor, tool: Tool) -> Tool:
    actor.require(Scope.ADMIN)
    return Tool.objects.find(tool.pk)


def _save(actor: Actor, verb: Verb, tool: Tool, fields: Fields) -> Tool:
    url, host, teams = tool.url, tool.host, set(tool.teams)
    vars(tool).update({name: value for name, value in fields.items() if name != "secret"})
    tool.name = _clean_name(tool)
    tool.description = clean_text(tool.description, field="description", limit=MAX_DESCRIPTION, required=True)
    tool.url = outbound.clean_url(tool.url) if tool.url != url or not url else url
    if mask(tool.url) != tool.url:
        raise Invalid(_("That address holds a secret. Give it as the tool's secret instead."), field="url")
    if tool.has_secret and tool.host != host and "secret" not in fields:
        # Or any admin could read it, by pointing the tool at a server of their own.
        raise Invalid(_("The host has changed, so give the secret again."), field="secret")
    tool.schema = clean_schema(tool.schema)
    require_within(BOUNDS, {"timeout": tool.timeout})
    if "secret" in fields:
        tool.encrypted_secret = encrypt(_clean_secret(fields["secret"]))
    tool.secret_header = _clean_header(tool.secret_header)
    tool.teams = sorted(set(tool.teams))
    if Team.objects.filter(pk__in=(added := set(tool.teams) - teams)).count() < len(added):
        raise Invalid(_("There is no such %(thing)s.") % {"thing": Team._meta.verbose_name}, field="teams")
    tool.save()
    terms: dict[str, chain.Detail] = {"risk": Risk(tool.risk), "role": Role(tool.role), "teams": tool.teams}
    terms["for_agents"] = tool.for_agents
    audit.record(actor, verb, tool, new_address=tool.url != url, new_secret=bool(fields.get("secret")), **terms)
    return tool


def _clean_name(tool: Tool) -> str:
    name = re.sub(r"[\s-]+", "_", tool.name.strip().lower())
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", name):
        raise Invalid(_("A tool's name has up to 64 letters, digits and underscores, like open_ticket."), field="name")
    if name in BUILTINS or Tool.objects.filter(name=name).exclude(pk=tool.pk).exists():
        raise Conflict(
            _("There is already a tool called “%(name)s”.") % {"name": name}, field="name", code="name_taken"
        )
    return name


def _clean_secret(secret: str) -> str:
    """A shorter one could not be told from ordinary words when a tool echoes it."""
    secret = secret.strip()
    if secret and not (secret.isascii() and secret.isprintable() and SHORTEST_SECRET <= len(secret) <= MAX_SECRET):
        message = _("A secret is one line of %(least)d to %(most)d ASCII characters.")
        raise Invalid(message % {"least": SHORTEST_SECRET, "most": MAX_SECRET}, field="secret")
    return secret


def _clean_header(header: str) -> str:
    header = header.strip().rstrip(":") or "Authorization"
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", header) or _OUR_HEADERS.fullmatch(header):
        raise Invalid(_("Name a header that can carry a secret, like X-Api-Key."), field="secret_header")
    return header
