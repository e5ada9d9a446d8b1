"""Dates and times as they were given, turned into moments by the workspace's clocks."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from governance.errors import Invalid

# Far enough from the ends of Python's calendar that no change of time zone can overflow it.
_YEARS = range(1900, 9000)


def as_moment(value: datetime | date, zone: ZoneInfo, *, field: str) -> datetime:
    """Read a time as people in the workspace mean it. A date alone is the end of that day."""
    if value.year not in _YEARS:
        message = _("“%(field)s” must be between the years %(first)d and %(last)d.")
        raise Invalid(message % {"field": field, "first": _YEARS[0], "last": _YEARS[-1]}, field=field)
    if not isinstance(value, datetime):
        return datetime.combine(value + timedelta(days=1), time.min, zone)
    return value if value.tzinfo else value.replace(tzinfo=zone)


def as_start(value: datetime | date, zone: ZoneInfo, *, field: str) -> datetime:
    """Like `as_moment`, but a date alone is the start of that day."""
    return as_moment(value if isinstance(value, datetime) else datetime.combine(value, time.min), zone, field=field)


def as_bound(value: datetime | date, zone: ZoneInfo, *, field: str) -> datetime:
    """One end of a filter's range. A date alone takes in the whole of that day, at either end."""
    return (as_start if field.endswith("_after") else as_moment)(value, zone, field=field)
