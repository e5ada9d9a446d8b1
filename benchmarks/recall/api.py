"""A client with one keep-alive connection. It never retries, and adds as little as it can to the time it measures."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from http.client import HTTPConnection, HTTPException
from typing import Any, NamedTuple

from benchmarks.recall.report import Failure

BATCH = 500
BATCH_CHARACTERS = 2_000_000
BUDGET = 1_000_000
# The server closes a connection that has been idle for two seconds.
IDLE_SECONDS = 1


class Timed(NamedTuple):
    answer: Any
    milliseconds: float


class Caller:
    def __init__(self, port: int, key: str) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=120)
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._used_at = float("-inf")

    def timed(self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None) -> Timed:
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            if time.monotonic() > self._used_at + IDLE_SECONDS:
                self._connection.close()
                self._connection.connect()
            started = time.perf_counter()
            self._connection.request(method, f"/api/v1{path}", content, {**self._headers, **(headers or {})})
            response = self._connection.getresponse()
            raw = response.read()
        except (OSError, HTTPException) as error:
            self._connection.close()
            raise Failure(f"{method} {path}: {error!r}") from error
        self._used_at = time.monotonic()
        if response.status >= 300:
            raise Failure(f"{method} {path}: {response.status} {raw[:300].decode(errors='replace')}")
        return Timed(json.loads(raw or "null"), (time.perf_counter() - started) * 1000)

    def get(self, path: str) -> Any:
        return self.timed("GET", path).answer

    def post(self, path: str, **body: Any) -> Any:
        return self.timed("POST", path, body).answer

    def delete(self, path: str) -> None:
        self.timed("DELETE", path)

    def recall(self, query: str, **options: Any) -> Timed:
        return self.timed("POST", "/recall", {"query": query, "budget": BUDGET, **options})

    def remember(self, memories: Sequence[Mapping[str, str]]) -> list[str]:
        """The id of each, in order."""
        size = min(BATCH, BATCH_CHARACTERS // max(len(memory["text"]) for memory in memories))
        batches = [memories[start : start + size] for start in range(0, len(memories), size)]
        return [each["id"] for batch in batches for each in self.post("/memories/batch", memories=batch)["results"]]

    def until_embedded(self, *, every: float = 1) -> None:
        if not (status := self.get("/status"))["embedder"]:
            raise Failure(f"The server has no embedder. {status['embedder_problem']}")
        wait_for("the embeddings", lambda: not self.get("/status")["pending_embeddings"], every=every)

    def finish(self, job: Mapping[str, Any]) -> Any:
        path = f"/jobs/{job['id']}"
        wait_for(f"the {job['kind']} job", lambda: self.get(path)["status"] in ("done", "failed"))
        if (job := self.get(path))["status"] == "failed":
            raise Failure(f"The {job['kind']} job failed: {job['error']}")
        return job["result"]


def wait_for(what: str, condition: Callable[[], object], *, every: float = 0.25, seconds: int = 1800) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"Waited {seconds} s for {what}.")
        time.sleep(every)
