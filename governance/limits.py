"""Rate limits and quotas: requests in each minute of the clock, and writes in each of the workspace's days.

What is refused counts for nothing, so a key that is over its own limit leaves the workspace's to the others.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from functools import partial
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from governance.actors import Actor
from governance.errors import Invalid, TooMany
from governance.models import Via, Workspace
from governance.network import redis_server

# For an admin's requests to see and raise the limits, which these must not stand in the way of.
RESERVE_PER_MINUTE = 60
# From one address, which a whole office may share.
BAD_KEYS_PER_MINUTE = 600

_REQUESTS = {
    "key_requests_per_minute": gettext_lazy("This key has used up its requests for this minute (%(limit)d)."),
    "requests_per_minute": gettext_lazy("This workspace has used up its requests for this minute (%(limit)d)."),
}
_WRITES = {
    "key_writes_per_day": gettext_lazy("This key's daily quota of memories, events and imported rows is %(limit)d."),
    "writes_per_day": gettext_lazy("This workspace's daily quota of memories, events and imported rows is %(limit)d."),
}

# Adds one to every count and returns 0, or adds to none and returns the place of the first that is full.
_TAKE_ONE = """
for place, name in ipairs(KEYS) do
    if tonumber(redis.call('GET', name) or 0) >= tonumber(ARGV[place]) then return place end
end
for _, name in ipairs(KEYS) do
    if redis.call('INCR', name) == 1 then redis.call('EXPIRE', name, 120) end
end
return 0
"""


@dataclass(frozen=True)
class _Allowance:
    name: str
    holder: object
    limit: int
    period: str
    resets_at: datetime
    rule: StrOrPromise

    @property
    def counter(self) -> str:
        return f"seconded:limits:{self.name}:{self.holder}:{self.period}"

    @property
    def seconds_left(self) -> int:
        return max(math.ceil((self.resets_at - timezone.now()).total_seconds()), 1)


class Usage(NamedTuple):
    limit: int
    used: int | None
    resets_at: datetime


def limits_in_force(workspace: Workspace) -> dict[str, int]:
    """The workspace's own settings, held down to the operator's caps."""
    own = {name: getattr(workspace, name) for name in (*_REQUESTS, *_WRITES)}
    return own | {name: min(own[name], cap) for name, cap in settings.SECONDED_LIMIT_CAPS.items()}


def require_within_caps(changes: Mapping[str, int]) -> None:
    for name, cap in settings.SECONDED_LIMIT_CAPS.items():
        if changes.get(name, 0) > cap:
            raise Invalid(_("Whoever runs this server allows at most %(cap)d.") % {"cap": cap}, field=name)


def count_request(actor: Actor) -> None:
    """Count a request, in one round trip."""
    _take_one(_of_requests(actor))


def count_reserved_request(actor: Actor) -> None:
    rule = _REQUESTS["key_requests_per_minute"]
    _take_one([_Allowance("reserve", actor.key_id, RESERVE_PER_MINUTE, *_this_minute(), rule)])


def count_keyless_request(address: str, *, route: str, per_minute: int) -> None:
    """Count a request that comes with no key."""
    rule = gettext_lazy("This address has used up its requests for this minute (%(limit)d).")
    _take_one([_Allowance(route, address, per_minute, *_this_minute(), rule)])


def count_bad_key(address: str) -> None:
    rule = gettext_lazy("This key is unknown, expired or revoked, like %(limit)d from this address in this minute.")
    _take_one([_Allowance("bad_key", address, BAD_KEYS_PER_MINUTE, *_this_minute(), rule)])


def spend_writes(actor: Actor, count: int) -> None:
    """Refuse writes that the day has no room for. They are counted only if their transaction commits.

    A job's writes are free: the events or the rows that it works from have been counted.
    """
    if not count or actor.via == Via.JOB:
        return
    allowances = _of_writes(actor)
    for allowance, used in zip(allowances, _used(allowances), strict=True):
        if used is not None and used + count > allowance.limit:
            message = _("It has room for %(left)d more today, and this needs %(count)d. An admin can raise the quota.")
            numbers = {"limit": allowance.limit, "left": max(allowance.limit - used, 0), "count": count}
            detail = f"{allowance.rule % numbers} {message % numbers}"
            raise TooMany(detail, retry_after=allowance.seconds_left, code="quota_exceeded")
    transaction.on_commit(partial(_add, allowances, count), robust=True)


def usage(actor: Actor) -> dict[str, Usage]:
    allowances = [*_of_requests(actor), *_of_writes(actor)]
    counts = zip(allowances, _used(allowances), strict=True)
    return {each.name: Usage(each.limit, used, each.resets_at) for each, used in counts}


def _of_requests(actor: Actor) -> list[_Allowance]:
    return _allowances(actor, _REQUESTS, *_this_minute())


def _of_writes(actor: Actor) -> list[_Allowance]:
    zone = actor.workspace.zone
    today = timezone.localdate(timezone=zone)
    midnight = datetime.combine(today + timedelta(days=1), time.min, zone)
    return _allowances(actor, _WRITES, today.isoformat(), midnight.astimezone(UTC))


def _allowances(actor: Actor, rules: Mapping[str, StrOrPromise], period: str, resets_at: datetime) -> list[_Allowance]:
    """The key's, unless the actor came by the console, and then the workspace's."""
    limits, holders = limits_in_force(actor.workspace), (actor.key_id, actor.workspace.pk)
    return [
        _Allowance(name, holder, limits[name], period, resets_at, rule)
        for (name, rule), holder in zip(rules.items(), holders, strict=True)
        if holder
    ]


def _this_minute() -> tuple[str, datetime]:
    start = timezone.now().replace(second=0, microsecond=0)
    return f"{start:%Y-%m-%dT%H%M}", start + timedelta(minutes=1)


def _take_one(allowances: Sequence[_Allowance]) -> None:
    counters, limits = [each.counter for each in allowances], [each.limit for each in allowances]
    place: Any = redis_server.ask(lambda redis: redis.eval(_TAKE_ONE, len(counters), *counters, *limits))
    if place:
        full = allowances[place - 1]
        wait = _("Try again in %(seconds)d s.") % {"seconds": full.seconds_left}
        raise TooMany(f"{full.rule % {'limit': full.limit}} {wait}", retry_after=full.seconds_left, code="rate_limited")


def _used(allowances: Sequence[_Allowance]) -> Sequence[int | None]:
    counts: Any = redis_server.ask(lambda redis: redis.mget([each.counter for each in allowances]))
    return [int(count or 0) for count in counts] if counts else [None] * len(allowances)


def _add(allowances: Sequence[_Allowance], count: int) -> None:
    batch = redis_server.client().pipeline()
    for allowance in allowances:
        batch.incrby(allowance.counter, count)
        batch.expire(allowance.counter, timedelta(days=2))
    redis_server.ask(lambda _redis: batch.execute())
