"""Arguments and options that several commands take."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any, BinaryIO, TypeVar

import click

from seconded_client.settings import split_pair

F = TypeVar("F", bound=Callable[..., Any])

NONE = "none"
ENTRY_KINDS = click.Choice(["standard", "case", "profile", "procedure"])


def combined(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    return lambda function: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), function)


def nullable(value: str) -> str | None:
    return None if value == NONE else value


def slug(value: str) -> str:
    """A collection's slug. It becomes part of a path, where anything else could name another route."""
    if not re.fullmatch(r"[-\w]+", value):
        raise click.BadParameter("A slug has only letters, digits, hyphens and underscores.")
    return value


def text_of(file: BinaryIO) -> str:
    try:
        return file.read().decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise click.UsageError("The text is not in UTF-8.") from None


def text_or_stdin(value: str) -> str:
    return text_of(sys.stdin.buffer) if value == "-" else value


def require_changes(changes: Mapping[str, Any]) -> None:
    if not changes:
        raise click.UsageError("Give at least one option to change.")


def pairs(*names: str, metavar: str, **attributes: Any) -> Callable[[F], F]:
    """An option that is repeated to make a mapping."""

    def collect(context: click.Context, parameter: click.Parameter, values: Iterable[str]) -> dict[str, str]:
        try:
            return dict(map(split_pair, filter(None, values)))
        except ValueError:
            raise click.BadParameter(f"It must look like {metavar}.") from None

    return click.option(*names, multiple=True, metavar=metavar, callback=collect, **attributes)


def switch(name: str, description: str) -> Callable[[F], F]:
    """An option that turns a setting on or off, and leaves it alone when it is absent."""
    return click.option(f"--{name}/--no-{name}", default=None, help=description)


def time(name: str, description: str) -> Callable[[F], F]:
    return click.option(name, type=nullable, metavar="TIME", help=description)


def period(field: str, what: str) -> Callable[[F], F]:
    """The two options that filter a list by one of its times."""
    return combined(
        *(
            time(f"--{field}-{side}", f"Only those that {what} {side} this date or time.")
            for side in ("after", "before")
        )
    )


def context(description: str, *, required: bool = False) -> Callable[[F], F]:
    return pairs("--context", metavar="KEY=VALUE", required=required, help=f"{description} Repeat for each key.")


identifier = click.argument("prefix", metavar="ID")
where = pairs("--where", metavar="KEY=VALUE", help="Only memories learned under this context value. Repeat for each.")
collection = click.argument("slug", type=slug)
limit = click.option("--limit", type=click.IntRange(1, 500), metavar="N", help="Only the newest N, up to 500.")
comment = click.option("--comment", "-m", type=text_or_stdin, metavar="TEXT", help="`-` reads standard input.")
reason = click.option(
    "--comment", "-m", type=text_or_stdin, required=True, metavar="TEXT", help="Why. `-` reads standard input."
)
evidence = click.option(
    "--evidence", multiple=True, help="A link, log line or command that backs it up. Repeat for each."
)
yes = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
wait = click.option(
    "--wait",
    "patience",
    type=click.IntRange(min=0),
    default=120,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for a worker that shows no progress.",
)
tags_and_conditions = combined(
    click.option("--tag", "tags", multiple=True, help="Repeat for each."),
    click.option("--applies-when", multiple=True, metavar="CONDITION", help="All must hold. Repeat for each."),
    click.option("--not-when", multiple=True, metavar="CONDITION", help="Any one excludes. Repeat for each."),
)
