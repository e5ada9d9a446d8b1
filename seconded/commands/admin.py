"""`seconded admin`: for the operator, on the server.

The models cannot be imported until Django is set up, and `--help` must work without it, so each command hands over
to `seconded.commands.admin_actions` by name.
"""

from importlib import import_module

import click

from governance.errors import Refusal
from seconded.commands import model, setup_django


def _run(function: str, **arguments: object) -> None:
    setup_django()
    try:
        click.echo(getattr(import_module("seconded.commands.admin_actions"), function)(**arguments))
    except Refusal as refusal:
        raise click.ClickException(refusal.detail) from None


@click.group()
def admin() -> None:
    """Make workspaces, members, keys and sign-in links, and restore snapshots. Run it on the server, while it is up."""


admin.add_command(model.model)


@admin.group()
def workspace() -> None:
    """Workspaces."""


@workspace.command("create")
@click.argument("slug")
@click.option("--name", default="", help="By default, the slug.")
@click.option("--time-zone", default="UTC", show_default=True)
@click.option("--language", type=click.Choice(["en", "zh-hans"]), default="en", show_default=True)
def create_workspace(**arguments: str) -> None:
    """Make a workspace, with its `general` collection."""
    _run("new_workspace", **arguments)


@workspace.command("list")
def list_workspaces() -> None:
    """Print each workspace's slug."""
    _run("workspace_slugs")


@admin.group()
def member() -> None:
    """Members."""


@member.command("add")
@click.argument("slug")
@click.argument("email")
@click.option("--role", type=click.Choice(["admin", "reviewer", "member"]), default="member", show_default=True)
@click.option("--name", default="", help="By default, the email address.")
def add_member(**arguments: str) -> None:
    """Add a person to a workspace, and print their one-time sign-in link."""
    _run("new_member", **arguments)


@member.command("link")
@click.argument("slug")
@click.argument("email")
def member_link(**arguments: str) -> None:
    """Print a new one-time sign-in link for a member."""
    _run("member_link", **arguments)


@member.command("make-admin")
@click.argument("slug")
@click.argument("email")
def make_admin(**arguments: str) -> None:
    """Make a member an admin, in a workspace that a restore or a takeover has left with none."""
    _run("make_admin", **arguments)


@member.command("clear-two-factor")
@click.argument("slug")
@click.argument("email")
def clear_two_factor(**arguments: str) -> None:
    """Remove a second factor and its recovery codes, for a member who has lost both."""
    _run("clear_two_factor", **arguments)


@admin.group()
def key() -> None:
    """Keys."""


@key.command("create")
@click.argument("slug")
@click.argument("email")
@click.option("--agent", default="", metavar="NAME", help="For this agent of the member's, which is made if it is new.")
def create_key(**arguments: str) -> None:
    """Print a new key, with every scope that its holder may have."""
    _run("new_key", **arguments)


@admin.group()
def snapshot() -> None:
    """Snapshots, of any workspace that the store has."""


@snapshot.command("list")
def list_snapshots() -> None:
    """Print the name of each snapshot in the store, oldest first."""
    _run("stored_snapshots")


@snapshot.command("restore")
@click.argument("source")
@click.option("--slug", default="", help="By default, the one that it had.")
@click.option("--take-over", is_flag=True, help="The old instance is gone, so this one may add to and prune its store.")
@click.option("--without-ledger", is_flag=True, help="Go on with no ledger, or a damaged one. Erased things come back.")
def restore_snapshot(**arguments: object) -> None:
    """Make a whole workspace from a snapshot, on an instance that does not have it.

    SOURCE is a name that `list` prints, or the path of a file with its `ledger` folder beside it.
    """
    _run("restore_whole", **arguments)
