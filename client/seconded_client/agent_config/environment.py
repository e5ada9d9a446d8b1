"""Gives the MCP server the variables that the hooks have. An entry names them, and never holds their values."""

import os
from collections.abc import Iterator
from typing import Any

from seconded_client.agent_config.agents import Agent, Forwarding
from seconded_client.agent_config.documents import dig

_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
SHARED = (
    *("SECONDED_URL", "SECONDED_KEY", "SECONDED_CONTEXT", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *_PROXIES,
    *map(str.lower, _PROXIES),
)


def additions(agent: Agent, entry: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """What to set in a server's entry, and where."""
    missing = not_forwarded(agent, entry)
    if missing and agent.forwarding is Forwarding.BY_NAME:
        yield ("env_vars",), [*_listed(entry), *missing]
    elif agent.forwarding is Forwarding.BY_REFERENCE:
        # With no default, the reference to a variable that is not set would be passed on as it is written.
        yield from ((("env", name), f"${{{name}:-}}") for name in missing)


def not_forwarded(agent: Agent, entry: Any) -> list[str]:
    if agent.forwarding is Forwarding.BY_NAME:
        named = [dig(each, "name") or each for each in _listed(entry)]
        return [name for name in SHARED if name not in named and dig(entry, "env", name) is None]
    if agent.forwarding is Forwarding.BY_REFERENCE:
        return [name for name in SHARED if not dig(entry, "env", name) or name in written_out(agent, entry)]
    return []


def written_out(agent: Agent, entry: Any) -> list[str]:
    """When `gemini mcp add` saves the file, it puts each variable's value in the place of the reference to it."""
    names = SHARED if agent.forwarding is Forwarding.BY_REFERENCE else ()
    return [name for name in names if (value := os.environ.get(name)) and dig(entry, "env", name) == value]


def overridden(entry: Any) -> list[str]:
    """Those to which the user has given a value for the server alone, and another than they have here."""
    return [
        name
        for name in SHARED
        if isinstance(value := dig(entry, "env", name), str)
        and not value.startswith("$")
        and value not in ("", os.environ.get(name))
    ]


def secret_looking() -> list[str]:
    """Those set here that Gemini CLI would redact: by their names, or for a login in an address."""
    values = {name: os.environ.get(name, "") for name in SHARED}
    return [name for name, value in values.items() if value and ("KEY" in name or "CERT" in name or "@" in value)]


def drop_empty() -> None:
    """A variable that is not set can arrive empty, and an empty `https_proxy` would cancel `HTTPS_PROXY`."""
    for name in SHARED:
        if os.environ.get(name) == "":
            del os.environ[name]


def _listed(entry: Any) -> list[Any]:
    return listed if isinstance(listed := dig(entry, "env_vars"), list) else []
