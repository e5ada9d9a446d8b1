"""The places that a session's commands named, and how they travel to the server inside a context.

`{"@ran.1": "kubectl config use-context prod-eu", "@ran.2.host": "psql -h pg-3", "@printed.postgres": "13.14"}`
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

# In place of a name that cannot be told, such as `$HOST`, or that may be a secret.
UNREADABLE = "?"
SERVERS = ("postgres", "mysql", "mariadb", "redis", "mongodb")
LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")

_MOVE = re.compile(r"@(ran|tried)\.([0-9]{1,3})(\.host)?")
_PRINTED = "@printed."


class Move(NamedTuple):
    by: str  # The words before the name, such as `psql -h`. They are ours, never the command's own text.
    name: str  # Empty if the command went back to its tool's default.
    is_host: bool = False
    is_sure: bool = True  # False if the command failed, or has not ended.
    tool: str = ""  # A move takes the place of the last one of its tool.
    lasts: bool = False
    asks_version_of: str = ""

    def __str__(self) -> str:
        return f"{self.by} {self.name}"


def as_context(moves: Sequence[Move], versions: Mapping[str, str]) -> dict[str, str]:
    """The moves are oldest first, and the versions are those of the last host."""
    return {
        f"@{'ran' if move.is_sure else 'tried'}.{number}{'.host' if move.is_host else ''}": str(move)
        for number, move in enumerate(moves, 1)
    } | {f"{_PRINTED}{server}": version for server, version in versions.items()}


def declared_in(context: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in context.items() if not (_MOVE.fullmatch(key) or key.startswith(_PRINTED))}


def moves_in(context: Mapping[str, str]) -> list[Move]:
    numbered = []
    for key, value in context.items():
        if match := _MOVE.fullmatch(key):
            by, _space, name = value.rpartition(" ")
            numbered.append((int(match[2]), Move(by, name, is_host=bool(match[3]), is_sure=match[1] == "ran")))
    return [move for _number, move in sorted(numbered)]


def versions_in(context: Mapping[str, str]) -> dict[str, str]:
    return {server: context[_PRINTED + server] for server in SERVERS if _PRINTED + server in context}


def last_host(moves: Sequence[Move]) -> Move | None:
    return next((move for move in reversed(moves) if move.is_host), None)
