"""Seconded's entries in an agent's config: what they say, and how to tell them from everyone else's."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from seconded_client import settings
from seconded_client.agent_config import environment
from seconded_client.agent_config.agents import Agent
from seconded_client.agent_config.documents import Document, Route, dig
from seconded_client.errors import SecondedError
from seconded_client.hooks.agents import NOTES_FLAG
from seconded_client.hooks.tool_calls.actions import NO_RECORD_FLAG

NAME = "seconded"


class Hook(NamedTuple):
    route: Route
    command: str
    # None where the user wrote the command in a way of their own. It counts as installed, and is left alone.
    program: str | None

    @property
    def reads_notes(self) -> bool:
        return NOTES_FLAG in self.command.split()


def this_program() -> str:
    """Links are not followed: an installer's link stays where it is when an upgrade moves what it points to."""
    candidates = [Path(sys.argv[0]), Path(sysconfig.get_path("scripts"), NAME), Path(NAME)]
    found = next(filter(None, (shutil.which(path) for path in candidates if path.stem == NAME)), None)
    if found is None:
        raise SecondedError("The `seconded` program cannot be found. Install it, for example with pipx.")
    program = Path(os.path.normpath(Path(found).absolute())).as_posix()
    if "$" in program or not program.isprintable():
        raise SecondedError(f"Agents would misread the path {program}. Install `seconded` where it has a plainer one.")
    return program


def server_entry(agent: Agent, program: str) -> dict[str, Any]:
    entry = {"command": program, "args": _server_arguments(agent), **agent.server_fields}
    # Some agents start a server with next to no environment, and it has to find its key.
    if (config_home := settings.config_folder().parent) != Path.home() / ".config":
        entry["env"] = {"XDG_CONFIG_HOME": str(config_home)}
    for (*tables, name), value in environment.additions(agent, entry):
        (entry.setdefault(tables[0], {}) if tables else entry)[name] = value
    return entry


def calls_our_server(agent: Agent, entry: Any) -> bool:
    """True too of an entry that the user wrote with a bare `seconded`. It counts as installed, and is left alone."""
    command, arguments = dig(entry, "command"), dig(entry, "args")
    is_us = isinstance(command, str) and Path(command).stem == NAME
    return is_us and isinstance(arguments, list) and arguments[:3] == _server_arguments(agent)


def is_our_server(agent: Agent, entry: Any) -> bool:
    return calls_our_server(agent, entry) and _is_our_program(entry["command"])


def hook_command(agent: Agent, program: str, *, notes: bool, records: bool) -> str:
    return shlex.join([program, "hook", agent.name, *[NOTES_FLAG] * notes, *[NO_RECORD_FLAG] * (not records)])


def updated(hook: Hook, agent: Agent, program: str, *, notes: bool) -> str:
    flags = "".join(hook.command.partition(" --context ")[1:])
    command = hook_command(agent, program, notes=notes, records=NO_RECORD_FLAG not in hook.command.split())
    return command + re.sub(rf" (?:{NOTES_FLAG}|{NO_RECORD_FLAG})(?!\S)", "", flags)


def hook_entry(agent: Agent, program: str, event: str, *, notes: bool) -> dict[str, Any]:
    command = hook_command(agent, program, notes=notes, records=event not in agent.unrecorded)
    hook = {"command": command, "timeout": agent.events[event]}
    matcher = {"matcher": agent.matchers[event]} if event in agent.matchers else {}
    return hook if agent.has_flat_hooks else {**matcher, "hooks": [{"type": "command", **hook}]}


def hooks_in(document: Document, agent: Agent, event: str) -> list[Hook]:
    calls_us = re.compile(rf"\bseconded(?:_client|\.exe)?['\"]?\s+hook\s+{agent.name}\b")
    return [
        Hook(route, command, _program_of(command, agent))
        for route, hook in _all_hooks(document, agent, event)
        if isinstance(command := dig(hook, "command"), str) and calls_us.search(command)
    ]


def _all_hooks(document: Document, agent: Agent, event: str) -> Iterator[tuple[Route, Any]]:
    items = document.get(("hooks", event))
    for index, item in enumerate(items if isinstance(items, list) else []):
        if agent.has_flat_hooks:
            yield ("hooks", event, index), item
        elif isinstance(group := dig(item, "hooks"), list):
            yield from ((("hooks", event, index, "hooks", inner), hook) for inner, hook in enumerate(group))


def _program_of(command: str, agent: Agent) -> str | None:
    try:
        program, *arguments = (word for word in shlex.split(command) if word not in (NOTES_FLAG, NO_RECORD_FLAG))
    except ValueError:
        return None
    # With nothing added but context, it is still the hook that `connect` wrote.
    is_plain = arguments[:2] == ["hook", agent.name] and set(arguments[2::2]) <= {"--context"}
    return program if is_plain and _is_our_program(program) else None


def _is_our_program(program: object) -> bool:
    return isinstance(program, str) and Path(program).is_absolute() and Path(program).stem == NAME


def _server_arguments(agent: Agent) -> list[str]:
    return ["mcp", "--agent", agent.name]
