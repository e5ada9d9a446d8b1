"""Matching a tool call against the list of triggers on this machine."""

import json
import os
import time

from seconded_client.hooks.state_folder import trigger_folder
from seconded_client.hooks.tool_calls.actions import AFTER, BEFORE, Action, is_recorded
from seconded_client.hooks.tool_calls.cues import command_text, output_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Listed = dict[str, Any]

# In characters. A longer command is parsed only under the hook's deadline.
_PARSED_AT_ONCE = 2_000


def is_idle(arguments: list[str], payload: "dict[str, Any]") -> bool:
    """Whether this is a tool call for which the hook has nothing to do.

    Finding out which server and key are in use would take too long, so it tries the lists of them all.
    """
    agent = arguments[0] if arguments else ""
    if agent not in ("claude", "codex", "cursor", "gemini") or payload.get("hook_event_name") not in BEFORE + AFTER:
        return False
    if is_recorded(agent, payload, arguments):
        return False
    action, folder = Action(agent, payload), trigger_folder(agent)
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        cued = _cued(_read_list(f"{folder}/{name}"), action) if name.endswith(".json") else []
        if cued and (len(action.command) > _PARSED_AT_ONCE or _confirmed(cued, action)):
            return False
    return True


def _read_list(path: str) -> "dict[str, Any]":
    """Empty if the file is missing or damaged."""
    try:
        with open(path, "rb") as file:
            document = json.loads(file.read())
    except (OSError, ValueError):
        return {}
    return document if isinstance(document, dict) else {}


def matches(listing: "dict[str, Any]", action: Action) -> "list[tuple[Listed, str]]":
    """Each entry that has not expired, with a trigger of its that matches."""
    return _confirmed(_cued(listing, action), action)


def _cued(listing: "dict[str, Any]", action: Action) -> "list[tuple[Listed, str]]":
    texts = {
        "command": action.command and command_text(action.command),
        "path": "\n".join(action.paths),
        "error": action.output and output_text(action.output),
    }
    return [
        (entry, line)
        for kind, text in texts.items()
        if text
        for number, line, cues in listing.get("cues", {}).get(kind, ())
        if all(map(text.__contains__, cues)) and (entry := listing["entries"][number])["until"] > time.time()
    ]


def _confirmed(cued: "list[tuple[Listed, str]]", action: Action) -> "list[tuple[Listed, str]]":
    if not cued:
        return []
    from seconded_client.triggers import trigger_from  # noqa: PLC0415

    commands = []
    if any(line.startswith("command:") for _entry, line in cued):
        from seconded_client.shell import commands_in  # noqa: PLC0415

        commands = commands_in(action.command)

    def is_met(line: str) -> bool:
        if (trigger := trigger_from(line)) is None:
            return False
        if trigger.kind == "error":  # Its cue is all of it. A command that searched for it did not fail with it.
            return action.has_failed or not trigger.matches_error(action.line)
        return trigger.matches_command(commands) or any(map(trigger.matches_path, action.paths))

    return [(entry, line) for entry, line in cued if is_met(line)]
