"""What each agent sends to a hook, and what it takes back."""

import json
import os
import re
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from seconded_client.hooks import gemini
from seconded_client.hooks.errors import HookError
from seconded_client.hooks.storage import digest
from seconded_client.hooks.tool_calls.actions import AFTER, BEFORE, LISTEN_BEFORE

SECONDS = 1.5
NOTES_FLAG = "--notes"


class Moment(Enum):
    START = auto()
    PROMPT = auto()
    BEFORE_TOOL = auto()
    TOOL = auto()
    REPLY = auto()
    STOP = auto()
    COMPACT = auto()
    END = auto()


class Agent(NamedTuple):
    moments: dict[str, Moment]
    listens_at: tuple[Moment, ...]  # When it takes context.
    seconds_at_end: float = SECONDS
    silence: str = ""  # What it wants printed when there is nothing to say.


_CLAUDE = {
    "SessionStart": Moment.START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.TOOL,
    "PostToolUseFailure": Moment.TOOL,
    "Stop": Moment.STOP,
    "PreCompact": Moment.COMPACT,
    "SessionEnd": Moment.END,
}
_CURSOR = {
    "sessionStart": Moment.START,
    "beforeSubmitPrompt": Moment.PROMPT,
    "beforeShellExecution": Moment.BEFORE_TOOL,
    "postToolUse": Moment.TOOL,
    "postToolUseFailure": Moment.TOOL,
    "afterAgentResponse": Moment.REPLY,
    "stop": Moment.STOP,
    "preCompact": Moment.COMPACT,
    "sessionEnd": Moment.END,
}
_GEMINI = {
    "SessionStart": Moment.START,
    "BeforeAgent": Moment.PROMPT,
    "BeforeTool": Moment.BEFORE_TOOL,
    "AfterTool": Moment.TOOL,
    "AfterAgent": Moment.STOP,
    "PreCompress": Moment.COMPACT,
    "SessionEnd": Moment.END,
}
AGENTS = {
    # By default Claude Code allows 1.5 seconds at the end of a session, and Codex one.
    "claude": Agent(_CLAUDE, (Moment.START, Moment.PROMPT), seconds_at_end=1.1),
    "codex": Agent(_CLAUDE, (Moment.START, Moment.PROMPT), seconds_at_end=0.7),
    "cursor": Agent(_CURSOR, (Moment.START, Moment.TOOL), silence="{}"),
    "gemini": Agent(_GEMINI, (Moment.START, Moment.PROMPT), silence="{}"),
}


class Call(NamedTuple):
    """One run of a hook."""

    agent: str
    moment: Moment
    session: str
    payload: dict[str, Any]

    def text(self, *names: str) -> str:
        """The first of these fields that holds text."""
        return _first_text(*map(self.payload.get, names))

    @property
    def folder(self) -> Path | None:
        roots = self.payload.get("workspace_roots")
        folder = _first_text(self.payload.get("cwd"), *(roots if isinstance(roots, list) else ()))
        return Path(folder) if folder else None

    @property
    def seconds(self) -> float:
        return AGENTS[self.agent].seconds_at_end if self.moment is Moment.END else SECONDS

    @property
    def is_tool_failure(self) -> bool:
        return self.text("hook_event_name") in ("postToolUseFailure", "PostToolUseFailure")

    @property
    def listens(self) -> bool:
        return self.moment in AGENTS[self.agent].listens_at and not self.is_tool_failure

    @property
    def listens_to_triggers(self) -> bool:
        if self.moment is Moment.BEFORE_TOOL:
            return self.agent in LISTEN_BEFORE
        return self.listens or self.agent != "cursor"

    @property
    def is_about_a_tool(self) -> bool:
        return self.moment in (Moment.BEFORE_TOOL, Moment.TOOL)

    @property
    def is_awaited(self) -> bool:
        return (self.agent, self.moment) != ("cursor", Moment.START)

    @property
    def silence(self) -> str:
        # Before a command, Cursor takes any JSON for a decision. With none, it goes by its own rules.
        gates = {Moment.PROMPT: '{"continue": true}', Moment.BEFORE_TOOL: ""} if self.agent == "cursor" else {}
        return gates.get(self.moment, AGENTS[self.agent].silence)

    def fits(self, context: str) -> bool:
        """Past its cap an agent cuts the text, which could part a lesson from its conditions."""
        # Codex caps at 2,500 tokens of about four bytes; Claude Code at 10,000 UTF-16 units. The rest name no cap.
        size = len(context.encode()) if self.agent == "codex" else len(context.encode("utf-16")) // 2 - 1
        return size <= 10_000

    def output(self, context: str) -> str:
        if self.agent == "cursor":
            return json.dumps({"additional_context": context})
        if self.agent == "gemini":
            context = gemini.with_wide_signs(context)
        event = self.payload["hook_event_name"]
        return json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}})


def call_from(agent: str, payload: dict[str, Any]) -> Call | None:
    """None if there is nothing for this agent's hook to do."""
    # Cursor also runs the hooks that were installed for Claude Code.
    if agent != "cursor" and ("cursor_version" in payload or "conversation_id" in payload):
        return None
    # A subagent shares the session's id, but neither its context window nor its user. Its tools do meet triggers.
    if payload.get("agent_id") and payload.get("hook_event_name") not in BEFORE + AFTER:
        return None
    if not (event := _first_text(payload.get("hook_event_name"))):
        raise HookError("input", "The hook's input has no hook_event_name.")
    if not (moment := AGENTS[agent].moments.get(event)):
        return None
    # Gemini CLI sends this before every request, and seldom goes on to compress.
    if event == "PreCompress" and payload.get("trigger") == "auto":
        return None
    # There Codex prompts an agent of its own, to tidy its notes.
    if agent == "codex" and Path(_first_text(payload.get("cwd"))) in codex_memories():
        return None
    if not (session := _first_text(payload.get("conversation_id"), payload.get("session_id"))):
        raise HookError("input", "The hook's input names no session.")
    return Call(agent, moment, session if re.fullmatch(r"[!-~]{1,200}", session) else digest(session), payload)


def codex_memories() -> tuple[Path, Path]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    return home / "memories", home / "memories_v2"


def _first_text(*values: object) -> str:
    return next((value for value in values if isinstance(value, str) and value), "")
