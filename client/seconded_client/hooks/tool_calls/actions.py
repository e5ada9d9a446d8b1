"""What a tool call does, from each agent's payload: the command that it runs, the files that it edits, its output."""

import json
import os
import re

from seconded_client.hooks.whereabouts import could_move

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NO_RECORD_FLAG = "--no-record"
BEFORE = ("PreToolUse", "BeforeTool", "beforeShellExecution")
AFTER = ("PostToolUse", "PostToolUseFailure", "AfterTool", "postToolUse", "postToolUseFailure")
# These take text for the agent before a tool runs. The others take it only with the result.
LISTEN_BEFORE = ("claude", "codex")

_SHELLS = ("Bash", "Shell", "run_shell_command")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "Delete", "write_file", "replace")
_OUTPUTS = ("tool_response", "tool_output", "error", "error_message")
# In characters, from each end of an output.
_OUTPUT_END = 50_000


class Action:
    """Only the parts that triggers are to be matched against at this moment."""

    def __init__(self, agent: str, payload: "dict[str, Any]") -> None:
        event, tool = _text(payload, "hook_event_name"), _text(payload, "tool_name")
        given = payload if event == "beforeShellExecution" else payload.get("tool_input")
        is_shell = tool in _SHELLS or given is payload
        self.is_ahead = event in BEFORE
        self.has_failed = event.endswith("Failure")
        self.line = _text(given, "command") if is_shell else ""
        is_due = self.is_ahead or agent not in LISTEN_BEFORE
        self.command = self.line if is_due else ""
        self.paths = [_in_project(path, payload) for path in _edited(tool, given)] if is_due else []
        # A pipe can hide a command's failure. What a file holds, on the other hand, is no error.
        output = _output([payload.get(name) for name in _OUTPUTS]) if is_shell or self.has_failed else ""
        self.output = output if len(output) <= 2 * _OUTPUT_END else f"{output[:_OUTPUT_END]}\n{output[-_OUTPUT_END:]}"


def is_recorded(agent: str, payload: "dict[str, Any]", arguments: list[str]) -> bool:
    """Whether a tool call's hook is to put it in the session's events."""
    if payload.get("hook_event_name") in BEFORE or payload.get("agent_id"):
        return False
    if agent == "claude":
        # Its transcript has the call, or will once it is written.
        path = os.path.expanduser(_text(payload, "transcript_path"))
        return os.path.exists(path) and not (os.path.isfile(path) and os.access(path, os.R_OK))
    is_shell = payload.get("tool_name") in _SHELLS
    return NO_RECORD_FLAG not in arguments or (is_shell and could_move(_text(payload.get("tool_input"), "command")))


def _edited(tool: str, given: object) -> list[str]:
    if tool == "apply_patch":
        return re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)", _text(given, "command"))
    path = _text(given, "file_path") or _text(given, "notebook_path") or _text(given, "path")
    return [path] if path and tool in _EDITORS else []


def _in_project(path: str, payload: "dict[str, Any]") -> str:
    """From the top of the agent's repository, or else of its folder. A file outside that keeps its whole path."""
    roots = payload.get("workspace_roots")
    folder = top = os.path.abspath(_text(payload, "cwd") or str(roots[0] if isinstance(roots, list) and roots else ""))
    while top != os.path.dirname(top) and not os.path.exists(f"{top}/.git"):
        top = os.path.dirname(top)
    top = folder if top == os.path.dirname(top) else top
    return os.path.normpath(os.path.join(folder, path)).removeprefix(f"{top}/")


def _output(value: object, depth: int = 0) -> str:
    if isinstance(value, str) and depth == 1 and value.startswith("{"):  # Cursor gives JSON in a string.
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return str(value)
    if isinstance(value, dict | list) and depth < 4:
        return "\n".join(_output(each, depth + 1) for each in (value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def _text(fields: object, name: str) -> str:
    return value if isinstance(fields, dict) and isinstance(value := fields.get(name), str) else ""
