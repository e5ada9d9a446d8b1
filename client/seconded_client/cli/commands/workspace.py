"""The workspace's settings and its review policy, which are two routes and one page."""

from typing import Any

import click

from seconded_client.cli import layout, options, terminal
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.types import Json

LANGUAGES = click.Choice(["en", "zh-hans"])
POLICY = ("blocking_kinds", "browser_only", "review_days", "notice_days", "failure_limit")


@click.group(cls=Group)
def workspace() -> None:
    """See, change, make and delete workspaces."""


@workspace.command()
def show(run: Invocation) -> None:
    """Show its settings."""
    _answer(run)


@workspace.command()
@click.option("--name")
@click.option("--time-zone", metavar="ZONE", help="Such as Asia/Shanghai.")
@click.option("--language", type=LANGUAGES)
@options.pairs(
    "--alias", "aliases", metavar="WORD=VALUE", help="Add a spelling of a context value. `WORD=` takes it away."
)
@options.pairs(
    "--environment",
    "environments",
    metavar="PATTERN=ENV",
    help="Say which env the hosts, clusters and profiles with such names are. `PATTERN=` takes it away.",
)
@click.option("--one-off-days", type=int, metavar="N", help="How long a one-off lasts unless it is kept.")
@click.option("--receipt-days", type=int, metavar="N", help="How long a receipt is kept.")
@click.option("--event-days", type=int, metavar="N", help="How long a session's events are kept.")
@click.option("--idle-minutes", type=int, metavar="N", help="How long a silent session stays open.")
@click.option("--grace-days", type=int, metavar="N", help="How long a removed member's memories are kept.")
@click.option("--key-requests-per-minute", type=int, metavar="N", help="The rate limit for each key.")
@click.option("--requests-per-minute", type=int, metavar="N", help="The rate limit for all keys together.")
@click.option("--key-writes-per-day", type=int, metavar="N", help="Memories, events and imported rows, for each key.")
@click.option("--writes-per-day", type=int, metavar="N", help="The same, for all keys together.")
@click.option(
    "--blocking-kind",
    "blocking_kinds",
    multiple=True,
    metavar="KIND",
    help="A kind of doubt that blocks publishing. Repeat for each, or give `none`.",
)
@options.switch("browser-only", "Whether sign-offs must come from the browser. Only the browser turns it off.")
@click.option("--review-days", type=int, metavar="N", help="From submission to the due date.")
@click.option("--notice-days", type=int, metavar="N", help="How long before an entry expires its re-review opens.")
@click.option("--failure-limit", type=int, metavar="N", help="How many reports of failure open a re-review.")
def edit(run: Invocation, **changes: Any) -> None:
    """Change the settings that are given. For admins."""
    options.require_changes(changes)
    if "blocking_kinds" in changes:
        changes["blocking_kinds"] = [kind for kind in changes["blocking_kinds"] if options.nullable(kind)]
    policy = {name: changes.pop(name) for name in POLICY if name in changes}
    # The policy goes last: browser-only cannot be undone from here, so it must not outlive a refused command.
    if maps := changes.keys() & {"aliases", "environments"}:
        run.client.amend("/workspace", lambda now: changes | {name: _added(now[name], changes[name]) for name in maps})
    elif changes:
        run.client.patch("/workspace", changes)
    if policy:
        run.client.patch("/review-policy", policy)
    _answer(run)


@workspace.command()
def unrecognised(run: Invocation) -> None:
    """List the names in agents' commands that stand for no known env. For admins."""
    run.answer(run.client.get("/workspace/unrecognised-names"), lambda found: layout.table(found["names"]))


@workspace.command()
@click.argument("name")
@click.option("--time-zone", metavar="ZONE", help="By default, this workspace's.")
@click.option("--language", type=LANGUAGES)
def create(run: Invocation, **fields: Any) -> None:
    """Make another workspace, and print your key to it. For admins."""
    founded = run.client.post("/workspaces", fields)
    run.answer(founded, lambda founded: str(founded["key"]))
    terminal.note(f"You are the admin of {founded['workspace']['slug']}. The key is shown only once.")


@workspace.command()
@click.argument("slug")
def close(run: Invocation, slug: str) -> None:
    """Make this workspace read-only, and delete it in 14 days. Its slug confirms that you mean it. For admins."""
    run.client.post("/workspace/close", {"confirm": slug})
    _answer(run)


@workspace.command()
def reopen(run: Invocation) -> None:
    """Call off its deletion. For admins."""
    run.client.post("/workspace/reopen")
    _answer(run)


def _added(saved: dict[str, str], given: dict[str, str]) -> dict[str, str]:
    return {word: value for word, value in (saved | given).items() if value}


def _answer(run: Invocation) -> None:
    run.answer(run.client.get("/workspace") | {"review_policy": run.client.get("/review-policy")}, _settings)


def _settings(workspace: Json) -> str:
    own = {name: value for name, value in workspace.items() if name not in ("id", "synonyms", "review_policy")}
    policy = workspace["review_policy"]
    return layout.fields(own | policy | {"blocking_kinds": policy["blocking_kinds"] or options.NONE})
