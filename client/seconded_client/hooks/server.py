"""A POST over a bare socket. Loading an HTTP library, even Python's own, would use up a hook's whole allowance."""

import json
import os
import re
import socket
import sys
from binascii import b2a_base64
from functools import cache
from typing import TYPE_CHECKING, Any, BinaryIO
from urllib.parse import SplitResult, quote, unquote, urlsplit

from seconded_client.errors import ApiError, UnreachableError
from seconded_client.hooks.deadline import Deadline
from seconded_client.hooks.errors import HookError
from seconded_client.settings import API_ROOT, Login, is_loopback

if TYPE_CHECKING:
    from ssl import SSLContext

MAX_ANSWER = 2_000_000
_MAX_HEADERS, _MAX_LINE = 200, 16_384


class Server:
    def __init__(self, login: Login, deadline: Deadline) -> None:
        self.login = login
        self.deadline = deadline
        self.has_answered = False
        self._address = urlsplit(login.url)

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        url, proxy = self.login.url, _proxy_for(self._address)
        if proxy and proxy.scheme != "http":
            return self._post_by_library(path, body)
        try:
            status, content = self._exchange(path, json.dumps(body).encode(), proxy)
        except TimeoutError as error:
            raise HookError("timeout", f"{url} did not answer in time.") from error
        except OSError as error:
            raise UnreachableError(f"{url} cannot be reached: {error.strerror or error}") from error
        except ValueError as error:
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

    def _exchange(self, path: str, content: bytes, proxy: SplitResult | None) -> tuple[int, bytes]:
        address, is_secure = self._address, self._address.scheme == "https"
        host, port = _ascii(address.hostname or ""), address.port or (443 if is_secure else 80)
        authority = _ascii(address.netloc)
        target = quote(address.path, safe="/%") + API_ROOT + path
        headers = {
            "Host": authority,
            "Authorization": f"Bearer {self.login.key}",
            "User-Agent": "seconded-hook",
            "Accept": "application/json",
            "Content-Type": "application/json",
            "Content-Length": str(len(content)),
            "Connection": "close",
        }
        peer: Any = (_ascii(proxy.hostname or ""), proxy.port or 80) if proxy else (host, port)
        # As bytes, the name does not load the IDNA codec.
        with socket.create_connection((peer[0].encode(), peer[1]), self.deadline.left() or 0.001) as plain:
            if proxy and is_secure:
                _tunnel(plain, authority if address.port else f"{authority}:{port}", proxy)
            elif proxy:
                target, headers = f"http://{authority}{target}", headers | _credentials(proxy)
            with _tls().wrap_socket(plain, server_hostname=host) if is_secure else plain as connection:
                connection.sendall(_head("POST", target, headers) + content)
                with connection.makefile("rb") as answer:
                    status, fields = _read_head(answer)
                    return status, _read_body(answer, fields)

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
    def setting(name: str) -> str:
        return os.environ.get(name, os.environ.get(name.upper(), "")).strip()

    proxy = setting(f"{address.scheme}_proxy") or setting("all_proxy")
    if not proxy or (address.scheme == "http" and is_loopback(address.geturl())):
        return None
    for exception in setting("no_proxy").lower().replace(",", " ").split():
        suffix = "." + exception.lstrip("*.")
        if exception == "*" or any(f".{name}".endswith(suffix) for name in (address.hostname, address.netloc)):
            return None
    return urlsplit(proxy if "://" in proxy else f"http://{proxy}")


def _credentials(proxy: SplitResult) -> dict[str, str]:
    pair = f"{unquote(proxy.username or '')}:{unquote(proxy.password or '')}".encode()
    return {"Proxy-Authorization": f"Basic {b2a_base64(pair, newline=False).decode()}"} if proxy.username else {}


def _tunnel(connection: socket.socket, authority: str, proxy: SplitResult) -> None:
    connection.sendall(_head("CONNECT", authority, {"Host": authority, **_credentials(proxy)}))
    with connection.makefile("rb") as answer:
        status, _fields = _read_head(answer)
    if status != 200:
        raise OSError(f"the proxy answered {status}")


@cache
def _tls() -> "SSLContext":
    """Trusts what the rest of the client trusts: the authorities that the environment names, or else the system's."""
    import ssl  # noqa: PLC0415

    file, folder = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    if file or folder:
        return ssl.create_default_context(cafile=file or None, capath=None if file else folder)
    # From a folder of hashed names, only the certificate that is needed is read. A bundle is parsed whole.
    folder = ssl.get_default_verify_paths().capath
    if sys.platform == "linux" and folder and any(name.endswith(".0") for name in os.listdir(folder)):  # noqa: PTH208
        return ssl.create_default_context(capath=folder)
    import truststore  # noqa: PLC0415 (it comes with the HTTP library)

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _ascii(name: str) -> str:
    return name if name.isascii() else name.encode("idna").decode()


def _head(method: str, target: str, headers: dict[str, str]) -> bytes:
    lines = [f"{method} {target} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(lines).encode()


def _read_head(answer: BinaryIO) -> tuple[int, dict[bytes, bytes]]:
    if not (first := answer.readline(_MAX_LINE)):
        raise OSError("the connection was closed")
    _version, status, *_reason = first.split()
    fields: dict[bytes, bytes] = {}
    for _ in range(_MAX_HEADERS):
        if not (line := answer.readline(_MAX_LINE).strip().lower()):
            return _read_head(answer) if int(status) < 200 else (int(status), fields)
        name, _colon, value = line.partition(b":")
        fields[name] = value.strip()
    raise ValueError("too many headers")


def _read_body(answer: BinaryIO, fields: dict[bytes, bytes]) -> bytes:
    if fields.get(b"transfer-encoding") != b"chunked":
        return answer.read(min(abs(int(fields.get(b"content-length", MAX_ANSWER))), MAX_ANSWER))
    body = bytearray()
    while 0 < (size := int(answer.readline(_MAX_LINE).partition(b";")[0], 16)) <= MAX_ANSWER - len(body):
        body += answer.read(size)
        answer.readline(_MAX_LINE)
    return bytes(body)


def _parsed(content: bytes) -> dict[str, Any] | None:
    try:
        document = json.loads(content)
    except ValueError:
        return None
    return document if isinstance(document, dict) else None
