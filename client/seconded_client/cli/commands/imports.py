"""Importing files as private memories, or as promotions."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from seconded_client.cli import layout, options, terminal
from seconded_client.cli.failures import Failure
from seconded_client.cli.invocation import Command, Invocation
from seconded_client.cli.jobs import progress_bar, require_done
from seconded_client.cli.uploads import Upload, UploadFinder, batches, confirm_batch
from seconded_client.client import Client
from seconded_client.progress import watch
from seconded_client.rule_files import holds_rules
from seconded_client.types import Json

ACTIONS = {"create": "to create", "update": "to update", "skip": "to skip", "error": "in error"}
CHANGES = ("create", "update")
MOST_SHOWN = 100


@click.command("import", cls=Command)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option("--to", required=True, metavar="memory|COLLECTION", help="Your own memory, or a collection's slug.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME=FIELD",
    help="Read a table's column as this field, like Finding=text. NAME= leaves it out. Repeat for each.",
)
@click.option("--date-order", type=click.Choice(["day-first", "month-first"]), help="How a table means 03/04/2027.")
@click.option(
    "--applies-when", multiple=True, metavar="CONDITION", help="Add it to everything imported. Repeat for each."
)
@click.option("--any-project", is_flag=True, help="Do not keep an AGENTS.md or CLAUDE.md to its own project.")
@click.option("--all", "in_full", is_flag=True, help=f"List every item, and not {MOST_SHOWN} for each action.")
@options.yes
@options.wait
def import_files(
    run: Invocation,
    paths: tuple[Path, ...],
    in_full: bool,
    yes: bool,
    patience: int,
    columns: tuple[str, ...] = (),
    applies_when: tuple[str, ...] = (),
    **form: Any,
) -> None:
    """Import files, folders and zips: notes, documents, tables, agents' memories and exports.

    It shows what would happen and asks first; with no terminal and no --yes, it only shows. Memories stay private,
    and what goes to a collection is reviewed. Importing the same files again changes nothing.
    """
    finder = UploadFinder()
    form |= {"patience": patience, "applies_when": list(applies_when)}
    ready = (confirm_batch(run, batch, yes=yes) for batch in batches(finder.uploads(paths)))
    imports = [_preview(run.client, batch, column=list(columns), **form) for batch in ready]
    _tell_preview(run, imports, finder, most=None if in_full else MOST_SHOWN)

    if pending := sum(item["action"] in CHANGES for item in _items(imports)):
        if yes or terminal.is_interactive():
            run.confirm(f"Import {layout.count(pending, 'item')} into {imports[0]['to']}?", yes=yes)
            imports = _apply(run, imports, patience)
            run.tell(_next_step(run, _items(imports), imports[0]["to"]))
        else:
            run.tell("This was a preview, and nothing has changed. Pass --yes to import.")
    for each in imports:
        run.answer(each, lambda each: "")

    if failed := len(finder.unreadable) + sum(item["action"] == "error" for item in _items(imports)):
        raise Failure(f"{layout.count(failed, 'item')} could not be imported.")
    if not imports:
        raise Failure("No file that can be imported was found there.")


def _preview(client: Client, batch: list[Upload], *, any_project: bool = False, **form: Any) -> Json:
    if sys.stderr.isatty():
        terminal.note(f"Reading {layout.count(len(batch), 'file')}…")
    # The server goes by `path`. A file's own name could only trip the form's parser.
    files = [("file", upload.content) for upload in batch]
    if any(holds_rules(Path(upload.path)) for upload in batch):
        form["project"] = ["" if any_project else upload.project for upload in batch]
    with progress_bar("Reading") as show:
        return client.upload("/imports", files, path=[upload.path for upload in batch], on_progress=show, **form)


def _items(imports: list[Json]) -> list[Json]:
    return [item for each in imports for item in each["items"]]


def _location(item: Json) -> str:
    return f"{item['file']}:{item['line']}" if item["line"] else str(item["file"])


def _row(item: Json) -> Json:
    title = item["title"] if item["action"] in CHANGES else ""
    marks = ["one-off"] * item["temporary"] + item["applies_when"] + [f"not {line}" for line in item["not_when"]]
    said = " · ".join(filter(None, [title, ", ".join(marks) if title else "", item["reason"]]))
    return {"action": item["action"], "file": _location(item), "title_or_reason": said}


def _tell_preview(run: Invocation, imports: list[Json], finder: UploadFinder, *, most: int | None) -> None:
    counts, shown = Counter[str](), []
    for item in _items(imports):
        counts[item["action"]] += 1
        shown += [item] * (most is None or counts[item["action"]] <= most)
    run.tell(layout.table(map(_row, shown)))
    if hidden := counts.total() - len(shown):
        run.tell(f"… and {hidden} more. Pass --all to see them.")
    if columns := {name: field for each in imports for name, field in each["columns"].items()}:
        read_as = ", ".join(f"{name} → {field or '(left out)'}" for name, field in columns.items())
        run.tell(terminal.one_line(f"Columns: {read_as}. Correct one with --column NAME=FIELD."))
    if counts:
        run.tell(", ".join(f"{counts[action]} {words}" for action, words in ACTIONS.items() if counts[action]) + ".")
    if finder.passed_over:
        run.tell(f"Passed over {layout.count(finder.passed_over, 'other file')}.")
    for warning in [*(warning for each in imports for warning in each["warnings"]), *_passed_together(imports)]:
        terminal.note(f"Warning: {warning}")
    refused = [(_location(item), item["reason"]) for item in shown if item["action"] == "error"]
    for name, reason in [*refused, *finder.unreadable.items()]:
        terminal.note(f"{name} cannot be imported: {reason}")


def _passed_together(imports: list[Json]) -> Iterator[str]:
    """The server warns of each request alone, and many files take several."""
    alike = defaultdict(list)
    for cap in (cap for each in imports for cap in each.get("caps", [])):
        alike[cap["name"], cap["agent"]].append(cap)
    for (name, agent), caps in alike.items():
        adds, used, limit = sum(cap["adds"] for cap in caps), caps[0]["used"], caps[0]["limit"]
        if len(caps) > 1 and used + adds > limit:
            whose = f" of the agent “{agent}”" if agent else ""
            then = (
                "What a person wrote or imported stays, but above the cap, sweeps archive what agents wrote there."
                if name.endswith("_cap")
                else "The import would stop at the first request that does not fit."
            )
            yield f"All these files together add {adds} to {used}, and {name}{whose} is {limit}. {then}"


def _apply(run: Invocation, previews: list[Json], patience: int) -> list[Json]:
    """Confirm each preview in turn, and return the imports as they ended."""
    applied: list[Json] = []
    with click.progressbar(length=len(_items(previews)), label="Importing", show_pos=True, file=sys.stderr) as bar:
        for preview in previews:
            path, before = f"/imports/{preview['id']}", len(_items(applied))
            for job in watch(run.client, "/jobs", run.client.post(f"{path}/confirm"), patience):
                bar.update(before + round(job["progress"] * len(preview["items"])) - bar.pos)
            require_done(job)
            applied.append(run.client.get(path))
    for planned, item in zip(_items(previews), _items(applied), strict=False):
        if item["action"] != planned["action"]:
            terminal.note(f"{_location(item)} was not imported after all: {item['reason']}")
    return applied


def _next_step(run: Invocation, items: list[Json], to: str) -> str:
    done = sum(item["action"] in CHANGES for item in items)
    if to == "memory" or not done:
        return f"Imported {layout.count(done, 'item')}."
    if run.me["agent"]:
        return f"Opened {layout.count(done, 'draft')}. This agent's owner submits each: seconded promotion submit ID"
    return (
        f"Opened {layout.count(done, 'promotion')} for review. Each signer, logged in with --scope review, runs:"
        f"\n  seconded promotion sign-off --all --collection {to}"
    )
