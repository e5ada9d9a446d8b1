"""Snapshots, and restoring from one."""

from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.jobs import follow, require_done, wait_for
from seconded_client.cli.lookup import id_of
from seconded_client.types import Json

_which = click.argument("prefix", metavar="[ID]", default="latest")
_COUNTED = {
    "memories_missing": "missing memories put back",
    "memories_changed": "changed memories put back",
    "memories_erased": "erased memories, left erased",
    "promotions": "entries that go to review as they were",
    "entries_withheld": "entries left as they are, because of a retraction or an erasure",
    "entries_unknown": "entries left out, because this instance never had that version",
}


@click.group(cls=Group)
def snapshot() -> None:
    """Back the workspace up, and put back what it has lost. For admins."""


@snapshot.command()
@options.wait
def create(run: Invocation, patience: int) -> None:
    """Take one now, unless nothing has changed."""
    follow(run, run.client.post("/snapshots"), patience, _taken)


@snapshot.command("list")
@options.limit
def list_snapshots(run: Invocation, **query: Any) -> None:
    """List them, newest first."""
    run.answer_list("/snapshots", "id status created_at occasion size problem", **query)


@snapshot.command()
@_which
def show(run: Invocation, prefix: str) -> None:
    """Show one, or the latest, with what it holds."""
    run.answer(run.client.get(_path(run, prefix)), _in_full)


@snapshot.command()
@_which
@options.wait
def verify(run: Invocation, prefix: str, patience: int) -> None:
    """Read one, or the latest, back from the store and check all of it."""
    started = run.client.post(f"{_path(run, prefix)}/verify")
    follow(run, started, patience, lambda result: f"Snapshot {layout.short(result['snapshot'])} is sound.")


@snapshot.command()
@options.identifier
@click.option("--preview", is_flag=True, help="Only count what would come back.")
@options.yes
@options.wait
def restore(run: Invocation, prefix: str, preview: bool, yes: bool, patience: int) -> None:
    """Put back missing and changed memories, and send knowledge that differs to review.

    It previews and asks first. ID can be `latest`.
    """
    path = f"/snapshots/{run.client.get(_path(run, prefix))['id']}/restore"
    if not (preview or yes):
        previewed = wait_for(run.client, "/jobs", run.client.post(path, {"preview": True}), patience)
        require_done(previewed)
        run.tell(_restored(previewed["result"]))
        run.confirm("Restore it?", yes=False)
    follow(run, run.client.post(path, {"preview": preview}), patience, _restored)


def _path(run: Invocation, prefix: str) -> str:
    return f"/snapshots/{prefix if prefix == 'latest' else id_of(run.client, '/snapshots', prefix)}"


def _taken(result: Json) -> str:
    name = layout.short(result["snapshot"])
    return f"Nothing has changed since snapshot {name}." if result["skipped"] else f"Took and verified snapshot {name}."


def _restored(result: Json) -> str:
    rows = [{"count": n, "what": _COUNTED.get(name, name)} for name, n in result["counts"].items() if n]
    return layout.table(rows) if rows else "The workspace has all that the snapshot could give it."


def _in_full(snapshot: Json) -> str:
    manifest = snapshot["manifest"] or {"tables": {}}
    facts = layout.pick(snapshot, "id status problem occasion created_at checked_at size name")
    facts |= {name: manifest.get(name) for name in ("format", "revisions", "audit_head")}
    rows = [
        {"table": name, "rows": table["rows"]} for name, table in sorted(manifest["tables"].items()) if table["rows"]
    ]
    return layout.paragraphs(layout.fields(facts), layout.table(rows))
