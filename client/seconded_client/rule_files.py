"""The files in which a repository tells coding agents how to work in it."""

from collections.abc import Iterable
from pathlib import PurePath

_NAMES = {"agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md"}


def holds_rules(path: PurePath) -> bool:
    return path.name.casefold() in _NAMES


def is_an_assistants_home(names: Iterable[str]) -> bool:
    """OpenClaw's own folder has an `AGENTS.md` too, which is about no project."""
    return any(name.casefold() == "soul.md" for name in names)
