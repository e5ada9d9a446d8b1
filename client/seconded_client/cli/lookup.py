"""From what people type (the start of an id, an email address, a name) to the ids that the API takes."""

import re
from collections.abc import Iterable, Sequence

from seconded_client.cli.failures import Failure
from seconded_client.client import Client
from seconded_client.types import Json

PAGE = 500

_WHOLE_ID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NOUNS = {
    "/memories": "memory",
    "/sessions": "session",
    "/promotions": "promotion",
    "/knowledge": "entry",
    "/help": "help article",
    "/conflicts": "conflict",
    "/outcomes": "outcome",
    "/receipts": "receipt",
    "/ask": "question",
    "/keys": "key",
    "/jobs": "job",
    "/sweeps": "sweep",
    "/changes": "change",
    "/pairs": "pair",
    "/snapshots": "snapshot",
    "/notices": "notice",
    "/webhooks": "webhook",
}
# What a plain list leaves out: the built-in help, and for an agent, whatever is not active.
_FURTHER: dict[str, list[tuple[str, str | None]]] = {
    "/memories": [("/memories", status) for status in ("expired", "flagged", "archived", "merged")],
    "/knowledge": [
        ("/help", None),
        *(("/knowledge", status) for status in ("trial", "expired", "disabled", "retracted")),
    ],
}


def complete(prefix: str, ids: Iterable[str], noun: str) -> str:
    matches = {each for each in ids if prefix and each.startswith(prefix.lower())}
    if not matches:
        raise Failure(f"No {noun} that this key can see has an id that starts with “{prefix}”.")
    if len(matches) > 1:
        raise Failure(f"More than one {noun} has an id that starts with “{prefix}”. Give more of it.")
    return matches.pop()


def is_whole(identifier: str) -> bool:
    return bool(_WHOLE_ID.fullmatch(identifier))


def ids_of(client: Client, route: str, prefixes: Sequence[str]) -> list[str]:
    """Each list is read once at most, and none for whole ids."""
    partial = [prefix for prefix in prefixes if not is_whole(prefix)]
    known = _rows_by_id(client, route, partial)
    return [complete(prefix, known, _NOUNS[route]) if prefix in partial else prefix.lower() for prefix in prefixes]


def id_of(client: Client, route: str, prefix: str) -> str:
    return ids_of(client, route, [prefix])[0]


def path_of(client: Client, route: str, prefix: str) -> str:
    return f"{route}/{id_of(client, route, prefix)}"


def row_of(client: Client, route: str, prefix: str) -> Json:
    """What its list says of it. Unlike fetching an entry or a receipt, this does not count as reading a text."""
    rows = _rows_by_id(client, route, [prefix])
    return rows[complete(prefix, rows, _NOUNS[route])]


def member_ids(client: Client, emails: Sequence[str]) -> list[str]:
    members = {row["email"]: row["id"] for row in client.each("/members", limit=PAGE)} if emails else {}
    if unknown := [email for email in emails if email.lower() not in members]:
        raise Failure(f"No member that this key can see has the address {unknown[0]}.")
    return [members[email.lower()] for email in emails]


def member_id(client: Client, email: str) -> str:
    return member_ids(client, [email])[0]


def team_names(client: Client) -> dict[str, str]:
    return {row["id"]: row["name"] for row in client.each("/teams", limit=PAGE)}


def team_id(client: Client, name: str) -> str:
    teams = {called: each for each, called in team_names(client).items()}
    if name not in teams:
        raise Failure(f"No team that this key can see is called “{name}”.")
    return teams[name]


def _rows_by_id(client: Client, route: str, prefixes: Sequence[str]) -> dict[str, Json]:
    rows: dict[str, Json] = {}
    for path, status in [(route, None), *_FURTHER.get(route, [])]:
        if all(any(each.startswith(prefix.lower()) for each in rows) for prefix in prefixes):
            break
        # Being sent a text counts as having read it.
        text = "false" if path in ("/knowledge", "/memories") else None
        rows |= {row["id"]: row for row in client.each(path, limit=PAGE, status=status, text=text)}
    return rows
