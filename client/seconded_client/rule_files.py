"""The files in which a repository tells coding agents how to work in it."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import TypeVar

AnyPath = TypeVar("AnyPath", bound=PurePath)

_NAMES = {"agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md"}


def holds_rules(path: PurePath) -> bool:
    return path.name.casefold() in _NAMES or is_a_cursor_rule(path)


def is_a_cursor_rule(path: PurePath) -> bool:
    return path.suffix.lower() == ".mdc"


def ruled_folder(path: AnyPath) -> AnyPath | None:
    """The folder that its rules are for. A Cursor rule's is known only while it is under `.cursor`."""
    if is_a_cursor_rule(path):
        return next((each.parent for each in path.parents if each.name == ".cursor"), None)
    return path.parent.parent if path.parent.name.startswith(".") else path.parent


def is_an_assistants_home(names: Iterable[str]) -> bool:
    """OpenClaw's own folder has an `AGENTS.md` too, which is about no project."""
    return any(name.casefold() == "soul.md" for name in names)
