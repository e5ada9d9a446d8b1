"""The ways in which an action says no. Every way in renders these, and adds none of its own."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise


class Refusal(Exception):
    """A request that was understood and turned down. `code` is stable; `detail` names the cause."""

    status = 400
    code = "invalid"

    def __init__(self, detail: StrOrPromise, *, code: str = "", field: str = "") -> None:
        super().__init__(detail)
        self.detail = str(detail)
        self.code = code or self.code
        self.field = field

    @property
    def headers(self) -> dict[str, str]:
        """What an answer over HTTP carries besides the status."""
        return {}


class Invalid(Refusal):
    """The input is wrong."""


class Unauthorised(Refusal):
    status = 401
    code = "bad_key"


class Forbidden(Refusal):
    """The actor may see this, but not do that."""

    status = 403
    code = "forbidden"


class NotFound(Refusal):
    """It does not exist, or the actor may not know whether it does."""

    status = 404
    code = "not_found"


class Conflict(Refusal):
    """The request was fine, but the thing is no longer in the state that it assumed."""

    status = 409
    code = "conflict"


class TooLarge(Refusal):
    status = 413
    code = "too_large"


class TryLater(Refusal):
    """Nothing was done, and the same request may pass in `retry_after` seconds."""

    def __init__(self, detail: StrOrPromise, *, retry_after: float, code: str = "") -> None:
        super().__init__(detail, code=code)
        self.retry_after = max(1, math.ceil(retry_after))

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.retry_after)}


class TooMany(TryLater):
    """A limit is used up for now."""

    status = 429
    code = "too_many"


class Busy(TryLater):
    """A write could not get its turn. It says nothing about the input, so whatever goes item by item passes it on."""

    status = 503
    code = "busy"

    def __init__(self) -> None:
        super().__init__(_("The workspace is busy, and nothing was changed. Try again in a moment."), retry_after=1)


class Unavailable(Refusal):
    """Something outside did not answer. A job that raises it is tried again."""

    status = 503
    code = "unavailable"


@contextmanager
def about_item(place: str) -> Iterator[None]:
    """Say which item of a batch a refusal is about."""
    try:
        yield
    except Refusal as refusal:
        refusal.detail = f"{place}: {refusal.detail}" if place else refusal.detail
        raise
