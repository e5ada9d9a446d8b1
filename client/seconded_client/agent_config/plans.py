"""Works out every change to an agent's files before any is made."""

import json
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from seconded_client.agent_config import entries, environment, records
from seconded_client.agent_config.agents import Agent
from seconded_client.agent_config.documents import ConfigError, Route, dig, dotted
from seconded_client.agent_config.files import ConfigFile, remove_empty_folders
from seconded_client.agent_config.records import WrittenEntries
from seconded_client.file_writes import write_whole
from seconded_client.hooks.tool_calls.actions import AFTER


class Change(NamedTuple):
    file: str
    action: str
    entry: str
    value: Any = None  # Only ever what we wrote.


class Installed(NamedTuple):
    servers: list[dict[str, Any]]
    programs: list[str]
    missing: list[str]
    redacts_for_hooks: bool
    reads_notes: bool


class Plan:
    """Over the files that the environment names today or, `as_recorded`, all that `connect` has written."""

    def __init__(self, agent: Agent, *, as_recorded: bool) -> None:
        self.agent = agent
        self.changes: list[Change] = []
        self._record = records.load(agent.name)
        paths = list(self._record) if as_recorded and self._record else self._mark(*agent.files())
        self.files = [ConfigFile(path, self._record[path]) for path in paths]

    def add(self, program: str, *, notes: bool) -> None:
        for file in self.files:
            if file.traces.has_server:
                self._add_server(file, program)
            if file.traces.has_hooks:
                self._add_hooks(file, program, notes=notes and self.agent.has_notes)

    def remove(self) -> None:
        for file in self.files:
            if file.traces.has_hooks:
                self._remove_hooks(file)
            if file.traces.has_server and entries.is_our_server(self.agent, file.document.get(self.server_route)):
                self._remove(file, self.server_route)

    def check(self) -> None:
        for file in self.files:
            if file.is_changed:
                file.prepare()

    def write(self) -> None:
        """All the files, or none."""
        with ExitStack() as undo:
            undo.callback(self._tidy)
            for file in self.files:
                if file.is_changed:
                    file.save()
                    undo.callback(file.restore)
            undo.pop_all()

    def remember(self, *, notes: bool) -> None:
        write_whole(records.record_file(self.agent.name), records.serialised(self._record, notes=notes))

    def forget(self) -> None:
        self._tidy()
        with suppress(OSError):
            records.record_file(self.agent.name).unlink()

    @property
    def server_route(self) -> Route:
        return (*self.agent.servers, entries.NAME)

    def installed(self) -> Installed:
        servers, programs, missing, reads_notes = [], [], [], False
        for file in self.files:
            absent = []
            if file.traces.has_server:
                if entries.calls_our_server(self.agent, server := file.document.get(self.server_route)):
                    servers.append(server)
                    programs.append(server["command"])
                else:
                    absent.append(dotted(self.server_route))
            for event in self.agent.events if file.traces.has_hooks else ():
                hooks = entries.hooks_in(file.document, self.agent, event)
                programs += [hook.program for hook in hooks if hook.program]
                reads_notes |= any(hook.reads_notes for hook in hooks)
                absent += [] if hooks else [f"hooks.{event}"]
            missing += [f"{', '.join(absent)} in {file.path}"] if absent else []
        return Installed(servers, list(dict.fromkeys(programs)), missing, self._redacts_for_hooks(), reads_notes)

    def leftovers(self) -> list[str]:
        """After `remove`. With the agent's key gone, these would carry on with the person's own."""
        return [
            f"{file.path} still calls Seconded in a way that `connect` did not write. Remove that by hand, or it will "
            "go on with your own login."
            for file in self.files
            if (file.traces.has_server and entries.calls_our_server(self.agent, file.document.get(self.server_route)))
            or (
                file.traces.has_hooks and any(entries.hooks_in(file.document, self.agent, e) for e in self.agent.events)
            )
        ]

    def unreadable(self) -> list[str]:
        """Files that we can merge into, and that the agent itself will not read."""
        found = []
        for file in (file for file in self.files if file.path.suffix == ".json"):
            if file.bom and not self.agent.reads_bom:
                found.append(f"{self.agent.title} cannot read {file.path}: save it as UTF-8 with no byte-order mark.")
            if not self.agent.reads_comments and not _is_plain(file.document.text):
                found.append(f"{self.agent.title} ignores all of {file.path} until it is plain JSON, with no comments.")
        return found

    def obstacles(self) -> list[str]:
        """What the user has set that keeps our entries from working. It is theirs to change."""
        found = []
        for file in self.files:
            for switch, off in self.agent.hook_switches.items():
                if dig(file.document.get(switch[:1]), *switch[1:]) is off:
                    found.append(f"{dotted(switch)} in {file.path} turns all hooks off.")
            server = file.document.get(self.server_route) if file.traces.has_server else None
            if dig(server, "enabled") is False or dig(server, "disabled") is True:
                found.append(f"The server `{entries.NAME}` is turned off in {file.path}.")
        return found

    def _redacts_for_hooks(self) -> bool:
        switch = self.agent.redaction_switch
        return bool(switch) and any(dig(file.document.get(switch[:1]), *switch[1:]) is True for file in self.files)

    def _mark(self, mcp: Path, hooks: Path | None) -> list[Path]:
        self._record.setdefault(mcp, WrittenEntries()).has_server = True
        if hooks:
            self._record.setdefault(hooks, WrittenEntries()).has_hooks = True
        return list(dict.fromkeys(filter(None, [mcp, hooks])))

    def _add_server(self, file: ConfigFile, program: str) -> None:
        route, wanted = self.server_route, entries.server_entry(self.agent, program)
        if (present := file.document.get(route)) is None:
            self._put(file, route, wanted)
        elif entries.is_our_server(self.agent, present):
            # Whatever else the user has added to our entry stays.
            if present["command"] != program:
                self._put(file, (*route, "command"), program, "updated")
            if (folder := dig(wanted, "env", "XDG_CONFIG_HOME")) not in (None, dig(present, "env", "XDG_CONFIG_HOME")):
                self._put(file, (*route, "env", "XDG_CONFIG_HOME"), folder, "updated")
            for place, value in environment.additions(self.agent, present):
                self._put(file, (*route, *place), value, "updated")
        elif not entries.calls_our_server(self.agent, present):
            problem = f"{dotted(route)} is there already, and `connect` did not write it. Rename it or remove it"
            raise ConfigError(file.path, problem)

    def _add_hooks(self, file: ConfigFile, program: str, *, notes: bool) -> None:
        if self.agent.has_flat_hooks and file.document.get(("version",)) is None:
            file.traces.has_our_version = True
            self._put(file, ("version",), 1)
        for event in self.agent.events:
            present = entries.hooks_in(file.document, self.agent, event)
            if not present:
                others = file.document.get(("hooks", event))
                end = len(others) if isinstance(others, list) else 0
                self._put(file, ("hooks", event, end), entries.hook_entry(self.agent, program, event, notes=notes))
            for hook in present:
                if hook.program and (hook.program, hook.reads_notes) != (program, notes):
                    command = entries.updated(hook, self.agent, program, notes=notes)
                    self._put(file, (*hook.route, "command"), command, "updated")
                # A hook that the user added after tools is there to record them all.
                if hook.program and event in self.agent.matchers and event not in AFTER:
                    group = file.document.get(hook.route[:3])
                    if "matcher" not in group and len(group["hooks"]) == 1:
                        self._put(file, (*hook.route[:3], "matcher"), self.agent.matchers[event], "updated")

    def _remove_hooks(self, file: ConfigFile) -> None:
        for event in self.agent.events:
            for hook in reversed(entries.hooks_in(file.document, self.agent, event)):
                if hook.program:
                    is_alone = self.agent.has_flat_hooks or len(file.document.get(hook.route[:-1])) == 1
                    self._remove(file, hook.route[:3] if is_alone else hook.route)
        # Hooks that were added since then need the version too.
        is_needed = file.document.get(("hooks",)) and "hooks" in file.traces.vacancies
        if file.traces.has_our_version and not is_needed and file.document.get(("version",)) == 1:
            self._remove(file, ("version",))

    def _put(self, file: ConfigFile, route: Route, value: Any, action: str = "added") -> None:
        file.document.put(route, value)
        self.changes.append(Change(str(file.path), action, _named(route), value))

    def _remove(self, file: ConfigFile, route: Route) -> None:
        file.document.remove(route)
        self.changes.append(Change(str(file.path), "removed", _named(route)))

    def _tidy(self) -> None:
        remove_empty_folders([path for file in self.files for path in file.traces.made])


def _named(route: Route) -> str:
    return dotted(route[:2] if route[0] == "hooks" else route)


def _is_plain(text: str) -> bool:
    try:
        json.loads(text or "{}")
    except ValueError:
        return False
    return True
