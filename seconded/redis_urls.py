"""One Redis URL, read alike by redis-py (the cache and the counts) and by kombu (the queue).

Left to itself, kombu checks no certificate for `rediss://`, and reads the URL's TLS options in its own way.
"""

import re
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

from redis.connection import parse_url

from seconded.instance import StartupError


class Broker(NamedTuple):
    url: str
    tls: dict[str, Any] | bool = False


def for_redis_py(url: str) -> str:
    # Celery's manual writes CERT_REQUIRED, where redis-py knows only `required`.
    url = re.sub(r"(?<=[?&]ssl_cert_reqs=)CERT_([A-Z]+)", lambda match: match[1].lower(), url)
    return url.replace("redis+socket://", "unix://")


def for_kombu(url: str) -> Broker:
    if not url.startswith("rediss://"):
        return Broker(url)
    try:
        options = parse_url(for_redis_py(url))  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise StartupError("SECONDED_REDIS_URL has a port or an option that cannot be read: correct it.") from error
    tls = {name: value for name, value in options.items() if name.startswith("ssl_")}
    # TLS options that stayed in the URL would replace all of these.
    address, _mark, query = url.partition("?")
    rest = urlencode([(name, value) for name, value in parse_qsl(query) if name not in tls])
    return Broker(f"{address}?{rest}" if rest else address, {"ssl_cert_reqs": "required", **tls})
