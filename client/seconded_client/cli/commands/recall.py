"""Evidence packs."""

from typing import Any

import click

from seconded_client.cli import options, terminal
from seconded_client.cli.invocation import Command, Invocation
from seconded_client.errors import SecondedError


@click.command(cls=Command)
@click.argument("query", type=options.text_or_stdin)
@options.context("Where you are working, on top of SECONDED_CONTEXT.")
@options.where
@click.option("--turns", type=int, metavar="N", help="Add the session's latest turns.")
@click.option("--topic", help="The kind of problem, if you know it.")
@click.option("--deep", is_flag=True, default=None, help="Have the best matches reread. Much slower.")
@click.option("--unasked", is_flag=True, default=None, help="Give only what a hook would, for this prompt.")
@click.option("--limit", type=int, metavar="N", help="The most items. 10 by default.")
@click.option("--budget", type=int, metavar="TOKENS", help="The most tokens. 2,000 by default.")
@click.option("--session", help="The agent's run, by any name.")
def recall(run: Invocation, query: str, **fields: Any) -> None:
    """Print the evidence pack for a query.

    It holds signed-off knowledge and your own memories, ready to put in a prompt. Once it has printed a
    correction, it tells the server so.
    """
    pack = run.client.recall(query, **fields)
    run.answer(pack, lambda pack: pack["text"])
    for notice in pack["notices"]:
        terminal.note(notice)
    if pack["corrections"]:
        try:
            run.client.acknowledge(pack["receipt"])
        except SecondedError as error:
            # The pack is already out, and a caller that saw a failure would throw it away.
            terminal.note(f"The corrections were not acknowledged, so they may come again: {error}")
