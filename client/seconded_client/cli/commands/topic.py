"""Topics: the workspace's kinds of problem."""

from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import id_of
from seconded_client.types import Json

ENTRIES = ("profile", "procedure")

by_slug = click.argument("slug", type=options.slug)
fields = options.combined(
    click.option("--name"),
    click.option("--example", "examples", multiple=True, metavar="QUESTION", help="Repeat for each."),
    click.option("--tag", "tags", multiple=True, help="Items that carry it rank a little higher. Repeat for each."),
    *(
        click.option(f"--{kind}", type=options.nullable, metavar="ID", help=f"The {kind} to serve with it, or `none`.")
        for kind in ENTRIES
    ),
)


@click.group(cls=Group)
def topic() -> None:
    """Name kinds of problem, so that recall favours their material."""


@topic.command("list")
def list_topics(run: Invocation) -> None:
    """List them."""
    run.answer_list(
        "/topics",
        lambda each: {"slug": each["slug"], "examples": len(each["examples"]), **layout.pick(each, "name tags")},
    )


@topic.command()
@by_slug
def show(run: Invocation, slug: str) -> None:
    """Show one, with its examples."""
    run.answer(run.client.get(f"/topics/{slug}"), _view)


@topic.command()
@by_slug
@fields
def create(run: Invocation, **given: Any) -> None:
    """Make one. For admins."""
    run.answer(run.client.post("/topics", _with_whole_ids(run, given)), _view)


@topic.command()
@by_slug
@fields
def edit(run: Invocation, slug: str, **changes: Any) -> None:
    """Change the fields that are given. For admins."""
    options.require_changes(changes)
    run.answer(run.client.patch(f"/topics/{slug}", _with_whole_ids(run, changes)), _view)


@topic.command()
@by_slug
@options.yes
def delete(run: Invocation, slug: str, yes: bool) -> None:
    """Delete one. Its entries stay. For admins."""
    name = run.client.get(f"/topics/{slug}")["name"]
    run.confirm(f"Delete the topic “{name}” and its examples?", yes=yes)
    run.client.delete(f"/topics/{slug}")
    run.tell("Deleted.")


def _with_whole_ids(run: Invocation, given: Json) -> Json:
    named = [kind for kind in ENTRIES if kind in given]
    return given | {kind: id_of(run.client, "/knowledge", given[kind]) if given[kind] else None for kind in named}


def _view(topic: Json) -> str:
    return layout.fields(layout.pick(topic, "slug name examples tags profile procedure"))
