"""Keeps the list of triggers up to date: one private file for each server and key."""

import time
from datetime import datetime
from pathlib import Path
from typing import Any

from seconded_client.hooks import spool, storage
from seconded_client.hooks.api_client import ApiClient
from seconded_client.hooks.state_folder import trigger_folder
from seconded_client.hooks.tool_calls.cues import cues_of
from seconded_client.settings import Login
from seconded_client.triggers import KINDS, trigger_from

MAX_BYTES = 50_000_000
MAX_DAYS = 30


def path_of(agent: str, login: Login) -> Path:
    return Path(trigger_folder(agent), f"{spool.destination_of(login)}.json").expanduser()


def refresh(agent: str, server: ApiClient, stamp: str | None) -> None:
    """`stamp` is a pack's. While it stays the same, nothing is fetched."""
    path = path_of(agent, server.login)
    if stamp and stamp != storage.read(path).get("stamp"):
        storage.write(path, _indexed(server.post("/triggers/list", {}, most=MAX_BYTES)))


def forget(agent: str, login: Login) -> None:
    path_of(agent, login).unlink(missing_ok=True)


def prune(agent: str, login: Login) -> None:
    """Removes those of keys that no session has started with for a long time."""
    ours = path_of(agent, login)
    for name, status in storage.files(ours.parent):
        if name == ours.name:
            ours.touch(mode=0o600)
        elif status.st_mtime < time.time() - MAX_DAYS * storage.DAY:
            ours.with_name(name).unlink(missing_ok=True)


def _indexed(answer: dict[str, Any]) -> dict[str, Any]:
    """With only what a hook will need, since every tool call reads it."""
    entries: list[dict[str, Any]] = []
    cues: dict[str, list[Any]] = {kind: [] for kind in KINDS}
    for number, entry in enumerate(answer["entries"]):
        offline = ("title", "applies_when", "not_when", "exclusions") if entry["ask_first"] else ()
        kept = {name: entry[name] for name in ("id", "version_id", "ask_first", *offline)}
        entries.append(kept | {"until": datetime.fromisoformat(entry["expires_at"]).timestamp()})
        for trigger in filter(None, map(trigger_from, entry["triggers"])):
            cues[trigger.kind].append([number, str(trigger), cues_of(*trigger)])
    return {"stamp": answer["stamp"], "entries": entries, "cues": cues}
