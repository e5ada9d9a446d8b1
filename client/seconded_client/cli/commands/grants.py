"""Grants, and who can see what. A collection and an entry share most of these commands."""

from collections.abc import Callable

import click

from seconded_client.cli import layout, options
from seconded_client.cli.invocation import Command, Invocation
from seconded_client.cli.lookup import member_id, team_id
from seconded_client.client import Client
from seconded_client.types import Json

COLUMNS = "right member team"
NO_ACCESS = "no access"


def add_grant_commands(group: click.Group, metavar: str, path_of: Callable[[Client, str], str]) -> None:
    @group.command()
    @click.argument("target", metavar=metavar)
    def grants(run: Invocation, target: str) -> None:
        """List who has been granted what on it."""
        run.answer_list(f"{path_of(run.client, target)}/grants", COLUMNS)

    @group.command()
    @click.argument("target", metavar=metavar)
    @click.argument("right", type=click.Choice(["view", "propose", "review", "manage", options.NONE]))
    @click.option("--member", metavar="EMAIL")
    @click.option("--team", metavar="NAME")
    def grant(run: Invocation, target: str, right: str, member: str = "", team: str = "") -> None:
        """Set the right that a member or a team holds on it.

        Each right includes those before it, and `none` takes the grant away.
        """
        if bool(member) == bool(team):
            raise click.UsageError("Give either --member or --team.")
        grantee = {"member": member_id(run.client, member)} if member else {"team": team_id(run.client, team)}
        run.answer(
            run.client.post(f"{path_of(run.client, target)}/grants", {**grantee, "right": options.nullable(right)}),
            lambda now: layout.table(layout.pick(each, COLUMNS) for each in now["results"]) or "No grant is left.",
        )

    @group.command()
    @click.argument("target", metavar=metavar)
    def access(run: Invocation, target: str) -> None:
        """List who can see it, and why."""
        run.answer_list(
            f"{path_of(run.client, target)}/access",
            lambda each: {"member": each["member"]["email"], **_explained(each, each["member"]["is_active"])},
        )


@click.command("access", cls=Command)
@click.argument("email", required=False)
def member_access(run: Invocation, email: str = "") -> None:
    """List what one can see, and why. By default you; anyone else, for admins."""
    path = f"/members/{member_id(run.client, email) if email else run.me['member']['id']}"
    is_active = run.client.get(path)["is_active"]

    def view(found: Json) -> str:
        collections = (
            {"collection": each["collection"]["slug"], **_explained(each, is_active)} for each in found["collections"]
        )
        entries = (
            {"id": each["entry"]["id"], "title": each["entry"]["title"], **_explained(each, is_active)}
            for each in found["entries"]
        )
        tables = layout.table(collections), layout.section("Single entries", layout.table(entries))
        return layout.paragraphs(*tables) or "Nothing."

    run.answer({part: list(run.client.each(f"{path}/access/{part}")) for part in ("collections", "entries")}, view)


def _explained(access: Json, is_active: bool) -> Json:
    why = "; ".join(map(_reason, access["reasons"])) or "restricted, and not granted"
    return {"right": access["right"] or NO_ACCESS, "why": why if is_active else f"suspended; otherwise {why}"}


def _reason(reason: Json) -> str:
    if reason["through"] == "role":
        return f"{reason['right']} by role"
    how = f"through the team {reason['team']['name']}" if reason["team"] else "by their own grant"
    return f"{reason['right']} on the {reason['on']} {how}"
