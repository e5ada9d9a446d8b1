"""One request and its answer. The only module that knows the HTTP library."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import sleep
from typing import IO, Any, TypeVar

import httpx2

from seconded_client.errors import ApiError, SecondedError, SettingsError, UnreachableError
from seconded_client.settings import API_ROOT, Login, is_loopback
from seconded_client.shapes import Json

T = TypeVar("T")
_etag: ContextVar[str] = ContextVar("etag", default="")

CONNECT_TIMEOUT = 10
# The server reads every file before it answers.
UPLOAD_TIMEOUT = 900
# For a limit that resets in this many seconds. A longer wait is the caller's to choose.
LONGEST_WAIT = 10


class Transport:
    def __init__(self, login: Login, timeout: float) -> None:
        self._url = login.url
        self._longest_wait = min(LONGEST_WAIT, timeout / 2)
        try:
            self._http = httpx2.Client(
                base_url=login.url + API_ROOT,
                headers={"Authorization": f"Bearer {login.key}"} if login.key else {},
                timeout=httpx2.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT)),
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

    def send(self, method: str, path: str, **content: Any) -> Json:
        return self._patiently(lambda: self._read(self._http.request(method, _relative(path), **content)))

    def upload(self, path: str, fields: Json, files: list[tuple[str, tuple[str, bytes]]]) -> Json:
        timeout = httpx2.Timeout(max(self._http.timeout.read or 0, UPLOAD_TIMEOUT), connect=self._http.timeout.connect)
        return self.send("POST", path, data=fields, files=files, timeout=timeout)

    def stream(self, path: str, body: Json, into: IO[bytes]) -> None:
        self._patiently(lambda: self._download(path, body, into))

    def _patiently(self, attempt: Callable[[], T]) -> T:
        """What a limit refused was not done, so it is safe to send once more."""
        with self._failures_named():
            try:
                return attempt()
            except ApiError as error:
                if error.retry_after is None or error.retry_after > self._longest_wait:
                    raise
                sleep(error.retry_after)
            return attempt()

    def _download(self, path: str, body: Json, into: IO[bytes]) -> None:
        with self._http.stream("POST", _relative(path), json=body) as response:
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
        if status == httpx2.codes.TOO_MANY_REQUESTS:
            raise self._too_many(document, response.headers.get("Retry-After", ""))
        if isinstance(document, dict) and document.keys() >= {"code", "detail"}:
            raise ApiError(status, str(document["code"]), str(document["detail"]))
        raise UnreachableError(f"{self._url} answered {status} {response.reason_phrase}, and not as Seconded does.")

    def _too_many(self, document: object, retry_after: str) -> ApiError:
        """As REST says it, as MCP does, or from a proxy with a limit of its own."""
        seconds = int(retry_after) if retry_after.isdecimal() and len(retry_after) < 10 else None
        match document:
            case {"code": code, "detail": detail} | {"error": {"data": {"code": code, "detail": detail}}}:
                return ApiError(429, str(code), str(detail), seconds)
        return ApiError(429, "rate_limited", f"{self._url} has had too many requests. Try again later.", seconds)


def _relative(path: str) -> str:
    """A whole URL would take the key to whichever host it named."""
    return f"./{path.lstrip('/')}"
