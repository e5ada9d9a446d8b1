"""Jobs, and the schedules that start them."""

from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.jobs import follow
from seconded_client.cli.lookup import path_of
from seconded_client.types import Json

WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


@click.group(cls=Group)
def job() -> None:
    """Follow background work."""


@job.command("list")
@click.option("--status", type=click.Choice(["queued", "running", "done", "failed"]))
@click.option("--kind")
@options.limit
def list_jobs(run: Invocation, **query: Any) -> None:
    """List them, newest first."""
    run.answer_list(
        "/jobs", lambda job: _with_percent(layout.pick(job, "id kind status progress created_at error")), **query
    )


@job.command()
@options.identifier
def show(run: Invocation, prefix: str) -> None:
    """Show one, with its result."""
    run.answer(run.client.get(path_of(run.client, "/jobs", prefix)), _in_full)


@job.command()
@options.identifier
@options.wait
def retry(run: Invocation, prefix: str, patience: int) -> None:
    """Try a failed job again."""
    follow(run, run.client.post(f"{path_of(run.client, '/jobs', prefix)}/retry"), patience, layout.fields)


@click.group(cls=Group)
def schedule() -> None:
    """When the sweep, the snapshot and the email digest run. For admins."""


@schedule.command("list")
def list_schedules(run: Invocation) -> None:
    """List them."""
    run.answer_list("/schedules", _schedule_row)


@schedule.command()
@click.argument("name", type=click.Choice(["sweep", "snapshot", "digest"]))
@click.option("--every", type=click.Choice(["hour", "day", "week", "never"]))
@click.option("--at", metavar="HH:MM", help="In the workspace's time zone. For an hourly one, only the minute counts.")
@click.option("--weekday", type=click.Choice(WEEKDAYS, case_sensitive=False))
def edit(run: Invocation, name: str, **changes: Any) -> None:
    """Change one."""
    options.require_changes(changes)
    if "weekday" in changes:
        changes["weekday"] = WEEKDAYS.index(changes["weekday"]) + 1
    run.answer(run.client.patch(f"/schedules/{name}", changes), lambda each: layout.fields(_schedule_row(each)))


def _with_percent(job: Json) -> Json:
    return job | {"progress": f"{job['progress']:.0%}"}


def _in_full(job: Json) -> str:
    facts = layout.pick(job, "id kind status progress error tries created_at started_at next_try_at finished_at")
    result = layout.section("Result", layout.fields(job["result"] or {}))
    return layout.paragraphs(layout.fields(_with_percent(facts)), result)


def _schedule_row(schedule: Json) -> Json:
    day = WEEKDAYS[schedule["weekday"] - 1] if schedule["every"] == "week" else None
    # `at` is by the workspace's clock, and this is by the reader's.
    next_run = schedule["next_run_at"] and layout.moment(schedule["next_run_at"], with_zone=True)
    return {**layout.pick(schedule, "name every at"), "weekday": day, "next_run": next_run}
