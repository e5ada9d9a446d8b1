"""Asking by title while the server is away, and telling it afterwards, so that a retraction still finds its reader."""

import json
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seconded_client.hooks import spool, storage
from seconded_client.hooks.api_client import ApiClient
from seconded_client.moves import moves_in
from seconded_client.settings import Login

MAX_DAYS = 365


def is_excluded(entry: dict[str, Any], context: dict[str, str]) -> bool:
    """Only when that is certain. The server folds more than case, so it might find an unusual name among the others."""
    if moves_in(context):
        return False  # Only the server knows where those names lead.
    here = {key.casefold(): value.strip().casefold() for key, value in context.items()}
    return any(
        (value in rule["values"]) == rule["when_among"] and (rule["when_among"] or re.fullmatch(r"[!-~]+", value))
        for rule in entry["exclusions"]
        if (value := here.get(rule["key"]))
    )


def question_about(entries: Sequence[dict[str, Any]]) -> str:
    lines = []
    for entry in entries:
        lines.append(_string(entry["title"]))
        lines += [f"Applies when: {_string(line)}" for line in entry["applies_when"]]
        lines += [f"Not when: {_string(line)}" for line in entry["not_when"]]
    return "\n".join([*lines, "The server gave no answer, so only the title can be shown."])


def note_warning(agent: str, login: Login, session: str, entries: Sequence[dict[str, Any]]) -> None:
    versions = [entry["version_id"] for entry in entries]
    name = f"{spool.destination_of(login)}-{storage.digest(session, *versions)}.json"
    storage.write(_folder(agent) / name, {"session": session, "versions": versions})


def send_warnings(agent: str, server: ApiClient) -> None:
    for name, status in storage.files(_folder(agent)):
        path, is_ours = _folder(agent) / name, name.startswith(spool.destination_of(server.login))
        if is_ours and (warning := storage.read(path)):
            server.post("/triggers/warnings", warning)
        if is_ours or status.st_mtime < time.time() - MAX_DAYS * storage.DAY:
            path.unlink(missing_ok=True)


def _folder(agent: str) -> Path:
    return storage.folder_of(agent) / "warnings"


def _string(text: str) -> str:
    """On one line, and unable to close the frame around it."""
    return json.dumps(re.sub(r"(?i)[<＜﹤](?=[\W_]{0,20}seconded)", "&lt;", text), ensure_ascii=False)
