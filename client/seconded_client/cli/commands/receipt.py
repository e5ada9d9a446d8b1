"""Receipts: the record of who was served what."""

from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import id_of, path_of
from seconded_client.types import Json


@click.group(cls=Group)
def receipt() -> None:
    """See what you and your agents were served."""


@receipt.command("list")
@options.limit
def list_receipts(run: Invocation, **query: Any) -> None:
    """List them, newest first."""
    run.answer_list("/receipts", _row, **query)


@receipt.command()
@options.identifier
def show(run: Invocation, prefix: str) -> None:
    """Show exactly what was served.

    With the whole id of someone else's receipt, a reviewer sees the entries that they review, and nothing private.
    """
    run.answer(run.client.get(path_of(run.client, "/receipts", prefix)), _in_full)


@receipt.command()
@options.identifier
def acknowledge(run: Invocation, prefix: str) -> None:
    """Say that your pack arrived, and with it its corrections."""
    run.answer(run.client.acknowledge(id_of(run.client, "/receipts", prefix)), lambda _receipt: "Acknowledged.")


def _row(receipt: Json) -> Json:
    return {
        **layout.pick(receipt, "id created_at channel agent"),
        "items": len(receipt["items"]),
        "query": receipt["query"],
    }


def _in_full(receipt: Json) -> str:
    return layout.paragraphs(
        layout.fields(
            layout.pick(receipt, "id created_at channel via member agent session query context acknowledged_at")
        ),
        layout.section("Corrections", *(f"{each['id']} version {each['version']}" for each in receipt["corrections"])),
        *map(_item, receipt["items"]),
    )


def _item(item: Json) -> str:
    marks = [item["type"], item["version"] and f"version {item['version']}", item["passages"] and "an excerpt"]
    return layout.section(
        f"{item['id'] or 'An erased'} {', '.join(filter(None, marks))}",
        item["title"] and f"“{layout.one_line_value(item['title'])}”",
        item["text"] or "Its text has since been erased, purged or closed to this key.",
    )
