"""Members and teams."""

from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.commands.grants import member_access
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import member_id, member_ids, team_id
from seconded_client.types import Json

ROLES = click.Choice(["admin", "reviewer", "member"])


@click.group(cls=Group)
def member() -> None:
    """List, add, change and remove the workspace's members."""


member.add_command(member_access)


@member.command("list")
@click.option("--removed", is_flag=True, help="List those who were removed instead.")
def list_members(run: Invocation, removed: bool) -> None:
    """List them."""
    run.answer_list("/members", _removed_facts if removed else _member_facts, removed=removed)


@member.command("add")
@click.argument("email")
@click.option("--role", type=ROLES, default="member", show_default=True)
@click.option("--name", help="By default, the email address.")
def add_member(run: Invocation, **fields: Any) -> None:
    """Add a person to the workspace. For admins."""
    run.answer(run.client.post("/members", fields), _member)


@member.command("edit")
@click.argument("email")
@click.option("--role", type=ROLES)
@click.option("--name")
@click.option("--active/--suspended", "is_active", default=None, help="A suspended member's keys stop working.")
def edit_member(run: Invocation, email: str, **changes: Any) -> None:
    """Rename or suspend one, or change their role. For admins."""
    options.require_changes(changes)
    run.answer(run.client.patch(f"/members/{member_id(run.client, email)}", changes), _member)


@member.command("remove")
@click.argument("email")
@click.option("--successor", metavar="EMAIL", help="Takes over their entries and reviews. By default, an admin.")
@click.option("--grant-access", is_flag=True, help="Let the successor review wherever there would be nobody.")
@options.yes
def remove_member(run: Invocation, email: str, yes: bool, grant_access: bool, successor: str = "") -> None:
    """End their keys and grants now, and erase their memories after the grace period. For admins, or to leave."""
    path = f"/members/{member_id(run.client, email)}/remove"
    body: Json = {"successor": member_id(run.client, successor)} if successor else {}
    body |= {"grant_access": True} if grant_access else {}
    run.confirm(f"Remove {email}, and erase their memories in {run.me['workspace']['grace_days']} days?", yes=yes)
    run.answer(run.client.post(path, body), lambda member: layout.fields(_removed_facts(member)))


@click.group(cls=Group)
def team() -> None:
    """Group members, for grants and review rules."""


@team.command("list")
def list_teams(run: Invocation) -> None:
    """List them."""
    run.answer_list("/teams", "name members")


@team.command("create")
@click.argument("name")
@click.option("--member", "emails", multiple=True, metavar="EMAIL", help="Repeat for each.")
def create_team(run: Invocation, name: str, emails: tuple[str, ...] = ()) -> None:
    """Make one. For admins."""
    run.answer(run.client.post("/teams", {"name": name, "members": member_ids(run.client, emails)}), _team)


@team.command("edit")
@click.argument("called", metavar="NAME")
@click.option("--name", help="Its new name.")
@click.option("--add", multiple=True, metavar="EMAIL", help="Repeat for each.")
@click.option("--remove", multiple=True, metavar="EMAIL", help="Repeat for each.")
def edit_team(
    run: Invocation, called: str, add: tuple[str, ...] = (), remove: tuple[str, ...] = (), **changes: Any
) -> None:
    """Rename one, or change who is in it. For admins."""
    path = f"/teams/{team_id(run.client, called)}"
    if not (add or remove):
        options.require_changes(changes)
    joining, leaving = set(member_ids(run.client, add)), set(member_ids(run.client, remove))

    def change(team: Json) -> Json:
        members = sorted(joining.union(each["id"] for each in team["members"]) - leaving)
        return changes | {"members": members} if add or remove else changes

    run.answer(run.client.amend(path, change), _team)


@team.command("delete")
@click.argument("name")
@options.yes
def delete_team(run: Invocation, name: str, yes: bool) -> None:
    """Delete one and its grants. For admins."""
    path = f"/teams/{team_id(run.client, name)}"
    run.confirm(f"Delete the team “{name}” and its grants?", yes=yes)
    run.client.delete(path)
    run.tell("Deleted.")


def _member_facts(member: Json) -> Json:
    return {**layout.pick(member, "email role"), "active": member["is_active"], "name": member["name"]}


def _removed_facts(member: Json) -> Json:
    return layout.pick(member, "email removed_at erase_at name")


def _member(member: Json) -> str:
    return layout.fields(_member_facts(member))


def _team(team: Json) -> str:
    return layout.fields(layout.pick(team, "name members"))
