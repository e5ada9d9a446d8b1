"""Where each agent keeps its notes. No setting that a cloned repository could make is followed."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from seconded_client.context import main_checkout
from seconded_client.hooks.agents import Call, codex_memories
from seconded_client.hooks.errors import HookError
from seconded_client.hooks.own_notes.pieces import Piece, pieces_of
from seconded_client.privacy import without_secrets_or_private
from seconded_client.text_files import Undecodable, text_of

MAX_BYTES = 100_000
MAX_PIECES = 500
# The rest of Codex's file lists the tasks that these were learned from.
_CODEX_SECTIONS = ("User preferences", "Reusable knowledge", "Failures and how to do differently")


class Folder(NamedTuple):
    path: Path
    names: tuple[str, ...] = ()  # Without them, every Markdown file.
    sections: tuple[str, ...] = ()
    is_global: bool = False  # Read in every project, and written apart from any session.

    def files(self) -> dict[str, os.stat_result] | None:
        """What is named like a file of notes. None if the folder is not there, or is a link."""
        with suppress(OSError, ValueError):
            if not self.path.is_symlink():
                with os.scandir(self.path) as entries:
                    return {each.name: each.stat(follow_symlinks=False) for each in entries if self._has(each.name)}
        return None

    def read(self, name: str) -> list[Piece]:
        """Masked, and without what is private."""
        with os.fdopen(os.open(self.path / name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            content = file.read(MAX_BYTES + 1)
        with suppress(Undecodable):
            if len(content) <= MAX_BYTES:
                pieces = pieces_of(without_secrets_or_private(text_of(content)), self.sections)
                if len(pieces) <= MAX_PIECES:
                    return pieces
        problem = f"is not text, or is over {MAX_BYTES:,} bytes or {MAX_PIECES} notes"
        raise HookError("notes", f"A file in {as_shown(self.path)} {problem}, and was not read.")

    def _has(self, name: str) -> bool:
        return name in self.names if self.names else name.endswith(".md") and not name.startswith(".")


def of_session(call: Call) -> list[Folder]:
    transcript = Path(call.text("transcript_path")).expanduser()
    if call.agent == "codex":
        return of_codex()
    if call.agent == "cursor" or not transcript.is_absolute():
        return []
    if call.agent == "gemini":
        return [Folder(transcript.parent.parent / "memory")] if transcript.parent.name == "chats" else []
    # A transcript goes by the working directory, and the notes by the repository that it is in.
    checkout = main_checkout(call.folder) if call.folder else None
    projects = [transcript.parent, *([transcript.parent.parent / claude_name_for(checkout)] if checkout else [])]
    return [Folder(each / "memory") for each in dict.fromkeys(projects)]


def of_codex() -> list[Folder]:
    return [Folder(path, ("MEMORY.md",), _CODEX_SECTIONS, is_global=True) for path in codex_memories()]


def claude_name_for(project: Path) -> str:
    return re.sub(r"[^a-zA-Z0-9]", "-", str(project))


def as_shown(path: Path) -> str:
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
