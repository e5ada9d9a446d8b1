"""Agents' sessions, and capture from them."""

from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import path_of
from seconded_client.cli.terminal import one_line
from seconded_client.types import Json


@click.group(cls=Group)
def session() -> None:
    """Replay and erase your agents' sessions."""


@session.command("list")
@click.option("--agent", metavar="NAME")
@click.option("--name", help="What the agent calls the session.")
@options.switch("open", "Only those that are running, or have ended.")
@options.limit
def list_sessions(run: Invocation, **query: Any) -> None:
    """List them, newest first."""
    run.answer_list("/sessions", "id agent active_at events memories ending opening", **query)


@session.command()
@options.identifier
def replay(run: Invocation, prefix: str) -> None:
    """Show its events in order."""
    path = path_of(run.client, "/sessions", prefix)
    run.answer_each(f"{path}/events", lambda events: layout.paragraphs(*map(_event, events)))


@session.command()
@options.identifier
def end(run: Invocation, prefix: str) -> None:
    """End it, and capture what is left in it."""
    run.answer(run.client.post(f"{path_of(run.client, '/sessions', prefix)}/end"), lambda _session: "Ended.")


@session.command()
@options.identifier
@click.option("--memories", is_flag=True, help="Also erase the memories that were captured from it.")
@options.yes
def erase(run: Invocation, prefix: str, memories: bool, yes: bool) -> None:
    """Erase its events, for good."""
    path = path_of(run.client, "/sessions", prefix)
    found = run.client.get(path)
    captured = f" and its {found['memories']} memories" if memories else ""
    run.confirm(f"Erase its {found['events']} events{captured}? This cannot be undone.", yes=yes)
    run.client.delete(f"{path}?memories={str(memories).lower()}")
    run.tell("Erased.")


@click.group(cls=Group)
def capture() -> None:
    """Pause and resume capture, for all of your agents."""


@capture.command()
def status(run: Invocation) -> None:
    """Say whether it is paused."""
    run.answer(run.client.get("/capture"), _state)


@capture.command()
def pause(run: Invocation) -> None:
    """Store nothing that is said from now on. Recall goes on."""
    run.answer(run.client.patch("/capture", {"paused": True}), _state)


@capture.command()
def resume(run: Invocation) -> None:
    """Store sessions again. What was said during the pause stays out."""
    run.answer(run.client.patch("/capture", {"paused": False}), _state)


def _state(capture: Json) -> str:
    return "Capture is paused." if capture["paused"] else "Capture is on."


def _event(event: Json) -> str:
    who = event["role"] or f"{event['type'].replace('_', ' ')} {event['name']}".strip()
    heading = f"{layout.moment(event['occurred_at'])}  {who}"
    text = event["text"] or ("[erased]" if event["redacted"] else "")
    captured = [f"→ memory {memory}" for memory in event["memories"]]
    return layout.section(heading, text, *captured) if text else one_line(heading)
