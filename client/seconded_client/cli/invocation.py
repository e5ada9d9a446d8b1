"""What every command shares: `--json`, a connection, a way to answer and a way to ask."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from seconded_client.cli import layout, terminal
from seconded_client.cli.failures import Failure, failure_from
from seconded_client.client import Client
from seconded_client.errors import SecondedError
from seconded_client.types import Json

Document = TypeVar("Document", bound=Mapping[str, Any])

# Long enough for the server to preview the largest import.
TIMEOUT = 600


class Invocation:
    """One run of one command."""

    def __init__(self, context: click.Context, *, as_json: bool) -> None:
        self._context = context
        self.as_json = as_json

    @cached_property
    def client(self) -> Client:
        return self._context.with_resource(Client(timeout=TIMEOUT))

    @cached_property
    def me(self) -> Json:
        return self.client.get("/me")

    def answer(self, document: Document, view: Callable[[Document], str]) -> None:
        terminal.say(json.dumps(document, ensure_ascii=False) if self.as_json else view(document))

    def answer_list(
        self, path: str, row: str | Callable[[Json], Json], *, limit: int | None = None, **query: Any
    ) -> None:
        """A whole list as a table, or with a limit, its first page. `row` names the columns, or makes them."""
        columns = (lambda each: layout.pick(each, row)) if isinstance(row, str) else row
        self.answer_each(path, lambda rows: layout.table(map(columns, rows)), limit=limit, **query)

    def answer_each(
        self, path: str, view: Callable[[list[Json]], str], *, limit: int | None = None, **query: Any
    ) -> None:
        if limit:
            page = self.client.get(path, limit=limit, **query)
        else:
            page = {"results": list(self.client.each(path, **query)), "next": None}
        self.answer_page(page, view)

    def answer_page(self, page: Json, view: Callable[[list[Json]], str]) -> None:
        self.answer(page, lambda page: view(page["results"]))
        if not page["results"] and not self.as_json:
            terminal.note("There are none.")

    def tell(self, text: str) -> None:
        """Show what is for people only. Under `--json` it goes to standard error."""
        terminal.say(text, err=self.as_json)

    def confirm(self, question: str, *, yes: bool) -> None:
        if yes:
            return
        if not terminal.is_interactive():
            raise Failure("Nothing was done, because there is no terminal to ask on. Pass --yes to go ahead.")
        click.confirm(terminal.one_line(question), abort=True, err=True)


class Command(click.Command):
    """Calls its function with `run`, an Invocation, and leaves out the options that have no value.

    So `**fields` is just what the user typed, ready to send, and None in it means that they asked for null.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print the API's own JSON."))

    def invoke(self, ctx: click.Context) -> Any:
        ctx.params = {
            name: value
            for name, value in ctx.params.items()
            if value not in (None, (), {}) or ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE
        }
        ctx.params["run"] = Invocation(ctx, as_json=ctx.params.pop("as_json"))
        try:
            return super().invoke(ctx)
        except SecondedError as error:
            raise failure_from(error) from error


class Group(click.Group):
    command_class = Command
