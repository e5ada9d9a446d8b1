"""Taking an entry out of service, asking for it back, and changing who answers for it."""

from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.commands.knowledge import render
from seconded_client.cli.commands.knowledge.show import entry_path
from seconded_client.cli.commands.promotion import shared
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import id_of, member_id, row_of

verbs = Group()


@verbs.command()
@options.identifier
@click.option(
    "--reason",
    "-m",
    type=options.text_or_stdin,
    required=True,
    metavar="TEXT",
    help="Everyone who was served it reads this. `-` reads standard input.",
)
@click.option("--version", type=int, metavar="N", help="Only this version, and its renewals. By default, all.")
@click.option("--replacement", metavar="ID", help="An entry to use instead.")
@options.yes
def retract(run: Invocation, prefix: str, yes: bool, **body: Any) -> None:
    """Withdraw it at once, and correct its readers. For reviewers."""
    entry = row_of(run.client, "/knowledge", prefix)
    if "replacement" in body:
        body["replacement"] = id_of(run.client, "/knowledge", body["replacement"])
    which = f"version {body['version']}" if "version" in body else "every version"
    run.confirm(f"Retract {which} of {layout.title_or_id(entry)}? This cannot be undone.", yes=yes)
    _act(run, entry["id"], "retract", **body)
    run.tell(f"Retracted {which}. See who has been told: seconded knowledge exposure {layout.short(entry['id'])}")


@verbs.command()
@options.identifier
def disable(run: Invocation, prefix: str) -> None:
    """Stop serving it, and send no correction. For reviewers."""
    _act(run, prefix, "disable")


@verbs.command()
@options.identifier
def enable(run: Invocation, prefix: str) -> None:
    """Ask for a disabled or expired entry to be put back.

    This opens a re-review, and the entry returns once that meets the collection's rule.
    """
    shared.show_opened(run, run.client.post(f"{entry_path(run.client, prefix)}/enable"))


@verbs.command()
@options.identifier
@click.argument("version", type=int)
def rollback(run: Invocation, prefix: str, version: int) -> None:
    """Open a draft that brings back an earlier version.

    The current version is served until the draft has been signed off.
    """
    entry = row_of(run.client, "/knowledge", prefix)
    change = {"entry": entry["id"], "base_version": entry["version"], "rollback_to": version}
    shared.show_opened(run, run.client.post("/promotions", change))


@verbs.command("hand-over")
@options.identifier
@click.argument("email")
def hand_over(run: Invocation, prefix: str, email: str) -> None:
    """Give it a new owner. For its owner, or whoever manages it."""
    _act(run, prefix, "hand-over", owner=member_id(run.client, email))


@verbs.command()
@options.identifier
@options.yes
def purge(run: Invocation, prefix: str, yes: bool) -> None:
    """Remove a retracted entry's text for good. For admins.

    Its id, its audit trail and its exposure remain.
    """
    entry = row_of(run.client, "/knowledge", prefix)
    run.confirm(f"Purge the text of every version of {layout.title_or_id(entry)}? This cannot be undone.", yes=yes)
    run.answer(run.client.post(f"/knowledge/{entry['id']}/purge"), lambda _entry: "Purged.")


def _act(run: Invocation, prefix: str, verb: str, **body: Any) -> None:
    run.answer(run.client.post(f"{entry_path(run.client, prefix)}/{verb}", body), render.status)
