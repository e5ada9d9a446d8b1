"""Comments, doubts, reproductions, and who has a promotion while it is in the queue."""

from typing import Any

import click

from seconded_client.cli import options
from seconded_client.cli.commands.promotion import shared
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import complete, member_id

verbs = Group()


@verbs.command()
@options.identifier
@click.argument("comment", metavar="TEXT", type=options.text_or_stdin)
@shared.revision
def comment(run: Invocation, prefix: str, **body: Any) -> None:
    """Add a comment."""
    shared.act(run, prefix, "comments", **body)


@verbs.command()
@options.identifier
@click.argument("comment", metavar="QUESTION", type=options.text_or_stdin)
@click.option("--statement", type=int, metavar="N", help="The statement that it is about.")
@options.switch("blocking", "Whether it stops publishing until it is resolved. By default it does.")
@shared.revision
def doubt(run: Invocation, prefix: str, **body: Any) -> None:
    """Raise a doubt of your own. For reviewers."""
    promotion = shared.fetch(run, prefix)
    shared.act(run, promotion["id"], "doubts", **{"revision": promotion["revision"], **body})


@verbs.command()
@options.identifier
@click.argument("doubt")
@options.reason
@shared.revision
def resolve(run: Invocation, prefix: str, doubt: str, **body: Any) -> None:
    """Answer a doubt, by its id, with a written reason."""
    promotion = shared.fetch(run, prefix)
    doubt_id = complete(doubt, [each["id"] for each in promotion["doubts"]], "doubt")
    shared.act(run, promotion["id"], f"doubts/{doubt_id}/resolve", **body)


@verbs.command()
@options.identifier
@options.context("Where it held: an `instance` or an `env`, and anything else.", required=True)
@click.option("--evidence", required=True, type=options.text_or_stdin, metavar="TEXT", help="What shows that it did.")
def reproduce(run: Invocation, prefix: str, **body: Any) -> None:
    """Confirm, with evidence, that the lesson held in a place."""
    shared.act(run, prefix, "reproductions", **body)


@verbs.command()
@options.identifier
def claim(run: Invocation, prefix: str) -> None:
    """Assign it to yourself, if nobody has it."""
    shared.act(run, prefix, "claim")


@verbs.command()
@options.identifier
@click.option("--to", "assignee", type=options.nullable, metavar="EMAIL", help="A reviewer, or `none`.")
@options.time("--due-at", "A date, an RFC 3339 time, or `none`.")
def assign(run: Invocation, prefix: str, **changes: Any) -> None:
    """Set who should review it, or by when."""
    options.require_changes(changes)
    if changes.get("assignee"):
        changes["assignee"] = member_id(run.client, changes["assignee"])
    shared.act(run, prefix, "assign", **changes)
