"""What each agent calls things, and where it keeps them."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

# A hook stops itself after two seconds. The rest is for a cold start.
SECONDS = 5


class Files(NamedTuple):
    mcp: Path
    hooks: Path | None = None


class Forwarding(Enum):
    """How to have a variable passed on by an agent that filters its MCP servers' environment."""

    BY_NAME = auto()
    BY_REFERENCE = auto()


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    files: Callable[[], Files]
    servers: tuple[str, ...] = ("mcpServers",)
    server_fields: Mapping[str, Any] = field(default_factory=dict)
    forwarding: Forwarding | None = None
    # Each with its time-out, in the agent's own unit.
    events: Mapping[str, int] = field(default_factory=dict)
    # For the events that are wanted only on some occasions.
    matchers: Mapping[str, str] = field(default_factory=dict)
    # Those whose hook would otherwise record every tool call.
    unrecorded: tuple[str, ...] = ()
    # A flat list has a hook for each item, where the others have a group of hooks.
    has_flat_hooks: bool = False
    # Settings that, with this value, silence every hook.
    hook_switches: Mapping[tuple[str, ...], bool] = field(default_factory=dict)
    # The setting that, when true, keeps variables that look secret from hooks.
    redaction_switch: tuple[str, ...] = ()
    # In its JSON files.
    reads_comments: bool = True
    reads_bom: bool = True
    # Whether it keeps notes in files of its own.
    has_notes: bool = True
    next_steps: tuple[str, ...] = ()


def chosen_path(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable, "").strip() or default).expanduser().absolute()


def _claude() -> Files:
    return Files(
        chosen_path("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json",
        chosen_path("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json",
    )


def _codex() -> Files:
    folder = chosen_path("CODEX_HOME", Path.home() / ".codex")
    return Files(folder / "config.toml", folder / "hooks.json")


def _cursor() -> Files:
    folder = chosen_path("CURSOR_CONFIG_DIR", Path.home() / ".cursor")
    return Files(folder / "mcp.json", folder / "hooks.json")


def _gemini() -> Files:
    settings = chosen_path("GEMINI_CLI_HOME", Path.home()) / ".gemini" / "settings.json"
    return Files(settings, settings)


def openclaw_state() -> Path:
    return chosen_path("OPENCLAW_STATE_DIR", chosen_path("OPENCLAW_HOME", Path.home()) / ".openclaw")


def _openclaw() -> Files:
    return Files(chosen_path("OPENCLAW_CONFIG_PATH", openclaw_state() / "openclaw.json"))


_CLAUDE_EVENTS = dict.fromkeys(
    ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "PreCompact", "SessionEnd"], SECONDS
)
# Cursor takes no context with a prompt, so the pack comes after the turn's first tool call.
_CURSOR_EVENTS = [
    "sessionStart",
    "beforeSubmitPrompt",
    "beforeShellExecution",
    "postToolUse",
    "postToolUseFailure",
    "afterAgentResponse",
    "stop",
    "preCompact",
    "sessionEnd",
]

_ALL = [
    Agent(
        "claude",
        "Claude Code",
        _claude,
        server_fields={"type": "stdio"},
        events=_CLAUDE_EVENTS | {"PostToolUseFailure": SECONDS},
        matchers={"PreToolUse": "Bash|Edit|MultiEdit|Write|NotebookEdit", "PostToolUse": "Bash"},
        hook_switches={("disableAllHooks",): True},
        reads_comments=False,
    ),
    Agent(
        "codex",
        "Codex",
        _codex,
        servers=("mcp_servers",),
        forwarding=Forwarding.BY_NAME,
        events=_CLAUDE_EVENTS | {"SessionEnd": 3},  # The most that it allows.
        matchers={"PreToolUse": "^(Bash|apply_patch)$", "PostToolUse": "^Bash$"},
        unrecorded=("PostToolUse",),
        hook_switches={("features", "hooks"): False, ("features", "codex_hooks"): False},
        reads_comments=False,
        reads_bom=False,
        next_steps=("In Codex, open /hooks and trust Seconded's hooks. It skips new or changed ones until you do.",),
    ),
    Agent(
        "cursor",
        "Cursor",
        _cursor,
        events=dict.fromkeys(_CURSOR_EVENTS, SECONDS),
        has_flat_hooks=True,
        has_notes=False,
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        _gemini,
        forwarding=Forwarding.BY_REFERENCE,
        events=dict.fromkeys(
            ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "PreCompress", "SessionEnd"],
            SECONDS * 1000,
        ),
        matchers={
            "PreCompress": "manual",  # Otherwise it runs before every request.
            **dict.fromkeys(["BeforeTool", "AfterTool"], "^(run_shell_command|write_file|replace)$"),
        },
        unrecorded=("AfterTool",),
        hook_switches={("hooksConfig", "enabled"): False},
        redaction_switch=("security", "environmentVariableRedaction", "enabled"),
        reads_bom=False,
        next_steps=("Trust the folder that you work in. Gemini CLI starts no MCP server in any other.",),
    ),
    Agent("openclaw", "OpenClaw", _openclaw, servers=("mcp", "servers")),
]
AGENTS = {agent.name: agent for agent in _ALL}
