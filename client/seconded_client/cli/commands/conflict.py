"""Pairs of entries that disagree."""

from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import complete, ids_of, path_of
from seconded_client.types import Json


@click.group(cls=Group)
def conflict() -> None:
    """Mark entries that disagree, and settle between them."""


@conflict.command("list")
@click.option("--status", type=click.Choice(["suggested", "open", "settled"]))
@options.limit
def list_conflicts(run: Invocation, **query: Any) -> None:
    """List those of which you may read both sides."""
    run.answer_list("/conflicts", _row, **query)


@conflict.command()
@options.identifier
def show(run: Invocation, prefix: str) -> None:
    """Show one, with its two entries."""
    run.answer(run.client.get(path_of(run.client, "/conflicts", prefix)), _in_full)


@conflict.command()
@click.argument("entries", metavar="ENTRY ENTRY", nargs=2)
@click.option("--note", "-m", type=options.text_or_stdin, metavar="TEXT", help="How they disagree.")
def mark(run: Invocation, entries: tuple[str, str], **body: Any) -> None:
    """Say that two entries disagree, or confirm a sweep's suggestion.

    Wherever both apply, they are then served together.
    """
    run.answer(run.client.post("/conflicts", {"entries": ids_of(run.client, "/knowledge", entries), **body}), _in_full)


@conflict.command()
@options.identifier
@click.argument("settlement", type=click.Choice(["keep-both", "narrow", "retire"]))
@click.argument("entry", required=False)
@options.comment
def settle(run: Invocation, prefix: str, settlement: str, entry: str = "", **body: Any) -> None:
    """Keep both, or retire ENTRY, which disables it. For reviewers.

    To narrow one, propose a change to its conditions: publishing that settles the conflict by itself. `narrow` is
    for two whose conditions already do not overlap.
    """
    if bool(entry) != (settlement == "retire"):
        raise click.UsageError("Name an entry after `retire`, and only then.")
    path = path_of(run.client, "/conflicts", prefix)
    if entry:
        body["retire"] = complete(entry, [side["id"] for side in run.client.get(path)["entries"]], "side of it")
    run.answer(run.client.post(f"{path}/settle", {"settlement": settlement.replace("-", "_"), **body}), _in_full)


def _row(conflict: Json) -> Json:
    between = " and ".join(map(layout.title_or_id, conflict["entries"]))
    return {**layout.pick(conflict, "id kind status settlement created_at"), "between": between}


def _in_full(conflict: Json) -> str:
    return layout.paragraphs(
        layout.fields(layout.pick(conflict, "id kind status created_at marked_by note settlement settled_by comment")),
        layout.table(layout.pick(side, "id status title") for side in conflict["entries"]),
    )
