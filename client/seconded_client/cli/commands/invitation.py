"""Invitations."""

from typing import Any

import click

from seconded_client.cli.commands.people import ROLES
from seconded_client.cli.failures import Failure
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import complete, team_id
from seconded_client.types import Json

STATUSES = click.Choice(["sending", "open", "bounced", "void", "expired", "revoked", "accepted"])


@click.group(cls=Group)
def invitation() -> None:
    """Invite people to the workspace. For admins."""


@invitation.command("create")
@click.argument("emails", nargs=-1, required=True, metavar="EMAIL...")
@click.option("--role", type=ROLES, default="member", show_default=True)
@click.option("--team", "teams", multiple=True, metavar="NAME", help="Repeat for each.")
@click.option("--by", type=click.Choice(["email", "link"]), help="By default, email if the server sends it.")
def create_invitations(run: Invocation, emails: tuple[str, ...], teams: tuple[str, ...] = (), **fields: Any) -> None:
    """Email each person a link, or print the links to hand over. Each works once, for a week."""
    body = {"emails": "\n".join(emails), **fields}
    run.answer(run.client.post("/invitations", body | {"teams": [team_id(run.client, name) for name in teams]}), _made)


@invitation.command("list")
@click.option("--status", type=STATUSES)
def list_invitations(run: Invocation, **query: Any) -> None:
    """List them, newest first."""
    run.answer_list("/invitations", "id email role by status expires_at", **query)


@invitation.command("revoke")
@click.argument("which", metavar="EMAIL_OR_ID")
def revoke_invitation(run: Invocation, which: str) -> None:
    """Make one stop working."""
    run.client.delete(f"/invitations/{_id_of(list(run.client.each('/invitations')), which.strip().lower())}")
    run.tell("Revoked.")


def _id_of(invitations: list[Json], which: str) -> str:
    if "@" not in which:
        return complete(which, (each["id"] for each in invitations), "invitation")
    newest = next((each for each in invitations if each["email"] == which), None)
    if newest is None:
        raise Failure(f"There is no invitation to {which}.")
    return str(newest["id"])


def _made(answer: Json) -> str:
    lines = [f"{each['email']}  {each['link'] or 'is being emailed'}" for each in answer["results"]]
    lines += [f"{email}  is in the workspace already" for email in answer["already_members"]]
    return "\n".join(lines)
