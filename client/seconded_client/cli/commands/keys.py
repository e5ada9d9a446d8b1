"""Keys, and the agents that hold them."""

from typing import Any

import click

from seconded_client import settings
from seconded_client.agent_config.records import connected
from seconded_client.cli import layout, options, terminal
from seconded_client.cli.failures import Exit, Failure
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import path_of
from seconded_client.hooks import key_change
from seconded_client.types import Json

SCOPES = click.Choice(["recall", "remember", "propose", "review", "admin"])


@click.group(cls=Group)
def agent() -> None:
    """See and stop the agents that act for you."""


@agent.command("list")
def list_agents(run: Invocation) -> None:
    """List them. `key create --agent NAME` makes one."""
    run.answer_list("/agents", "id created_at name")


@agent.command()
@click.argument("name")
def stop(run: Invocation, name: str) -> None:
    """Revoke all of its keys. Its memories stay, and a new key brings it back."""
    agents = {row["name"]: row["id"] for row in run.client.each("/agents")}
    if name not in agents:
        raise Failure(f"You have no agent called “{name}”.")
    run.answer(run.client.post(f"/agents/{agents[name]}/stop"), lambda _agent: "Stopped.")


@click.group(cls=Group)
def key() -> None:
    """Make, rotate and revoke keys."""


@key.command("list")
def list_keys(run: Invocation) -> None:
    """List yours, or for an admin, everyone's."""
    run.answer_list("/keys", "id hint member agent last_used_at expires_at revoked_at scopes")


@key.command()
@click.option("--agent", metavar="NAME", help="For this agent of yours, which is made if it is new.")
@click.option(
    "--scope", "scopes", multiple=True, type=SCOPES, help="Repeat for each. By default, all that it may have."
)
@options.time("--expires-at", "A date or an RFC 3339 time.")
def create(run: Invocation, **fields: Any) -> None:
    """Print a new key, with at most the scopes and life of yours."""
    _show_once(run, run.client.post("/keys", fields))


@key.command()
@options.identifier
@click.option("--overlap-hours", type=int, metavar="N", help="How long the old key goes on working. By default, 0.")
def rotate(run: Invocation, prefix: str, **fields: Any) -> None:
    """Print a new key in place of one of yours, with the same scopes and length of life.

    If `login` or `connect` saved the old key on this machine, the new one is saved in its place.
    """
    path = path_of(run.client, "/keys", prefix)
    hint, saved = run.client.get(path)["hint"], {name: settings.saved_login(name) for name in ("", *connected())}
    key_change.note_keys_in_use()
    issued = run.client.post(f"{path}/rotate", fields)
    _show_once(run, issued)
    for name, login in saved.items():
        if login and login.url == run.client.url and login.key.endswith(hint):
            _save(login._replace(key=issued["key"], key_id=login.key_id and issued["id"]), name)


@key.command()
@options.identifier
def revoke(run: Invocation, prefix: str) -> None:
    """Stop a key from working, at once."""
    run.client.delete(path_of(run.client, "/keys", prefix))
    run.tell("Revoked.")


def _show_once(run: Invocation, issued: Json) -> None:
    run.answer(issued, lambda issued: str(issued["key"]))
    terminal.note(
        f"Key {layout.short(issued['id'])} may {layout.one_line_value(issued['scopes'])}. It is shown only once."
    )


def _save(login: settings.Login, agent_name: str) -> None:
    path = settings.login_file(agent_name)
    try:
        settings.save_login(login, agent_name)
    except OSError as error:
        raise Failure(f"{path} cannot be changed: {error.strerror}.", Exit.SETTINGS) from error
    terminal.note(f"It has replaced the old key in {path}.")
