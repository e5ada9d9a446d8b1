"""The hook, for help and completion. A real run is taken past click by `hooks.fast_start`."""

import click

from seconded_client.cli import options


@click.command()
@click.argument("agent", type=click.Choice(["claude", "codex", "cursor", "gemini"]))
@options.context("Where the agent is working, on top of the project file and SECONDED_CONTEXT.")
@click.option("--notes", is_flag=True, help="Also send what changes in the agent's own notes.")
@click.option("--no-record", is_flag=True, help="After a tool, only match triggers, and do not record the call.")
def hook(agent: str, context: dict[str, str], notes: bool, no_record: bool) -> None:
    """Answer one of an agent's hooks.

    It reads the hook's JSON on standard input, prints a pack if there is one, and sends the session's events. It
    exits with 0 within two seconds, whatever happens. `seconded connect` installs it.
    """
    from seconded_client.hooks.command import main  # noqa: PLC0415

    flags = ["--notes"] * notes + ["--no-record"] * no_record
    main([agent, *flags, *(f"--context={key}={value}" for key, value in context.items())])
