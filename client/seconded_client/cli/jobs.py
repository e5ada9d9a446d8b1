"""Waiting for a worker, but not for ever."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import click

from seconded_client.cli.failures import Exit, Failure
from seconded_client.cli.invocation import Invocation
from seconded_client.cli.layout import short
from seconded_client.client import Client
from seconded_client.progress import BUSY, LONGEST_PAUSE, OnProgress, watch
from seconded_client.types import Json

CHECK_PATIENCE = 60


@contextmanager
def progress_bar(label: str) -> Iterator[OnProgress]:
    """On a terminal, from the first time that it is given the share that is done."""
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(click.progressbar(length=100, label=label, file=sys.stderr)))

        def show(share: float) -> None:
            if sys.stderr.isatty():
                bar().update(round(share * 100) - bar().pos)

        yield show


def wait_for(client: Client, route: str, document: Json, patience: float) -> Json:
    *_earlier, latest = watch(client, route, document, patience)
    return latest


def wait_for_check(client: Client, promotions: list[Json]) -> list[Json]:
    """Promotions as they are when the entailment model has read them, or has got no further for a while."""
    deadline, checked = time.monotonic() + CHECK_PATIENCE, []
    for promotion in promotions:
        while _awaits_check(promotion) and time.monotonic() < deadline:
            time.sleep(LONGEST_PAUSE / 5)
            if not _awaits_check(promotion := client.get(f"/promotions/{promotion['id']}")):
                deadline = time.monotonic() + CHECK_PATIENCE
        checked.append(promotion)
    return checked


def _awaits_check(promotion: Json) -> bool:
    return (promotion["status"], promotion["model_check"]) == ("in_review", "pending")


def follow(run: Invocation, started: Json, patience: int, view: Callable[[Json], str]) -> Json:
    """Wait for a job, show its result, and fail if it did."""
    finished = wait_for(run.client, "/jobs", started, patience)
    if run.as_json or finished["result"]:
        run.answer(finished, lambda job: view(job["result"]))
    require_done(finished)
    return finished


def require_settled(noun: str, document: Json) -> None:
    if document["status"] in BUSY:
        raise Failure(
            f"The {noun} is still {document['status']}: no worker has finished it in time. Look again with "
            f"`seconded {noun} show {short(document['id'])}`. If nothing moves, run `seconded doctor` on the server.",
            Exit.UNFINISHED,
        )


def require_done(job: Json) -> None:
    require_settled("job", job)
    if job["status"] == "failed":
        raise Failure(f"The job failed: {job['error']}")
