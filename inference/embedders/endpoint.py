"""Ask an OpenAI-compatible endpoint for vectors, and trust nothing about what comes back."""

import json
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Self, TypeVar

import httpx2
import numpy as np

from inference.embedders.local import Prefixes
from inference.embedders.vector_rows import Rows, require_storable, unit_rows
from inference.model_files.catalogue import ModelUnavailable, short_digest
from inference.model_files.recipe import customary_prefixes

T = TypeVar("T")

MAX_CHARACTERS = 4000
_MAX_BYTES_PER_VECTOR = 400_000
# llama.cpp answers 500 to an input that is too long.
_MAY_BLAME_THE_INPUT = (400, 413, 422, 500)
_REMEDIES = {
    401: "check SECONDED_EMBEDDER_KEY",
    403: "check SECONDED_EMBEDDER_KEY",
    404: "check the address and SECONDED_EMBEDDER_MODEL",
    429: "check the account's quota and rate limit",
}


class Rejected(ModelUnavailable):
    """The endpoint may be well, and object only to what it was sent."""


@dataclass(frozen=True)
class Endpoint:
    """Its errors are safe to log and show: they never quote a reply, which can echo the key and the text."""

    url: str = field(repr=False)
    model: str
    key: str = field(default="", repr=False)
    batch: int = 10
    query_timeout: float = 2
    dimensions: int = 0
    query_prefix: str = ""
    passage_prefix: str = ""

    @classmethod
    def from_settings(cls, url: str, options: Mapping[str, str], prefixes: Prefixes) -> Self:
        if not (model := options.get("SECONDED_EMBEDDER_MODEL", "").strip()):
            raise ModelUnavailable("SECONDED_EMBEDDER is an address, so SECONDED_EMBEDDER_MODEL must name a model.")
        key = options.get("SECONDED_EMBEDDER_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ModelUnavailable("SECONDED_EMBEDDER_KEY must be one line of ASCII.")
        return cls(
            _embeddings_url(url),
            model,
            key,
            int(_number(options, "SECONDED_EMBEDDER_BATCH", int, default=cls.batch, most=2048)),
            _number(options, "SECONDED_EMBEDDER_TIMEOUT", float, default=cls.query_timeout, most=60),
            int(_number(options, "SECONDED_EMBEDDER_DIMENSIONS", int, default=0, most=65_536)),
            *prefixes.over(*customary_prefixes(model)),
        )

    @property
    def source(self) -> str:
        """Stands for every setting that shapes a vector."""
        return short_digest(self.url, self.model, self.dimensions, self.query_prefix, self.passage_prefix)

    def ask(self, texts: Sequence[str], *, seconds: float) -> Rows:
        """A unit row for each text, within that time in all."""
        deadline = time.monotonic() + seconds
        try:
            # A socket's timeout restarts at every byte, and nothing cancels a DNS look-up. A thread can be left behind.
            return in_background(lambda: self._ask(texts, deadline)).result(seconds)
        except (TimeoutError, httpx2.TimeoutException):
            raise ModelUnavailable(f"The embedding endpoint did not answer within {seconds:g} s.") from None
        except httpx2.HTTPError as error:
            raise ModelUnavailable(
                f"The embedding endpoint could not be reached ({type(error).__name__}); check its address."
            ) from None

    def _ask(self, texts: Sequence[str], deadline: float) -> Rows:
        batches = [texts[start : start + self.batch] for start in range(0, len(texts), self.batch)]
        parts = [_parse(self._post(batch, deadline), len(batch)) for batch in batches]
        if len({part.shape[1] for part in parts}) > 1:
            raise ModelUnavailable("The embedding endpoint gave vectors of different sizes.")
        return np.vstack(parts)

    def _post(self, texts: Sequence[str], deadline: float) -> bytes:
        # OpenAI refuses an empty input.
        inputs = [text[:MAX_CHARACTERS].encode(errors="replace").decode().strip() or "." for text in texts]
        body = {"model": self.model, "input": inputs, "encoding_format": "float"}
        sized = body | {"dimensions": self.dimensions} if self.dimensions else body
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        with _client().stream("POST", self.url, json=sized, headers=headers, timeout=left) as response:
            if not response.is_success:
                status = response.status_code
                kind = Rejected if status in _MAY_BLAME_THE_INPUT else ModelUnavailable
                raise kind(f"The embedding endpoint answered HTTP {status}; {_REMEDIES.get(status, 'see its log')}.")
            data = bytearray()
            for chunk in response.iter_bytes():
                data += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(data) > _MAX_BYTES_PER_VECTOR * len(texts):
                    raise ModelUnavailable("The embedding endpoint's reply is too large.")
            return bytes(data)


def in_background(work: Callable[[], T]) -> Future[T]:
    """Unlike an executor's threads, this one does not keep a stopping process waiting."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="endpoint", daemon=True).start()
    return future


@cache
def _client() -> httpx2.Client:
    return httpx2.Client(follow_redirects=False)


def _parse(reply: bytes, count: int) -> Rows:
    with suppress(ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        by_place = {item.get("index", place): item["embedding"] for place, item in enumerate(json.loads(reply)["data"])}
        rows = np.array([by_place[place] for place in range(count)], np.float64)
        if len(by_place) == count and rows.ndim == 2 and rows.size and (np.abs(rows) < 1e15).all():
            require_storable(rows.shape[1])
            return unit_rows(rows)
    raise ModelUnavailable("The embedding endpoint's reply is not one vector for each text; check its address.")


def _embeddings_url(text: str) -> str:
    with suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(text)
        if url.host and not url.userinfo and 0 <= (url.port or 0) < 2**16:
            return str(url.copy_with(path=url.path.rstrip("/").removesuffix("/embeddings") + "/embeddings"))
    raise ModelUnavailable("SECONDED_EMBEDDER must be a valid address, with no user name or password in it.")


def _number(options: Mapping[str, str], name: str, kind: Callable[[str], float], *, default: float, most: int) -> float:
    if not (text := options.get(name, "").strip()):
        return default
    with suppress(ValueError):
        if 0 < (number := kind(text)) <= most:
            return number
    raise ModelUnavailable(f"{name} must be a {'whole ' if kind is int else ''}number, above 0 and at most {most}.")
