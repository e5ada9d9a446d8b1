"""Which of one's own memories are worth promoting."""

import click

from seconded_client.cli import layout
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.lookup import ids_of
from seconded_client.types import Json

verbs = Group()


@verbs.command()
def suggestions(run: Invocation) -> None:
    """Say which of your memories are worth promoting, and why."""
    run.answer_each("/suggestions", lambda found: layout.paragraphs(*map(_suggestion, found)))


@verbs.command()
@click.argument("memories", metavar="MEMORY...", nargs=-1, required=True)
def dismiss(run: Invocation, memories: tuple[str, ...]) -> None:
    """Stop suggesting memories until there is new evidence."""
    run.client.post("/suggestions/dismiss", {"memories": ids_of(run.client, "/memories", memories)})
    run.tell("Dismissed.")


def _suggestion(suggestion: Json) -> str:
    titles = {layout.short(memory["id"]): layout.one_line_value(memory["title"]) for memory in suggestion["memories"]}
    facts = {"why": suggestion["reasons"], "promote": f"seconded promotion create {' '.join(titles)}"}
    return "\n".join([*map(layout.hanging, titles, titles.values()), layout.indented(layout.fields(facts))])
