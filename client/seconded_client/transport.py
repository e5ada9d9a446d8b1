"""One request and its answer. The only module that knows the HTTP library."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from random import SystemRandom
from time import monotonic, sleep
from typing import IO, Any, TypeVar

import httpx2

from seconded_client.errors import BUSY, ApiError, SecondedError, SettingsError, UnreachableError
from seconded_client.settings import API_ROOT, Login, is_loopback
from seconded_client.types import Json

T = TypeVar("T")
_etag: ContextVar[str] = ContextVar("etag", default="")

CONNECT_TIMEOUT = 10
# The server reads every file before it answers.
UPLOAD_TIMEOUT = 900
# For a limit that resets in this many seconds. A longer wait is the caller's to choose.
LONGEST_WAIT = 10
BUSY_RETRIES = 5
# The most that is added to a wait, as a share of it, so that those who were refused together do not return together.
JITTER = 0.5


class Transport:
    def __init__(self, login: Login, timeout: float, *, retries: bool = True) -> None:
        self._url = login.url
        self._timeout = timeout
        self._retries = retries
        self._longest_wait = min(LONGEST_WAIT, timeout / 2)
        try:
            self._http = httpx2.Client(
                base_url=login.url + API_ROOT,
                headers={"Authorization": f"Bearer {login.key}"} if login.key else {},
                follow_redirects=False,
                # A proxy could read the key, and could not reach this machine's server anyway.
                trust_env=not (login.url.startswith("http:") and is_loopback(login.url)),
            )
        except (httpx2.InvalidURL, ImportError, OSError, ValueError) as error:
            raise SettingsError(f"A connection to {login.url} cannot be set up: {error}") from error

    @property
    def etag(self) -> str:
        """Of the last answer that this thread or task got."""
        return _etag.get()

    def close(self) -> None:
        self._http.close()

    def send(self, method: str, path: str, *, seconds: float | None = None, **content: Any) -> Json:
        def attempt(timeout: httpx2.Timeout) -> Json:
            return self._read(self._http.request(method, _relative(path), timeout=timeout, **content))

        return self._patiently(attempt, seconds or self._timeout)

    def upload(self, path: str, fields: Json, files: list[tuple[str, tuple[str, bytes]]]) -> Json:
        return self.send("POST", path, data=fields, files=files, seconds=max(self._timeout, UPLOAD_TIMEOUT))

    def stream(self, path: str, body: Json, into: IO[bytes]) -> None:
        self._patiently(lambda timeout: self._download(path, body, into, timeout), self._timeout)

    def _patiently(self, attempt: Callable[[httpx2.Timeout], T], seconds: float) -> T:
        """What a limit or a busy workspace refused was not done, so it is safe to send again."""
        deadline = monotonic() + seconds
        refusals: list[ApiError] = []
        with self._failures_named():
            while True:
                began = monotonic()
                try:
                    return attempt(httpx2.Timeout(seconds, connect=min(seconds, self._timeout, CONNECT_TIMEOUT)))
                except ApiError as error:
                    refusals.append(error)
                    wait, now = self._wait_after(refusals), monotonic()
                    # A try that is cut short leaves it unknown whether it was done, which is worse than this refusal.
                    if wait is None or (seconds := deadline - now - wait) <= now - began:
                        raise
                sleep(wait)

    def _wait_after(self, refusals: list[ApiError]) -> float | None:
        """None if the last of them is final."""
        *earlier, last = refusals
        if not self._retries:
            return None
        if last.code == BUSY and len(earlier) < BUSY_RETRIES:
            return (last.retry_after or 1) * SystemRandom().uniform(1, 1 + JITTER)
        if last.status == httpx2.codes.TOO_MANY_REQUESTS and all(each.code == BUSY for each in earlier):
            is_soon = last.retry_after is not None and last.retry_after <= self._longest_wait
            return last.retry_after if is_soon else None
        return None

    def _download(self, path: str, body: Json, into: IO[bytes], timeout: httpx2.Timeout) -> None:
        with self._http.stream("POST", _relative(path), json=body, timeout=timeout) as response:
            if not (response.is_success and "Content-Disposition" in response.headers):
                response.read()
                self._read(response)
                raise UnreachableError(f"{self._url} answered with no file, and not as Seconded does.")
            for chunk in response.iter_bytes():
                into.write(chunk)

    @contextmanager
    def _failures_named(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.ReadTimeout, httpx2.WriteTimeout) as error:
            raise UnreachableError(f"{self._url} did not answer in time, and may still be working on it.") from error
        except httpx2.HTTPError as error:
            raise UnreachableError(f"{self._url} cannot be reached: {str(error) or type(error).__name__}") from error
        except UnicodeError as error:
            raise SecondedError("The request holds text that is not valid UTF-8.") from error

    def _read(self, response: httpx2.Response) -> Json:
        status = response.status_code
        _etag.set(response.headers.get("ETag", ""))
        if status == httpx2.codes.NO_CONTENT:
            return {}
        if response.is_redirect:
            target = response.headers.get("Location", "elsewhere")
            raise UnreachableError(f"{self._url} redirects to {target}, which is not followed. Use the final address.")
        try:
            document = response.json()
        except ValueError:
            document = None
        if isinstance(document, dict) and response.is_success:
            return document
        retry_after = response.headers.get("Retry-After", "")
        seconds = int(retry_after) if retry_after.isdecimal() and len(retry_after) < 10 else None
        match document:
            # As REST says it, and as MCP does.
            case {"code": code, "detail": detail} | {"error": {"data": {"code": code, "detail": detail}}}:
                raise ApiError(status, str(code), str(detail), seconds)
        if status == httpx2.codes.TOO_MANY_REQUESTS:  # From a proxy with a limit of its own.
            raise ApiError(status, "rate_limited", f"{self._url} has had too many requests. Try again later.", seconds)
        raise UnreachableError(f"{self._url} answered {status} {response.reason_phrase}, and not as Seconded does.")


def _relative(path: str) -> str:
    """A whole URL would take the key to whichever host it named."""
    return f"./{path.lstrip('/')}"
