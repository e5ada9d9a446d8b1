"""Dates as people and spreadsheets write them. One that could be two is refused."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta

from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from transfer.imports.formats.contents import Unreadable


class DateOrder(TextChoices):
    DAY_FIRST = "day-first", gettext_lazy("the 3rd of April")
    MONTH_FIRST = "month-first", gettext_lazy("the 4th of March")


_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)}
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = (
    r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?: ?[日号])?",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    rf"{_DAY}[ -](?P<month>[a-z]+)\.?,?[ -](?P<year>\d{{4}})",
    r"(?P<day>\d\d?)-(?P<month>[a-z]{3})-(?P<short_year>\d\d)",  # Excel's own.
    rf"(?P<month>[a-z]+)\.? {_DAY},? (?P<year>\d{{4}})",
    r"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<year>\d{4})",
    r"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<short_year>\d\d)",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:t|,? |(?<=日))(?P<clock>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?"
)
_FORMS = [re.compile(_WEEKDAY + form + _TIME) for form in _DATES]
_IN_A_LINE = [
    re.compile(rf"(?<![\w./-]){form}(?![a-z\d]|[./-]\d)", re.IGNORECASE) for form in _DATES[:1] + _DATES[2:-1]
]
# A spreadsheet counts days, and these are the years 1954 to 2119.
_SERIAL = re.compile(r"([2-7]\d{4})([.,]\d+)?")
_SERIAL_EPOCH = date(1899, 12, 30)
_UNIX = re.compile(r"(\d{10})(?:\d{3}|\.\d+)?")


def read_date(written: str, order: str = "") -> datetime | date:
    """A date if no time was given, and a naive datetime if no zone was."""
    text = " ".join(unicodedata.normalize("NFKC", written[:100]).lower().split())
    if serial := _SERIAL.fullmatch(text):
        day = _SERIAL_EPOCH + timedelta(days=int(serial[1]))
        seconds = round(float(f"0.{(serial[2] or '.0')[1:]}") * 86_400)
        return datetime.combine(day, time.min) + timedelta(seconds=seconds) if seconds else day
    if unix := _UNIX.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    parts = next((match.groupdict() for form in _FORMS if (match := form.fullmatch(text))), {})
    if "first" in parts:
        parts |= _day_and_month(parts, order, written)
    try:
        return _moment(parts)
    except (KeyError, ValueError) as error:
        message = _("“%(value)s” is not a date. Write it as year-month-day, like 2027-03-01.")
        raise Unreadable(message % {"value": written[:60]}) from error


def find_date(line: str) -> re.Match[str] | None:
    """The first words in a line that look like a date."""
    matches = (match for form in _IN_A_LINE for match in form.finditer(line[:200]))
    dates = (each for each in matches if (month := each.groupdict().get("month", "1")).isdigit() or _named(month))
    return min(dates, key=re.Match.start, default=None)


def _named(month: str) -> int | None:
    return _MONTH_NUMBERS.get(month.lower())


def _day_and_month(parts: dict[str, str], order: str, written: str) -> dict[str, str]:
    first, second = int(parts["first"]), int(parts["second"])
    if order:
        day, month = (first, second) if order == DateOrder.DAY_FIRST else (second, first)
        return {"month": str(month), "day": str(day)}
    month, day = sorted((first, second))
    if "short_year" in parts:
        message = _("The date “%(value)s” is ambiguous, as its year has two digits. Write it like 2027-03-01.")
        raise Unreadable(message % {"value": written[:60]})
    if 0 < month < day <= 12:
        message = _(
            "The date “%(value)s” is ambiguous, as either the day or the month could come first. "
            "Write it as year-month-day, like 2027-03-01."
        )
        raise Unreadable(message % {"value": written[:60]})
    return {"month": str(month), "day": str(day)}


def _moment(parts: dict[str, str]) -> datetime | date:
    year = int(parts.get("year") or f"20{parts['short_year']}")
    day = date(year, _named(parts["month"]) or int(parts["month"]), int(parts["day"]))
    if not parts["clock"]:
        return day
    hour, rest = parts["clock"].split(":", 1)
    hours = int(hour) % 12 + 12 * (parts["half"] == "pm") if parts["half"] else int(hour)
    zone = "Z" if parts["zone"] in ("z", "utc", "gmt") else parts["zone"] or ""
    return datetime.combine(day, time.fromisoformat(f"{hours:02}:{rest}{zone}"))
