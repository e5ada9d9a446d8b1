"""The few verbs that agents need, and plain access to every other route."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from typing import IO, Any, Self, Unpack, cast
from urllib.parse import parse_qsl, quote, urlsplit

from seconded_client import settings
from seconded_client.context import current, merged
from seconded_client.errors import ApiError
from seconded_client.masking import mask_value
from seconded_client.privacy import without_private, without_secrets_or_private
from seconded_client.progress import PREVIEW_PATIENCE, OnProgress, wait_for_preview
from seconded_client.types import (
    Answer,
    AskFields,
    BriefingFields,
    Event,
    Json,
    Lesson,
    LessonFields,
    Logged,
    Memory,
    Outcome,
    OutcomeFields,
    Pack,
    RecallFields,
    Receipt,
    Result,
)

_AMEND_TRIES = 5
_FREE_TEXT = [
    *["text", "query", "question", "quote", "evidence", "tags"],
    *["applies_when", "not_when", "comment", "correction"],
]


class Client:
    """Calls one server with one key. What is not given comes from the environment, then from `seconded login`."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        context: Mapping[str, str] | None = None,
        timeout: float = 60,
    ) -> None:
        # The HTTP library is slow to load, and whatever only masks secrets imports this package too.
        from seconded_client.transport import Transport  # noqa: PLC0415

        login = settings.resolve(url, key)
        self.url = login.url
        self.context = merged(current(), context or {})
        self._transport = Transport(login, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def remember(self, text: str, **fields: Unpack[LessonFields]) -> Memory:
        """Keep a lesson, privately. One that is already known keeps its id."""
        return cast(Memory, self.post("/memories", self._outgoing({"text": text, **fields})))

    def remember_all(self, lessons: Iterable[Lesson]) -> list[Memory]:
        """Keep up to 500 lessons, all or none."""
        batch = self.post("/memories/batch", {"memories": [self._outgoing(lesson) for lesson in lessons]})
        return cast(list[Memory], batch["results"])

    def recall(self, query: str, **fields: Unpack[RecallFields]) -> Pack:
        """The evidence pack for a query. Its `text` is ready to put in a prompt."""
        return cast(Pack, self.post("/recall", self._outgoing({"query": query, **fields})))

    def brief(self, **fields: Unpack[BriefingFields]) -> Pack:
        """The pack that opens a session: corrections, pinned memories, preferences, and a little of what is new."""
        return cast(Pack, self.post("/briefing", self._outgoing(fields)))

    def ask(self, question: str, **fields: Unpack[AskFields]) -> Answer:
        """An answer with citations. While its status is `waiting`, `get("/ask/ID")` tells how it goes on."""
        return cast(Answer, self.post("/ask", self._outgoing({"question": question, **fields})))

    def log(self, session: str, events: Iterable[Event], *, capture: bool = True) -> Logged:
        """Add up to 499 events to a session. With `capture` they end a turn, and its lessons become memories."""
        ending = [{"type": "state", "name": "stopped"}] if capture else []
        batch = {"session": session, "events": [*map(masked, events), *ending]}
        return cast(Logged, self.post("/events", self._outgoing(batch)))

    def acknowledge(self, receipt: str) -> Receipt:
        """Say that a pack has reached its reader, who then counts as told of the corrections in it."""
        return cast(Receipt, self.post(f"/receipts/{quote(receipt, safe='')}/acknowledge"))

    def report_outcome(
        self, receipt: str, item: str, result: Result | None = None, **fields: Unpack[OutcomeFields]
    ) -> Outcome:
        """Say how an item on a receipt turned out, or suggest a correction. With no context, the receipt's counts."""
        report = {"receipt": receipt, "item": item, **({"result": result} if result else {}), **fields}
        return cast(Outcome, self.post("/outcomes", self._outgoing(report) if "context" in report else masked(report)))

    def get(self, path: str, /, **query: Any) -> Json:
        return self._transport.send("GET", path, params={k: v for k, v in query.items() if v is not None} or None)

    def each(self, path: str, /, **query: Any) -> Iterator[Json]:
        """Every row of a list, a page at a time."""
        while True:
            page = self.get(path, **query)
            yield from page["results"]
            if not page["next"]:
                return
            # Only its query is taken: behind a proxy, `next` may name a host or a scheme that the key must not go to.
            query = dict(parse_qsl(urlsplit(page["next"]).query))

    def post(self, path: str, body: Mapping[str, Any] | None = None, *, idempotency_key: str = "") -> Json:
        headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
        return wait_for_preview(self, path, self._write("POST", path, body or {}, headers))

    def patch(self, path: str, body: Mapping[str, Any]) -> Json:
        return self._write("PATCH", path, body, {})

    def amend(self, path: str, change: Callable[[Json], Mapping[str, Any]]) -> Json:
        """Read it, and patch it with what `change` makes of that. If someone gets in between, start again."""
        for _try in range(_AMEND_TRIES - 1):
            try:
                return self._amend(path, change)
            except ApiError as error:
                if error.code != "precondition_failed":
                    raise
        return self._amend(path, change)

    def delete(self, path: str) -> None:
        self._transport.send("DELETE", path)

    def upload(
        self,
        path: str,
        files: Iterable[tuple[str, bytes]],
        /,
        *,
        on_progress: OnProgress | None = None,
        patience: float = PREVIEW_PATIENCE,
        **fields: str | list[str],
    ) -> Json:
        """Post a form with a `file` for each name and content.

        It waits for a large import to be read, until that has shown no progress for `patience` seconds. Meanwhile
        `on_progress` is called with the share that is done.
        """
        answer = self._transport.upload(path, fields, [("file", file) for file in files])
        return wait_for_preview(self, path, answer, patience, on_progress)

    def download(self, path: str, body: Mapping[str, Any], into: IO[bytes]) -> None:
        """Post to a route that answers with a file, like `/exports`, and write that out as it arrives."""
        self._transport.stream(path, dict(body), into)

    def _amend(self, path: str, change: Callable[[Json], Mapping[str, Any]]) -> Json:
        current = self.get(path)
        tag = self._transport.etag.removeprefix("W/")  # Ours are strong, until a proxy compresses the answer.
        return self._write("PATCH", path, change(current), {"If-Match": tag} if tag else {})

    def _write(self, method: str, path: str, body: Mapping[str, Any], headers: Mapping[str, str]) -> Json:
        content = json.dumps(dict(body), default=_as_text)
        return self._transport.send(
            method, path, content=content, headers={"Content-Type": "application/json", **headers}
        )

    def _outgoing(self, fields: Mapping[str, Any]) -> Json:
        return masked({**fields, "context": merged(self.context, fields.get("context") or {})})


def masked(fields: Mapping[str, Any]) -> Json:
    """The fields of a lesson, a query or a report, without the secrets and `<private>` spans in them."""
    safe = dict(fields)
    for name in _FREE_TEXT:
        if value := fields.get(name):
            safe[name] = (
                without_secrets_or_private(value)
                if isinstance(value, str)
                else [without_secrets_or_private(line) for line in value]
            )
    if context := fields.get("context"):
        safe["context"] = {key: mask_value(key, without_private(str(value))) for key, value in context.items()}
    return safe


def _as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
