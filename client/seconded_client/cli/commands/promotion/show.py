"""Looking at promotions."""

from typing import Any

import click

from seconded_client.cli import layout, options, terminal
from seconded_client.cli.commands.promotion import shared
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import PAGE, id_of, member_id, path_of
from seconded_client.types import Json

STATUSES = click.Choice(["drafting", "failed", "draft", "in_review", "published", "rejected", "withdrawn"])

verbs = Group()


@verbs.command("list")
@click.option("--status", type=STATUSES)
@click.option("--collection", metavar="SLUG")
@click.option("--entry", metavar="ID")
@click.option("--proposer", metavar="EMAIL")
@click.option("--assignee", metavar="EMAIL")
@options.limit
def list_promotions(run: Invocation, **query: Any) -> None:
    """List your own, and those that you can review."""
    for role in query.keys() & {"proposer", "assignee"}:
        query[role] = member_id(run.client, query[role])
    if "entry" in query:
        query["entry"] = id_of(run.client, "/knowledge", query["entry"])
    run.answer_list("/promotions", _row, **query)
    _note_missing_scope(run)


@verbs.command()
@click.option("--collection", metavar="SLUG")
def renewals(run: Invocation, **query: Any) -> None:
    """List the open re-reviews, most used first.

    Signing one off says that its entry is still true.
    """
    in_review = run.client.each("/promotions", status="in_review", limit=PAGE, **query)
    found = sorted((each for each in in_review if each["re_review"]), key=lambda each: -each["uses"])
    run.answer_page({"results": found, "next": None}, lambda rows: layout.table(map(_renewal_row, rows)))
    _note_missing_scope(run)


@verbs.command()
@options.identifier
def show(run: Invocation, prefix: str) -> None:
    """Show one, with its sources, doubts and sign-offs."""
    shared.show(run, shared.fetch(run, prefix))


@verbs.command()
@options.identifier
def revisions(run: Invocation, prefix: str) -> None:
    """List its revisions, oldest first."""
    run.answer_list(f"{path_of(run.client, '/promotions', prefix)}/revisions", "number created_at author title")


@verbs.command()
@options.identifier
@click.option(
    "--since", type=int, metavar="N", help="By default, the revision you last saw, or the version it changes."
)
def diff(run: Invocation, prefix: str, **query: Any) -> None:
    """Show what has changed."""
    changes = run.client.get(f"{path_of(run.client, '/promotions', prefix)}/diff", **query)
    run.answer(changes, lambda changes: str(changes["diff"]).removesuffix("\n"))
    before = "the entry's version" if changes["since"] is None else f"revision {changes['since']}"
    if changes["diff"]:
        terminal.note(f"That is revision {changes['revision']} against {before}.")
    else:
        terminal.note(f"Revision {changes['revision']} has nothing new to show. --since N compares it with another.")


@verbs.command()
@options.identifier
def nearest(run: Invocation, prefix: str) -> None:
    """List the live entries that are most like it."""
    run.answer_list(
        f"{path_of(run.client, '/promotions', prefix)}/nearest",
        lambda near: {"entry": near["id"], **layout.pick(near, "score collection version title")},
    )


def _note_missing_scope(run: Invocation) -> None:
    if "review" not in run.me["scopes"] and run.me["member"]["role"] != "member" and not run.me["agent"]:
        terminal.note("Only your own are listed. To review others', run `seconded login URL --scope review`.")


def _renewal_row(promotion: Json) -> Json:
    return {
        **layout.pick(promotion, "id uses"),
        "why": promotion["re_review"],
        "signed": promotion["signoff_count"],
        **layout.pick(promotion, "collection assignee due_at title"),
    }


def _row(promotion: Json) -> Json:
    return {
        **layout.pick(promotion, "id status"),
        "rev": promotion["revision"],
        "signed": promotion["signoff_count"],
        "blocking": promotion["blocking_count"],
        **layout.pick(promotion, "collection assignee due_at title"),
    }
