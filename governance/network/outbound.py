"""Calling an address that a workspace's admin chose, and that therefore must not lead into the operator's network."""

import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from threading import Timer
from typing import Any, NamedTuple

import httpx2
from django.conf import settings
from django.utils.translation import gettext as _

from governance.errors import Invalid, Unavailable

MAX_URL = 2000
SECONDS = 15
LONGEST_ANSWER = 64 * 1024

Address = IPv4Address | IPv6Address

# IPv6 ranges whose addresses stand for IPv4 ones, or are private without Python knowing it.
_NAT64 = ip_network("64:ff9b::/96")
_NEVER_PUBLIC = [ip_network(each) for each in ("::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16", "fec0::/10")]


class Response(NamedTuple):
    status: int
    body: bytes


class NoResponse(Unavailable):
    """The request may have arrived, and so may have been acted on."""


def resolve(host: str, port: int) -> list[Address]:
    return [ip_address(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def clean_url(text: str) -> str:
    """What can be told without asking a name server. `send` checks the rest, each time."""
    try:
        url = httpx2.URL(text.strip())
    except (httpx2.InvalidURL, ValueError):
        url = httpx2.URL()
    is_plain = url.host and not url.userinfo and (url.port or 1) < 65536 and len(text) <= MAX_URL
    if url.scheme not in ("http", "https") or not is_plain:
        raise Invalid(_("Give an https:// address with no name or password in it."), field="url")
    if url.scheme == "http" and not settings.SECONDED_PRIVATE_NETWORKS:
        raise _plain_http()
    with suppress(ValueError):
        require_allowed(ip_address("127.0.0.1" if url.host == "localhost" else url.host), url.scheme)
    return str(url.copy_with(fragment=None))


def require_allowed(address: Address, scheme: str) -> None:
    if isinstance(address, IPv6Address):
        address = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address
    if any(address in network for network in settings.SECONDED_PRIVATE_NETWORKS):
        return
    if not address.is_global or address.is_multicast or any(address in network for network in _NEVER_PUBLIC):
        message = _("That address is private. The operator can allow it in SECONDED_PRIVATE_NETWORKS.")
        raise Invalid(message, field="url", code="private_address")
    if scheme != "https":
        raise _plain_http()


def post(to: str, body: bytes, headers: Mapping[str, str]) -> Response:
    return send("POST", to, body, headers, seconds=SECONDS)


def send(method: str, to: str, body: bytes, headers: Mapping[str, str], *, seconds: float) -> Response:
    """It connects to the very address that it checked, and follows no redirect."""
    url = httpx2.URL(to)
    host = url.raw_host.decode()
    try:
        addresses = resolve(host, url.port or (443 if url.scheme == "https" else 80))
    except (OSError, UnicodeError):
        raise Unavailable(_("Its host name could not be looked up.")) from None
    for address in addresses:
        require_allowed(address, url.scheme)
    headers = {**headers, "Host": url.netloc.decode(), "User-Agent": "Seconded", "Accept-Encoding": "identity"}
    refusal, cause = Unavailable, ""
    for address in list(dict.fromkeys(addresses))[:3]:
        try:
            return _send(method, url.copy_with(host=str(address)), host, body, headers, seconds)
        except httpx2.HTTPError as error:
            cause = type(error).__name__
            if not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                refusal = NoResponse
                break
    raise refusal(_("It could not be reached (%(cause)s).") % {"cause": cause})


def _send(method: str, url: httpx2.URL, host: str, body: bytes, headers: Mapping[str, str], seconds: float) -> Response:
    timeout = httpx2.Timeout(seconds, connect=min(seconds, 5))
    with httpx2.Client(trust_env=False, timeout=timeout) as client, _deadline(seconds) as trace:
        extensions = {"sni_hostname": host, "trace": trace}
        with client.stream(method, url, content=body, headers=headers, extensions=extensions) as response:
            answer = b""
            for chunk in response.iter_raw():
                if len(answer := answer + chunk) >= LONGEST_ANSWER:
                    break
            return Response(response.status_code, answer)


@contextmanager
def _deadline(seconds: float) -> Iterator[Any]:
    """The library's time-out is for each read, which a byte a second would never trip."""
    sockets: list[socket.socket] = []

    def trace(event: str, details: Mapping[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            sockets.append(details["return_value"].get_extra_info("socket").dup())

    def hang_up() -> None:
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    timer = Timer(seconds, hang_up)
    timer.start()
    try:
        yield trace
    finally:
        timer.cancel()
        for each in sockets:
            each.close()


def _plain_http() -> Invalid:
    return Invalid(_("Use https://. Plain HTTP is only for the networks that the operator allows."), field="url")
