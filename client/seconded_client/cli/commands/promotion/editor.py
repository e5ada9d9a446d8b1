"""Editing a draft in the user's own editor, without ever losing what was typed."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import click

from seconded_client.cli import layout, terminal


def typed_over(text: str) -> str | None:
    """None if the editor was left without saving."""
    if not (terminal.is_interactive() or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise click.UsageError("There is no terminal to edit in. Give the changes as options, or with --file.")
    typed = click.edit(text.encode(), extension=".md")
    return None if typed is None else typed.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


@dataclass
class SavedEdit:
    text: str


@contextmanager
def kept_on_failure(typed: str, promotion_id: str) -> Iterator[SavedEdit]:
    kept = SavedEdit(typed)
    try:
        yield kept
    except BaseException:
        handle, path = tempfile.mkstemp(prefix=f"seconded-{layout.short(promotion_id)}-", suffix=".md")
        with os.fdopen(handle, "wb") as file:
            file.write(kept.text.encode(errors="surrogateescape"))
        terminal.note(
            f"What you typed is kept in {path}. "
            f"Mend it, then run: seconded promotion edit {layout.short(promotion_id)} --file {path}"
        )
        raise
