"""Which clocks a page goes by: the viewer's for moments, and the workspace's for days that a term ends with."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime, timedelta
from functools import cache
from urllib.parse import unquote
from zoneinfo import ZoneInfo, available_timezones

from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.errors import Invalid
from governance.models import User, Workspace

# console.js sets it.
BROWSERS_ZONE_COOKIE = "seconded_zone"

_calendar: ContextVar[ZoneInfo | None] = ContextVar("calendar", default=None)


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime"})


def zone_choices() -> list[tuple[str, str]]:
    return [(name, name) for name in zone_names()]


def viewers_zone(request: HttpRequest, user: User, workspace: Workspace) -> ZoneInfo:
    name = user.time_zone or unquote(request.COOKIES.get(BROWSERS_ZONE_COOKIE, ""))
    return ZoneInfo(name) if name in zone_names() else workspace.zone


@contextmanager
def use_time_zones(workspace: Workspace, zone: ZoneInfo) -> Iterator[None]:
    token = _calendar.set(workspace.zone)
    try:
        with timezone.override(zone):
            yield
    finally:
        _calendar.reset(token)


def last_day(end: datetime) -> date:
    """What ends at midnight lasts through the day before. So a date that was typed reads the same everywhere."""
    return timezone.localdate(end - timedelta(microseconds=1), _calendar.get())


def require_zone(name: str) -> str:
    if name not in zone_names():
        message = _("“%(zone)s” is not a time zone. Use a name like Asia/Shanghai or UTC.")
        raise Invalid(message % {"zone": name}, field="time_zone")
    return name
