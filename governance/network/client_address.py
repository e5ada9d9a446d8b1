"""Where a request came from."""

from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str:
    """Each trusted proxy appends the address that it was called from. What comes before that, a client can forge."""
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    hops = [hop.strip() for hop in [*forwarded, request.META.get("REMOTE_ADDR", "")]]
    proxies = settings.SECONDED_PROXIES
    hop = hops[-1 - proxies] if proxies < len(hops) else ""
    without_port = hop.rpartition(":")[0].strip("[]")
    for candidate in (hop, without_port, hop.strip("[]"), hops[-1]):
        with suppress(ValueError):
            return str(ip_address(candidate))
    return "unknown"


def rate_limit_key(request: HttpRequest) -> str:
    """What a limit counts by: the address, or the whole /64 that one IPv6 subscriber can choose from."""
    seen = client_address(request)
    try:
        address = IPv6Address(seen)
    except ValueError:
        return seen
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
