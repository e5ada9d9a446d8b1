"""Reports on how what was served turned out, and the pool in which reviewers decide them."""

from collections.abc import Mapping
from typing import Any, get_args

import click

from seconded_client.cli import layout, options
from seconded_client.cli.commands.promotion import shared
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import complete, id_of, is_whole, path_of, row_of
from seconded_client.types import Json, Result

RESULTS = get_args(Result)


@click.group(cls=Group)
def outcome() -> None:
    """Report how a lesson turned out, and decide on reports."""


@outcome.command()
@click.argument("receipt")
@click.argument("item")
@click.argument("result", type=click.Choice(RESULTS), required=False)
@options.context("Where it was tried, on top of SECONDED_CONTEXT. By default, the receipt's.")
@options.comment
@click.option("--correction", type=options.text_or_stdin, metavar="TEXT", help="The whole text that it should have.")
@options.evidence
def report(run: Invocation, receipt: str, item: str, **fields: Any) -> None:
    """Say how an item on a receipt turned out, or suggest a correction.

    An entry's reviewers read it. A later report from the same place replaces the earlier one.
    """
    if not fields.keys() & {"result", "correction"}:
        raise click.UsageError("Give a result, or --correction.")
    if not (is_whole(receipt) and is_whole(item)):
        served = row_of(run.client, "/receipts", receipt)
        items = [each["id"] for each in served["items"] if each["id"]]
        receipt, item = served["id"], complete(item, items, "item on this receipt")
    run.answer(run.client.report_outcome(receipt, item, **fields), _in_full)


@outcome.command("list")
@click.option("--status", type=click.Choice(["open", "accepted", "dismissed"]))
@click.option("--result", type=click.Choice([*RESULTS, "correction"]))
@click.option("--entry", metavar="ID")
@options.limit
def list_outcomes(run: Invocation, **query: Any) -> None:
    """List your own, and those on the entries that you review."""
    if "entry" in query:
        query["entry"] = id_of(run.client, "/knowledge", query["entry"])
    run.answer_list("/outcomes", _row, **query)


@outcome.command()
@options.identifier
def show(run: Invocation, prefix: str) -> None:
    """Show one in full."""
    run.answer(run.client.get(path_of(run.client, "/outcomes", prefix)), _in_full)


@outcome.command()
@options.identifier
def confirm(run: Invocation, prefix: str) -> None:
    """Stand behind an agent's report. For its owner, or a reviewer."""
    run.answer(_post(run, prefix, "confirm", {}), _in_full)


@outcome.command()
@options.identifier
@options.comment
def accept(run: Invocation, prefix: str, **body: Any) -> None:
    """Open a draft change to its entry. For reviewers.

    The draft has the suggested text, if there is one.
    """
    shared.show_opened(run, _post(run, prefix, "accept", body))


@outcome.command()
@options.identifier
@options.comment
def dismiss(run: Invocation, prefix: str, **body: Any) -> None:
    """Stop it from counting. For reviewers."""
    run.answer(_post(run, prefix, "dismiss", body), _in_full)


@outcome.command()
@options.identifier
@options.comment
def reopen(run: Invocation, prefix: str, **body: Any) -> None:
    """Put it back in the pool. For reviewers."""
    run.answer(_post(run, prefix, "reopen", body), _in_full)


def _post(run: Invocation, prefix: str, verb: str, body: Json) -> Json:
    return run.client.post(f"{path_of(run.client, '/outcomes', prefix)}/{verb}", body)


def _row(outcome: Json) -> Json:
    return {
        **layout.pick(outcome, "id status result"),
        "confirmed": bool(outcome["confirmed_by"]),
        "item": layout.short(outcome["item"]),
        **layout.pick(outcome, "version place member agent comment"),
    }


def _in_full(outcome: Mapping[str, Any]) -> str:
    facts = {
        **layout.pick(outcome, "id status result item version receipt place context member agent created_at"),
        "confirmed_by": outcome["confirmed_by"] or "nobody yet",
        **layout.pick(outcome, "evidence decided_by decision promotion"),
    }
    return layout.paragraphs(
        layout.fields(facts),
        layout.section("Comment", outcome["comment"]),
        layout.section("Suggested text", outcome["correction"]),
    )
