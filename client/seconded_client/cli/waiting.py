"""Waiting for a worker, but not for ever."""

import time
from collections.abc import Callable, Iterator

from seconded_client.cli.failures import Exit, Failure
from seconded_client.cli.invocation import Invocation
from seconded_client.cli.layout import short
from seconded_client.client import Client
from seconded_client.shapes import Json

FIRST_PAUSE = 0.05
LONGEST_PAUSE = 1.0
CHECK_PATIENCE = 60

_BUSY = ("drafting", "queued", "running")


def watch(client: Client, route: str, document: Json, patience: float) -> Iterator[Json]:
    """A job or a promotion as it changes, until it settles or has shown no progress for `patience` seconds."""
    deadline, pause = time.monotonic() + patience, FIRST_PAUSE
    yield document
    while document["status"] in _BUSY and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)
        before, document = document, client.get(f"{route}/{document['id']}")
        if document != before:
            deadline = time.monotonic() + patience
            yield document


def wait_for(client: Client, route: str, document: Json, patience: float) -> Json:
    *_earlier, latest = watch(client, route, document, patience)
    return latest


def once_checked(client: Client, promotions: list[Json]) -> list[Json]:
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
    if document["status"] in _BUSY:
        raise Failure(
            f"The {noun} is still {document['status']}: no worker has finished it in time. Look again with "
            f"`seconded {noun} show {short(document['id'])}`. If nothing moves, run `seconded doctor` on the server.",
            Exit.UNFINISHED,
        )


def require_done(job: Json) -> None:
    require_settled("job", job)
    if job["status"] == "failed":
        raise Failure(f"The job failed: {job['error']}")
