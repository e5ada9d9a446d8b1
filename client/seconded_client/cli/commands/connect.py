"""Plugging Seconded into an agent, and out again."""

import json
from itertools import groupby

import click

from seconded_client import settings
from seconded_client.agent_config.agents import AGENTS, Agent
from seconded_client.cli import layout, terminal
from seconded_client.cli.invocation import Command, Invocation
from seconded_client.types import Json

_agent = click.argument("name", type=click.Choice(list(AGENTS), case_sensitive=False))
_dry_run = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")


@click.command(cls=Command)
@_agent
@_dry_run
@click.option("--undo", is_flag=True, help="The same as `disconnect`.")
def connect(run: Invocation, name: str, dry_run: bool, undo: bool) -> None:
    """Give an agent a key, Seconded's tools and its hooks.

    It adds to the agent's own config for your user, and leaves the rest as it is. It is safe to run again.
    """
    _change(run, AGENTS[name], dry_run=dry_run, undo=undo)


@click.command(cls=Command)
@_agent
@_dry_run
def disconnect(run: Invocation, name: str, dry_run: bool) -> None:
    """Undo `connect`, and revoke the agent's key. Its memories stay."""
    _change(run, AGENTS[name], dry_run=dry_run, undo=True)


def _change(run: Invocation, agent: Agent, *, dry_run: bool, undo: bool) -> None:
    # The editors are slow to load, and every command imports this module.
    from seconded_client.agent_config import actions  # noqa: PLC0415

    result = (actions.disconnect if undo else actions.connect)(agent, dry_run=dry_run)
    report = {
        "agent": agent.name,
        "dry_run": dry_run,
        "key": result.key,
        "key_file": str(settings.login_file(agent.name)),
        "changes": [change._asdict() for change in result.changes],
        "warnings": result.warnings,
        "next_steps": [],
    }
    if not dry_run and (result.changes or result.key == "created"):
        restart = f"Restart {agent.title}, if it is running."
        report["next_steps"] = [restart] if undo else [restart, *agent.next_steps, "Check it with `seconded doctor`."]
    run.answer(report, lambda report: _view(report, agent, undo=undo))
    for warning in result.warnings:
        terminal.note(warning)


def _view(report: Json, agent: Agent, *, undo: bool) -> str:
    files = [
        layout.section(file, *map(_line, changes))
        for file, changes in groupby(report["changes"], key=lambda change: change["file"])
    ]
    key = {"created": f"+ a key for the agent “{agent.name}”", "revoked": "- its key, revoked"}.get(report["key"], "")
    if not (files or key):
        return f"{agent.title} is {'not connected' if undo else 'connected already'}. Nothing was changed."
    done = f"{agent.title} is {'disconnected' if undo else 'connected'}."
    return layout.paragraphs(
        *files,
        layout.section(report["key_file"], key),
        "That is what would change. Nothing was changed." if report["dry_run"] else done,
        layout.section("Next", *report["next_steps"]),
    )


def _line(change: Json) -> str:
    if change["action"] == "removed":
        return f"- {change['entry']}"
    sign = "+" if change["action"] == "added" else "~"
    return f"{sign} {change['entry']}: {json.dumps(change['value'], ensure_ascii=False)}"
