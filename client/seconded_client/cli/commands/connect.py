"""Plugging Seconded into an agent, and out again."""

import json
from itertools import groupby
from typing import TYPE_CHECKING

import click

from seconded_client import settings
from seconded_client.agent_config.agents import AGENTS, Agent
from seconded_client.cli import layout, terminal
from seconded_client.cli.invocation import Command, Invocation
from seconded_client.errors import SecondedError
from seconded_client.types import Json

if TYPE_CHECKING:
    from seconded_client.agent_config.actions import Result

_agent = click.argument("name", type=click.Choice(list(AGENTS), case_sensitive=False))
_dry_run = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")


@click.command(cls=Command)
@_agent
@_dry_run
@click.option("--undo", is_flag=True, help="The same as `disconnect`.")
@click.option("--notes/--no-notes", default=None, help="Have hooks read the agent's own notes. At first, they do.")
@click.option("--import-notes/--no-import-notes", default=None, help="Send the notes that it has now, or do not ask.")
def connect(
    run: Invocation, name: str, dry_run: bool, undo: bool, notes: bool | None = None, import_notes: bool | None = None
) -> None:
    """Give an agent a key, Seconded's tools and its hooks.

    It adds to the agent's own config for your user, and leaves the rest as it is. It is safe to run again.
    """
    # The editors are slow to load, and every command imports this module.
    from seconded_client.agent_config import actions, records  # noqa: PLC0415

    agent = AGENTS[name]
    if undo:
        _disconnect(run, agent, dry_run=dry_run)
        return
    notes = records.wants_notes(name) if notes is None else notes
    result = actions.connect(agent, dry_run=dry_run, notes=notes)
    imports = False if dry_run or not (notes or import_notes) else import_notes
    _report(run, agent, result, dry_run=dry_run, undo=False, notes=_own_notes(agent, result, imports=imports))


@click.command(cls=Command)
@_agent
@_dry_run
def disconnect(run: Invocation, name: str, dry_run: bool) -> None:
    """Undo `connect`, and revoke the agent's key. Its memories stay."""
    _disconnect(run, AGENTS[name], dry_run=dry_run)


def _disconnect(run: Invocation, agent: Agent, *, dry_run: bool) -> None:
    from seconded_client.agent_config import actions  # noqa: PLC0415

    result = actions.disconnect(agent, dry_run=dry_run)
    _report(run, agent, result, dry_run=dry_run, undo=True, notes={"read": [], "imported": None})


def _own_notes(agent: Agent, result: "Result", *, imports: bool | None) -> Json:
    """With `imports` None, the person is asked if there is one."""
    from seconded_client.agent_config import notes  # noqa: PLC0415

    places, imported = notes.places(agent), None
    if imports is None and terminal.is_interactive() and (count := notes.count_files(agent)):
        question = f"{agent.title} has notes already, in {', '.join(places)} (files: {count}). Import them, masked?"
        imports = click.confirm(terminal.one_line(question), err=True)
    if imports and (login := settings.saved_login(agent.name)):
        try:
            imported, warnings = notes.import_existing(agent, login)
        except SecondedError as error:
            problem = f"{agent.title} is connected, but not all of its notes were imported ({error})."
            raise SecondedError(f"{problem} Run this again.") from error
        result.warnings.extend(warnings)
    return {"read": places if result.reads_notes else [], "imported": imported}


def _report(run: Invocation, agent: Agent, result: "Result", *, dry_run: bool, undo: bool, notes: Json) -> None:
    report = {
        "agent": agent.name,
        "dry_run": dry_run,
        "key": result.key,
        "key_file": str(settings.login_file(agent.name)),
        "changes": [change._asdict() for change in result.changes],
        "notes": notes,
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
    read, imported = report["notes"]["read"], report["notes"]["imported"]
    notes = [
        layout.section("The hooks send what changes in its own notes, masked, unless you pass --no-notes", *read),
        "" if imported is None else f"Notes imported: {imported}.",
    ]
    if not (files or key):
        state = "not connected" if undo else "connected already"
        return layout.paragraphs(f"{agent.title} is {state}.{'' if imported else ' Nothing was changed.'}", *notes)
    done = f"{agent.title} is {'disconnected' if undo else 'connected'}."
    return layout.paragraphs(
        *files,
        layout.section(report["key_file"], key),
        *notes,
        "That is what would change. Nothing was changed." if report["dry_run"] else done,
        layout.section("Next", *report["next_steps"]),
    )


def _line(change: Json) -> str:
    if change["action"] == "removed":
        return f"- {change['entry']}"
    sign = "+" if change["action"] == "added" else "~"
    return f"{sign} {change['entry']}: {json.dumps(change['value'], ensure_ascii=False)}"
