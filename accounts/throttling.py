"""allauth counts attempts in Redis. This says what people are told, and what happens without Redis."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from time import time
from typing import Any

from allauth.core import ratelimit
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from redis import RedisError

from governance.errors import Refusal, TooMany, Unavailable
from governance.files import disk
from governance.network.client_address import rate_limit_key
from governance.views.base import refusal_page

logger = logging.getLogger(__name__)

TOO_MANY = _("There have been too many attempts. Wait a while, and try again.")
RETRY_SECONDS = 300
BAD_LINKS = 20  # From one address, in that time.

View = Callable[..., HttpResponse]


def account_page(view: View) -> View:
    """A page outside any workspace. If attempts cannot be counted, it takes none, or guessing would be free."""

    @wraps(view)
    def page(request: HttpRequest, **path: Any) -> HttpResponse:
        try:
            response = view(request, **path)
        except RedisError as error:
            logger.warning("Redis is not answering (%s), so sign-in attempts are refused.", type(error).__name__)
            message = _("Signing in is paused, because the server cannot reach Redis. Try again in a few minutes.")
            response = refusal_page(request, disk.DiskFull() if disk.is_cause_of(error) else Unavailable(message))
        except Refusal as refusal:
            response = refusal_page(request, refusal)
        if response.status_code in (TooMany.status, Unavailable.status):
            response.headers.setdefault("Retry-After", str(RETRY_SECONDS))
        return response

    return page


def count_attempt(request: HttpRequest, action: str, key: str | None = None) -> None:
    if not ratelimit.consume(request, action=action, key=key):
        raise TooMany(TOO_MANY, retry_after=RETRY_SECONDS)


@contextmanager
def throttle_bad_links(request: HttpRequest) -> Iterator[None]:
    """Only a link that fails is counted. Nobody can guess one, so they go on working without Redis."""
    failures = f"bad-links:{rate_limit_key(request)}:{time() // RETRY_SECONDS:.0f}"
    with suppress(RedisError):
        if cache.get(failures, 0) >= BAD_LINKS:
            raise TooMany(TOO_MANY, retry_after=RETRY_SECONDS)
    try:
        yield
    except Refusal:
        with suppress(RedisError, ValueError):  # The second, if the count ran out between the two.
            cache.add(failures, 0, RETRY_SECONDS)
            cache.incr(failures)
        raise
