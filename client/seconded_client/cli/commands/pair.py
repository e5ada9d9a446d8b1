"""Memories that dedup has set side by side."""

from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import complete, path_of
from seconded_client.types import Json


@click.group(cls=Group)
def pair() -> None:
    """Decide on near-duplicates and possible conflicts among your memories."""


@pair.command("list")
@click.option("--kind", type=click.Choice(["duplicate", "conflict"]))
@options.limit
def list_pairs(run: Invocation, **query: Any) -> None:
    """List those that wait for you."""
    run.answer_each("/pairs", lambda pairs: layout.paragraphs(*map(_in_full, pairs)), **query)


@pair.command()
@options.identifier
@click.argument("memory")
def keep(run: Invocation, prefix: str, memory: str) -> None:
    """Keep MEMORY. The other is merged into it, or if they conflict, archived. `memory unarchive` undoes either."""
    path = path_of(run.client, "/pairs", prefix)
    kept = complete(memory, [side["id"] for side in run.client.get(path)["memories"]], "side of it")
    run.answer(run.client.post(f"{path}/keep", {"memory": kept}), lambda pair: f"Kept {layout.short(kept)}.")


@pair.command()
@options.identifier
def dismiss(run: Invocation, prefix: str) -> None:
    """Keep both. The pair does not come back."""
    run.answer(run.client.post(f"{path_of(run.client, '/pairs', prefix)}/dismiss"), lambda pair: "Kept both.")


def _in_full(pair: Json) -> str:
    sides = (
        layout.hanging(
            f"{layout.short(side['id'])}  ", side["text"], layout.fields({"differing": " · ".join(side["differing"])})
        )
        for side in pair["memories"]
    )
    return layout.section(f"{layout.short(pair['id'])}  {pair['kind']}", *sides)
