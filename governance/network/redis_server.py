"""The Redis in which every process sees the same counts. Nothing is kept there that the product cannot do without."""

import logging
from collections.abc import Callable
from functools import cache
from time import monotonic
from typing import TypeVar

from django.conf import settings
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Behind a Redis that hangs, one request in this many seconds waits for it, and not all of them.
REST_SECONDS = 5

_resting_until: dict[str, float] = {}


def client() -> Redis:
    return _client(settings.SECONDED_REDIS_URL, settings.SECONDED_REDIS_TIMEOUT)


def ask(question: Callable[[Redis], T]) -> T | None:
    """None if Redis does not answer."""
    url = settings.SECONDED_REDIS_URL
    if monotonic() < _resting_until.get(url, 0):
        return None
    try:
        return question(client())
    except RedisError as error:
        _resting_until[url] = monotonic() + REST_SECONDS
        logger.warning("Redis is not answering (%s), so nothing is counted or limited.", type(error).__name__)
        return None


@cache
def _client(url: str, timeout: float) -> Redis:
    # With no retries, a script whose answer was lost cannot count twice.
    return Redis.from_url(
        url, socket_connect_timeout=timeout, socket_timeout=timeout, retry=Retry(NoBackoff(), 0), decode_responses=True
    )
