"""Taking memories, sessions and knowledge out."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from seconded_client.cli import options
from seconded_client.cli.downloads import save
from seconded_client.cli.invocation import Command, Invocation
from seconded_client.cli.mirror import Mirror

FOLDERS = ("markdown", "skills")
_BY_SUFFIX = {".csv": "csv", ".zip": "markdown", "": "markdown"}


@click.command(cls=Command)
@click.argument("path", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["jsonl", "csv", *FOLDERS]),
    help="By default csv for a .csv, markdown for a folder or a .zip, and otherwise jsonl.",
)
@click.option(
    "--what",
    multiple=True,
    type=click.Choice(["memories", "sessions", "knowledge"]),
    help="Repeat for each. By default, all.",
)
@click.option("--collection", type=options.slug, metavar="SLUG", help="Only this collection's knowledge.")
@options.yes
def export(run: Invocation, yes: bool, path: Path = Path("-"), file_format: str = "", **request: Any) -> None:
    """Export your memories and sessions, and the knowledge that you may read.

    With no PATH it goes to standard output. A folder is kept like the export: what an earlier one wrote there, and
    this one lacks, is removed. No other file is touched.
    """
    is_piped = str(path) == "-"
    suffix = "" if path.is_dir() else path.suffix.lower()
    request["format"] = file_format or ("jsonl" if is_piped else _BY_SUFFIX.get(suffix, "jsonl"))
    if is_piped:
        if request["format"] in FOLDERS and sys.stdout.isatty():
            raise click.UsageError("Give a folder or a .zip to write to.")
        run.client.download("/exports", request, sys.stdout.buffer)
    elif request["format"] in FOLDERS and suffix != ".zip":
        with Mirror.opened(path) as mirror:
            mirror.refresh(run.client, request)
        counts = Counter(mirror.done.values()) + Counter(removed=len(mirror.removed))
        summary = ", ".join(f"{count} {state}" for state, count in counts.items()) or "none"
        run.answer({"path": str(path), "files": counts}, lambda _answer: f"Files in {path}: {summary}.")
        mirror.require_nothing_left_alone()
    else:
        save(run, "/exports", request, path, yes=yes)
