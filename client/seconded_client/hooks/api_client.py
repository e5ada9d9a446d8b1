"""A hook's requests. They go by `urllib`, since the client's own HTTP library takes longer to load than a hook may."""

import json
import os
import re
import ssl
import sys
from base64 import b64encode
from functools import cache
from http.client import HTTPException
from typing import Any
from urllib import request
from urllib.parse import SplitResult, quote, unquote, urlsplit

from seconded_client.errors import ApiError, UnreachableError
from seconded_client.hooks.deadline import Deadline
from seconded_client.hooks.errors import HookError
from seconded_client.settings import API_ROOT, Login, is_loopback

MAX_ANSWER = 2_000_000


class ApiClient:
    def __init__(self, login: Login, deadline: Deadline) -> None:
        self.login = login
        self.deadline = deadline
        self.has_answered = False
        self._address = urlsplit(login.url)

    def post(self, path: str, body: dict[str, Any], most: int = MAX_ANSWER) -> dict[str, Any]:
        url, proxy = self.login.url, _proxy_for(self._address)
        if proxy and proxy.scheme != "http":  # `urllib` speaks only plain HTTP to a proxy.
            return self._post_by_library(path, body)
        try:
            status, content = self._exchange(path, body, proxy, most)
        except OSError as error:
            cause = getattr(error, "reason", None) or error
            if isinstance(cause, TimeoutError):
                raise HookError("timeout", f"{url} did not answer in time.") from error
            raise UnreachableError(f"{url} cannot be reached: {getattr(cause, 'strerror', None) or cause}") from error
        except (HTTPException, ValueError) as error:
            raise UnreachableError(f"{url} answered, but not in HTTP.") from error
        if 300 <= status < 400:
            raise UnreachableError(f"{url} redirects, which is not followed. Use the final address.")
        document = _parsed(content)
        if document is not None and 200 <= status < 300:
            self.has_answered = True
            return document
        if document and re.fullmatch(r"[a-z_]{1,60}", code := str(document.get("code", ""))):
            raise ApiError(status, code, "")
        # A proxy in front of the server may be the one to refuse.
        if code := {413: "too_large", 429: "rate_limited", 500: "server_error"}.get(status, ""):
            raise ApiError(status, code, "")
        raise UnreachableError(f"{url} answered {status}, and not as Seconded does.")

    def _exchange(self, path: str, body: dict[str, Any], proxy: SplitResult | None, most: int) -> tuple[int, bytes]:
        # With only these handlers, it follows no redirect and raises for no status.
        scheme, opener = self._address.scheme, request.OpenerDirector()
        opener.add_handler(request.HTTPSHandler(context=_tls()) if scheme == "https" else request.HTTPHandler())
        host = self._address.netloc.encode("idna").decode()
        url = f"{scheme}://{host}{quote(self._address.path, safe='/%')}{API_ROOT}{path}"
        headers = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "seconded-hook"}
        post = request.Request(url, json.dumps(body).encode(), headers | {"Authorization": f"Bearer {self.login.key}"})
        if proxy:
            post.set_proxy(f"{proxy.netloc.rpartition('@')[2]}{'' if proxy.port else ':80'}", "http")
        if proxy and proxy.username:
            pair = unquote(f"{proxy.username}:{proxy.password or ''}")
            post.add_header("Proxy-Authorization", f"Basic {b64encode(pair.encode()).decode()}")
        with opener.open(post, timeout=self.deadline.left() or 0.001) as answer:
            return answer.status, answer.read(most)

    def _post_by_library(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        from seconded_client.transport import Transport  # noqa: PLC0415

        transport = Transport(self.login, self.deadline.left(), retries=False)
        try:
            document = transport.send("POST", path, json=body)
        finally:
            transport.close()
        self.has_answered = True
        return document


def _proxy_for(address: SplitResult) -> SplitResult | None:
    proxies = request.getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or (address.scheme == "http" and is_loopback(address.geturl())):
        return None
    # People also write `*.example.com`, and spaces for commas, which `urllib` does not read.
    for exception in proxies.get("no", "").lower().replace(",", " ").split():
        suffix = "." + exception.lstrip("*.")
        if exception == "*" or any(f".{name}".endswith(suffix) for name in (address.hostname, address.netloc)):
            return None
    return urlsplit(proxy if "://" in proxy else f"http://{proxy}")


@cache
def _tls() -> ssl.SSLContext:
    """Trusts what the rest of the client trusts: the authorities that the environment names, or else the system's."""
    file, folder = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    if file or folder:
        return ssl.create_default_context(cafile=file or None, capath=None if file else folder)
    # From a folder of hashed names, only the certificate that is needed is read. A bundle is parsed whole.
    folder = ssl.get_default_verify_paths().capath
    if sys.platform == "linux" and folder and any(name.endswith(".0") for name in os.listdir(folder)):  # noqa: PTH208
        return ssl.create_default_context(capath=folder)
    import truststore  # noqa: PLC0415 (it comes with the HTTP library)

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _parsed(content: bytes) -> dict[str, Any] | None:
    try:
        document = json.loads(content)
    except ValueError:
        return None
    return document if isinstance(document, dict) else None
