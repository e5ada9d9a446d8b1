"""The hash-chained record of every change."""

import sys
from pathlib import Path
from typing import Any, cast

import click

from seconded_client.cli import layout, options
from seconded_client.cli.downloads import save
from seconded_client.cli.failures import Failure
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.jobs import progress_bar
from seconded_client.cli.lookup import PAGE, member_id
from seconded_client.client import Client
from seconded_client.progress import watch
from seconded_client.types import Json

LONG_LOG = 20_000
PATIENCE = 30

filters = options.combined(
    click.option("--member", metavar="EMAIL", help="Only changes by this member and their agents."),
    click.option("--verb", help="Such as promotion.signed_off, or promotion for all of its verbs."),
    click.option("--target-type", metavar="TYPE", help="Only changes to this kind of object, such as entry."),
    click.option("--target", metavar="ID", help="Only changes to this. Its first 8 characters are enough."),
    click.option("--via", metavar="WAY", help="Only what came in this way, such as console, api, mcp or job."),
    options.period("created", "were made"),
)


@click.group(cls=Group)
def audit() -> None:
    """Read, export and verify the audit log. For admins."""


@audit.command("list")
@filters
@options.limit
def list_records(run: Invocation, **query: Any) -> None:
    """List changes, newest first."""
    run.answer_list("/audit", _row, **_with_member_id(run, query))


@audit.command()
@click.argument("path", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--format", "file_format", type=click.Choice(["jsonl", "csv"]), help="By default csv for a .csv, and else jsonl."
)
@filters
@options.yes
def export(run: Invocation, yes: bool, path: Path = Path("-"), file_format: str = "", **request: Any) -> None:
    """Write changes to a file, oldest first. With no PATH they go to standard output."""
    request = _with_member_id(run, request)
    request["format"] = file_format or ("csv" if path.suffix.lower() == ".csv" else "jsonl")
    if str(path) == "-":
        run.client.download("/audit/export", request, sys.stdout.buffer)
    else:
        save(run, "/audit/export", request, path, yes=yes)


@audit.command()
@click.option("--kept-head", metavar="HASH", help="A head from an earlier day, which the chain must pass through.")
def verify(run: Invocation, **query: Any) -> None:
    """Recompute the chain, and fail if it is broken."""
    if "kept_head" in query and not query["kept_head"].strip():
        # As from `--kept-head "$(cat lost-file)"`, which must not pass for a check.
        raise click.BadParameter("It is empty.", param_hint="--kept-head")
    verification = _verified_by_a_job(run.client, query) or run.client.get("/audit/verify", **query)
    run.answer(verification, lambda each: layout.fields(layout.pick(each, "intact records head")))
    if verification["broken_at"]:
        raise Failure(f"The audit chain is broken at record {verification['broken_at']}.")
    if not verification["intact"]:
        raise Failure("The audit chain does not pass through the head that you kept.")


def _verified_by_a_job(client: Client, query: Json) -> Json | None:
    """None if the log is short, or if no worker does it: the chain can be verified without one."""
    if client.get("/status")["revisions"]["overall"] <= LONG_LOG:
        return None
    with progress_bar("Verifying") as show:
        started = client.post("/audit/verify", query)
        for job in watch(client, "/jobs", started, PATIENCE):
            show(job["progress"])
    return cast(Json | None, job["result"])


def _with_member_id(run: Invocation, query: Json) -> Json:
    """The log still names those who have been removed."""
    if not (email := query.get("member")):
        return query
    removed = {each["email"]: each["id"] for each in run.client.each("/members", removed="true", limit=PAGE)}
    return query | {"member": removed.get(email.lower()) or member_id(run.client, email)}


def _row(record: Json) -> Json:
    return layout.pick(record, "sequence created_at via verb text")
