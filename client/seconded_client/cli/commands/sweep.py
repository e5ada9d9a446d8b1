"""Sweeps, and what they change."""

from collections.abc import Callable
from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.jobs import follow
from seconded_client.cli.lookup import id_of, ids_of, path_of
from seconded_client.types import Json

_rules = click.option("--rule", "rules", multiple=True, metavar="NAME", help="Only this one. Repeat for each.")
_narrowing = options.combined(
    _rules,
    click.option("--layer", type=click.Choice(["episodic", "semantic", "skill"]), help="Only memories of this layer."),
    click.option("--agent", metavar="NAME", help="Only memories written by agents of this name."),
    click.option("--source", help="Only memories that came this way: console, api, mcp, mem0, capture or import."),
    options.wait,
)


@click.group(cls=Group)
def sweep() -> None:
    """Tidy the workspace now, see what was tidied, and take it back."""


@sweep.command()
@_narrowing
def preview(run: Invocation, patience: int, **body: Any) -> None:
    """Count what a sweep would change, and change nothing. For admins."""
    job = follow(run, run.client.post("/sweeps", {"preview": True, **body}), patience, _counts("would_change"))
    if any(job["result"]["rules"].values()):
        run.tell(f"To do just this: seconded sweep run --following {layout.short(job['id'])}")


@sweep.command("run")
@click.option("--following", metavar="ID", help="A preview. No row that it did not list is changed.")
@_narrowing
def run_sweep(run: Invocation, patience: int, **body: Any) -> None:
    """Sweep, and count what changed. For admins."""
    if "following" in body:
        body["following"] = id_of(run.client, "/sweeps", body["following"])
    follow(run, run.client.post("/sweeps", {"preview": False, **body}), patience, _counts("changed"))


@sweep.command()
@options.identifier
@_rules
@options.wait
def undo(run: Invocation, prefix: str, patience: int, **body: Any) -> None:
    """Take back a sweep's archiving, merging and moving. For admins."""
    follow(run, run.client.post(f"{path_of(run.client, '/sweeps', prefix)}/undo", body), patience, _counts("undone"))


@sweep.command("list")
@options.limit
def list_sweeps(run: Invocation, **query: Any) -> None:
    """List past sweeps, newest first. For admins."""
    run.answer_list("/sweeps", _sweep_row, **query)


@sweep.command("rules")
def list_rules(run: Invocation) -> None:
    """List what a sweep does. For admins."""
    run.answer_list("/sweeps/rules", "name routine undoable label")


@sweep.command()
@click.option("--state", type=click.Choice(["planned", "done", "skipped", "undone"]))
@click.option("--rule", metavar="NAME")
@options.limit
def changes(run: Invocation, **query: Any) -> None:
    """List what sweeps did, or would do, to your own memories."""
    run.answer_list("/changes", "id state rule created_at title", **query)


@sweep.command()
@options.limit
def due(run: Invocation, **query: Any) -> None:
    """List your memories that a sweep will archive or delete, and when."""
    run.answer_list("/memories/due", _due_row, **query)


@sweep.command()
@click.argument("prefixes", metavar="[ID]...", nargs=-1)
@click.option("--all", "all_due", is_flag=True, help="All that `seconded sweep due` lists.")
def keep(run: Invocation, prefixes: tuple[str, ...] = (), all_due: bool = False) -> None:
    """Keep memories of yours from being archived or deleted by a sweep."""
    if not (prefixes or all_due):
        raise click.UsageError("Give the ids of some memories, or --all.")
    body = {"ids": ids_of(run.client, "/memories", prefixes), "all_due": all_due}
    run.answer(run.client.post("/memories/keep", body), lambda answer: f"Kept {answer['kept']}.")


@sweep.command("undo-change")
@options.identifier
def undo_change(run: Invocation, prefix: str) -> None:
    """Take back one change to a memory of yours."""
    run.answer(run.client.post(f"{path_of(run.client, '/changes', prefix)}/undo"), lambda change: "Undone.")


@sweep.command()
@click.option("--stale-days", type=int, metavar="N", help="How long an episodic memory may go unwritten and unused.")
@click.option("--score-floor", type=float, metavar="X", help="A stale one that scores under this is archived.")
@click.option("--episodic-cap", type=int, metavar="N", help="For each agent.")
@click.option("--semantic-cap", type=int, metavar="N")
@click.option("--skill-cap", type=int, metavar="N")
@click.option("--archive-days", type=int, metavar="N", help="How long an archived memory is kept.")
@click.option("--unused-days", type=int, metavar="N", help="When an entry that nobody is served is reported.")
@click.option("--snapshots-kept", type=int, metavar="N", help="The latest so many.")
@click.option("--snapshot-weeks", type=int, metavar="N", help="And the last of each of so many weeks.")
def policy(run: Invocation, **changes: Any) -> None:
    """Show what sweeps and snapshots go by, or as an admin, change it."""
    run.answer(
        run.client.patch("/upkeep-policy", changes) if changes else run.client.get("/upkeep-policy"), layout.fields
    )


def _counts(heading: str) -> Callable[[Json], str]:
    def view(result: Json) -> str:
        rows = [{"rule": rule, heading: number} for rule, number in sorted(result["rules"].items()) if number]
        return layout.table(rows) if rows else "There is nothing to do."

    return view


def _due_row(memory: Json) -> Json:
    will_be = "deleted" if memory["deleted"] else "archived"
    return {"id": memory["id"], "will_be": will_be, **layout.pick(memory, "not_before cause title")}


def _sweep_row(job: Json) -> Json:
    result = job["result"] or {}
    counts = {rule: number for rule, number in result.get("rules", {}).items() if number}
    return {**layout.pick(job, "id status created_at"), "preview": result.get("preview"), "counts": counts}
