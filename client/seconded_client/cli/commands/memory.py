"""Private memories."""

from collections.abc import Mapping
from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.invocation import Command, Group, Invocation
from seconded_client.cli.lookup import path_of
from seconded_client.client import masked
from seconded_client.types import Json

KINDS = click.Choice(["note", "fact", "case", "procedure", "profile", "preference", "correction", "summary"])
LAYERS = click.Choice(["episodic", "semantic", "skill"])

lesson_fields = options.combined(
    click.option("--kind", type=KINDS),
    click.option("--layer", type=LAYERS),
    options.context("Where it was learned."),
    options.tags_and_conditions,
    click.option("--quote", help="The words that were really spoken."),
    options.evidence,
    click.option("--confidence", type=click.FloatRange(0, 1)),
    options.switch("temporary", "A one-off: it holds only in the env where it was learned, and expires soon."),
    click.option("--session", help="The agent's run, by any name."),
    click.option("--speaker", help="Who said it."),
    options.time("--occurred-at", "When it happened: a date or an RFC 3339 time."),
    options.time("--expires-at", "A date, an RFC 3339 time, or `none`."),
)
memory_filter = options.combined(
    click.option("--kind", type=KINDS),
    click.option("--layer", type=LAYERS),
    click.option("--tag"),
    click.option("--session"),
    click.option("--agent", metavar="NAME", help="Written by this agent."),
    click.option("--words", help="Its text has all of these."),
    options.where,
    options.switch("pinned", "Only those that are pinned, or are not."),
    options.switch("temporary", "Only one-offs, or none."),
    click.option("--status", type=click.Choice(["active", "expired", "flagged", "archived", "merged"])),
    options.period("occurred", "happened"),
    options.period("expires", "expire"),
)


@click.command(cls=Command)
@click.argument("text", type=options.text_or_stdin)
@lesson_fields
def remember(run: Invocation, text: str, **fields: Any) -> None:
    """Keep a lesson, privately.

    With `-` for TEXT, it is read from standard input. Secrets are masked before it is sent.
    """
    run.answer(run.client.remember(text, **fields), _remembered)


@click.group(cls=Group)
def memory() -> None:
    """Read, change and erase your memories."""


@memory.command("list")
@memory_filter
@options.limit
def list_memories(run: Invocation, where: Mapping[str, str] | None = None, **query: Any) -> None:
    """List them, newest first."""
    pairs = ",".join(f"{key}={value}" for key, value in (where or {}).items())
    run.answer_list("/memories", _row, where=pairs or None, **query)


@memory.command()
@memory_filter
@click.option("--preview", is_flag=True, help="Only show what would be erased.")
@options.yes
def forget(run: Invocation, preview: bool, yes: bool, **wanted: Any) -> None:
    """Erase those that match a filter, after showing them."""
    found = run.client.post("/memories/forget", {"preview": True, **wanted})
    shown = found["results"]
    if preview or not shown:
        run.answer_page(found, lambda rows: layout.table(map(_row, rows)))
        return
    run.tell(layout.table(map(_row, shown)))
    run.confirm(f"Erase these {len(shown)} for good?", yes=yes)
    done = run.client.post("/memories/forget", {"preview": False, "ids": [each["id"] for each in shown]})
    left = found["count"] - len(shown)
    run.answer(done, lambda done: f"Erased {done['count']}." + (f" {left} more match: run it again." if left else ""))


@memory.command()
def statistics(run: Invocation) -> None:
    """Count them."""
    run.answer(run.client.get("/memories/statistics"), _counts)


@memory.command()
@options.identifier
def pin(run: Invocation, prefix: str) -> None:
    """Have it served at the start of each session."""
    _change(run, prefix, {"pinned": True})


@memory.command()
@options.identifier
def unpin(run: Invocation, prefix: str) -> None:
    """Have it served only when it is relevant."""
    _change(run, prefix, {"pinned": False})


@memory.command()
@options.identifier
def show(run: Invocation, prefix: str) -> None:
    """Show one in full."""
    run.answer(run.client.get(path_of(run.client, "/memories", prefix)), _in_full)


@memory.command()
@options.identifier
@click.option("--text", type=options.text_or_stdin, metavar="TEXT", help="`-` reads standard input.")
@lesson_fields
def edit(run: Invocation, prefix: str, **changes: Any) -> None:
    """Change the fields that are given.

    A repeated option replaces the whole list, and an empty one clears it.
    """
    options.require_changes(changes)
    _change(run, prefix, masked(changes))


