"""Looking at entries, their versions and their readers."""

from typing import Any

import click

from seconded_client.cli import options, terminal, trials
from seconded_client.cli.commands.knowledge import render
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import member_id, path_of
from seconded_client.client import Client

STATUSES = click.Choice(["active", "trial", "expired", "disabled", "retracted"])

verbs = Group()


def entry_path(client: Client, prefix: str) -> str:
    return path_of(client, "/knowledge", prefix)


@verbs.command("list")
@click.option("--collection", metavar="SLUG")
@click.option("--kind", type=options.ENTRY_KINDS)
@click.option("--tag")
@click.option("--status", type=STATUSES)
@click.option("--owner", metavar="EMAIL")
@options.period("expires", "expire")
@options.limit
def list_entries(run: Invocation, **query: Any) -> None:
    """List the entries that you may read."""
    if "owner" in query:
        query["owner"] = member_id(run.client, query["owner"])
    query["text"] = "true" if run.as_json or run.me["agent"] else "false"
    run.answer_list("/knowledge", "id collection kind status version expires_at title", **query)


@verbs.command()
@options.identifier
def show(run: Invocation, prefix: str) -> None:
    """Show an entry and how it has fared, or a help article."""
    entry = run.client.get(entry_path(run.client, prefix))
    view = render.article if entry.get("builtin") else render.in_full
    run.answer(entry, lambda entry: view(trials.with_team_names(run.client, entry)))


@verbs.command()
@options.identifier
def versions(run: Invocation, prefix: str) -> None:
    """List an entry's versions, newest first."""
    run.answer_list(f"{entry_path(run.client, prefix)}/versions", render.version_row)


@verbs.command()
@options.identifier
@click.option("--version", type=int, metavar="N", help="By default, the current one.")
@click.option("--since", type=int, metavar="N", help="By default, the one before.")
def diff(run: Invocation, prefix: str, **query: Any) -> None:
    """Show what changed between two versions."""
    changes = run.client.get(f"{entry_path(run.client, prefix)}/diff", **query)
    run.answer(changes, lambda changes: str(changes["diff"]).removesuffix("\n"))
    if not changes["diff"]:
        terminal.note("There is no change to show. --version N and --since N compare other versions.")


@verbs.command()
@options.identifier
def exposure(run: Invocation, prefix: str) -> None:
    """Show who was served it, and who has been told of a retraction.

    For its reviewers. Those who are still to be told come first.
    """
    run.answer_each(f"{entry_path(run.client, prefix)}/exposure", render.exposure)


@verbs.command("help")
def list_articles(run: Invocation) -> None:
    """List the built-in articles on using Seconded.

    `knowledge show` prints one, and `promotion create --from-help` makes it your own.
    """
    run.answer_list("/help", "id language title")
