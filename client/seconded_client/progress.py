"""Following a worker's progress, but not for ever."""

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from seconded_client.errors import ApiError, UnfinishedError
from seconded_client.types import Json

if TYPE_CHECKING:
    from seconded_client.client import Client

FIRST_PAUSE = 0.05
LONGEST_PAUSE = 1.0
PREVIEW_PATIENCE = 900

BUSY = ("drafting", "queued", "running")

OnProgress = Callable[[float], object]


def watch(client: "Client", route: str, document: Json, patience: float) -> Iterator[Json]:
    """A job or a promotion as it changes, until it settles or has shown no progress for `patience` seconds."""
    deadline, pause = time.monotonic() + patience, FIRST_PAUSE
    yield document
    while document["status"] in BUSY and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)
        before, document = document, client.get(f"{route}/{document['id']}")
        if document != before:
            deadline = time.monotonic() + patience
            yield document


def wait_for_preview(
    client: "Client", path: str, answer: Json, patience: float = PREVIEW_PATIENCE, on_progress: OnProgress | None = None
) -> Json:
    """If the answer is a large import, which a job reads, the preview or the error that a small one gives at once."""
    if path.strip("/").partition("/")[0] != "imports" or "items" not in answer:
        return answer
    if answer.get("status") == "reading":
        for job in watch(client, "/jobs", client.get(f"/jobs/{answer['job']}"), patience):
            if on_progress:
                on_progress(job["progress"])
        answer = client.get(f"/imports/{answer['id']}")
    if answer.get("status") == "reading":
        raise UnfinishedError(
            f"No worker has finished reading the import {answer['id']} in time. "
            "If nothing moves, run `seconded doctor` on the server."
        )
    if error := answer.get("error"):
        raise ApiError(error["status"], error["code"], error["detail"])
    return answer