@memory.command()
@options.identifier
def keep(run: Invocation, prefix: str) -> None:
    """Stop it from expiring or fading. A one-off stays tied to its env."""
    _change(run, prefix, {"expires_at": None})


@memory.command()
@options.identifier
def unflag(run: Invocation, prefix: str) -> None:
    """Put it back in recall, although what it was written from was retracted."""
    run.answer(run.client.post(f"{path_of(run.client, '/memories', prefix)}/unflag"), _in_full)


@memory.command()
@options.identifier
def archive(run: Invocation, prefix: str) -> None:
    """Take one out of recall, and keep it."""
    run.answer(run.client.post(f"{path_of(run.client, '/memories', prefix)}/archive"), _in_full)


@memory.command()
@options.identifier
def unarchive(run: Invocation, prefix: str) -> None:
    """Bring back one that was archived or merged."""
    run.answer(run.client.post(f"{path_of(run.client, '/memories', prefix)}/unarchive"), _in_full)


@memory.command("open")
@options.identifier
def open_memory(run: Invocation, prefix: str) -> None:
    """Let all of your agents read it."""
    _change(run, prefix, {"open": True})


@memory.command()
@options.identifier
def close(run: Invocation, prefix: str) -> None:
    """Leave it to you and the agent that wrote it."""
    _change(run, prefix, {"open": False})


@memory.command()
@options.identifier
@options.yes
def erase(run: Invocation, prefix: str, yes: bool) -> None:
    """Erase it and every copy of it, for good."""
    path = path_of(run.client, "/memories", prefix)
    if not yes:
        run.confirm(f"Erase {layout.title_or_id(run.client.get(path))}? This cannot be undone.", yes=False)
    run.client.delete(path)
    run.tell("Erased.")


@memory.command()
@options.identifier
def history(run: Invocation, prefix: str) -> None:
    """Show what it said before each edit."""
    path = path_of(run.client, "/memories", prefix)
    run.answer_each(f"{path}/history", lambda wordings: layout.paragraphs(*map(_earlier, wordings)))


@memory.command()
@options.identifier
def sightings(run: Invocation, prefix: str) -> None:
    """List each occasion on which it was written."""
    run.answer_list(f"{path_of(run.client, '/memories', prefix)}/sightings", "occurred_at echo place session quote")


def _change(run: Invocation, prefix: str, changes: Json) -> None:
    run.answer(run.client.patch(path_of(run.client, "/memories", prefix), changes), _in_full)


def _remembered(memory: Mapping[str, Any]) -> str:
    lines = [f"Remembered {memory['id']} ({layout.sightings(**memory['sightings'])})."]
    if memory["temporary"] and memory["expires_at"]:
        lines.append(
            f"It is a one-off, and expires on {layout.moment(memory['expires_at'])} unless its owner keeps it."
        )
    return "\n".join(lines)


def _row(memory: Json) -> Json:
    return {
        **layout.pick(memory, "id kind status"),
        "one-off": memory["temporary"],
        **layout.pick(memory, "agent created_at title"),
    }


def _in_full(memory: Json) -> str:
    facts = {
        **layout.pick(memory, "id status flagged_for kind layer"),
        "one-off": memory["temporary"],
        "tags": layout.one_line_value(memory["tags"]),
        **layout.pick(
            memory, "context applies_when not_when quote said speaker evidence confidence agent open pinned session"
        ),
        "seen": layout.sightings(**memory["sightings"]),
        **layout.pick(memory, "occurred_at expires_at"),
    }
    text = memory["text"] or f"It is {memory['status']}, so an agent is not shown its text."
    return layout.paragraphs(layout.fields(facts), layout.indented(text))


def _earlier(wording: Json) -> str:
    terms = layout.fields(layout.pick(wording, "quote applies_when not_when"))
    return layout.section(f"Until {layout.moment(wording['replaced_at'])}", wording["text"], terms)


def _counts(counts: Json) -> str:
    def listed(groups: Mapping[str, int]) -> str:
        return ", ".join(f"{name or '(none)'} {count}" for name, count in groups.items())

    return layout.fields({name: listed(value) if isinstance(value, dict) else value for name, value in counts.items()})
