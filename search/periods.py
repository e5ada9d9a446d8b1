"""The stretch of time that a question names, in English or Chinese."""

import re
from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from language.phrases import Text, phrases

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_MONTH = rf"(?P<month>{_NAME})\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# Fullest first. A month or a year alone needs its preposition: "may" is a verb, and 2048 is a key size.
_DATES = [
    phrases(pattern)
    for pattern in (
        rf"{_YEAR}[-/](?P<month>[01]?\d)[-/]{_DAY}",
        rf"(?:{_YEAR} ?年 ?)?(?P<month>[01]?\d) ?月(?: ?{_DAY} ?[日号])?",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} {_DAY}(?:(?:, ?| ){_YEAR})?",
        rf"{_MONTH}(?:,| of)? {_YEAR}",
        rf"(?:in|during|of|last|this|early|late) {_MONTH}",
        rf"(?:in|during|of) {_YEAR}|(?P<chinese_year>(?:19|20)\d\d) ?年",
    )
]
_RELATIVE = phrases(
    "(?P<day_0>today|今天)|(?P<day_1>yesterday|last night|昨[天晚])|(?P<day_2>前天)",
    "(?P<week_0>this week|[本这]周|这个?星期)|(?P<week_1>last week|上周|上个?星期)",
    "(?P<month_0>this month|本月|这个月)|(?P<month_1>last month|上个?月)",
    "(?P<year_0>this year|今年)|(?P<year_1>last year|去年)",
)
_CUE = re.compile(rf"(?i)\d|{_NAME}|day|night|week|month|year|[天晚周期月年]")


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    in_any_year: bool = False  # The question gave none, and these dates are in a leap year.
    words: str = ""

    def days_from(self, day: date) -> int:
        """Negative before the period, zero within it, and positive after it."""
        day = day.replace(year=self.first.year) if self.in_any_year else day
        return (day - self.first).days if day < self.first else max((day - self.last).days, 0)


def period_in(question: str, today: date) -> Period | None:
    if not _CUE.search(question):
        return None
    words = Text(question).folded
    for pattern in _DATES:
        if match := pattern.search(words):
            with suppress(ValueError):  # Such as 31 June.
                return replace(_named(**match.groupdict()), words=match[0])
    if (match := _RELATIVE.search(words)) and match.lastgroup:
        unit, _bar, back = match.lastgroup.partition("_")
        return replace(_counted_back(today, unit, int(back)), words=match[0])
    return None


def _named(
    year: str | None = None, month: str | None = None, day: str | None = None, chinese_year: str | None = None
) -> Period:
    year = year or chinese_year
    number = month and (int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1)
    first = date(int(year or 2000), int(number or 1), int(day or 1))
    last = first if day else _month_of(first).last if month else first.replace(month=12, day=31)
    return Period(first, last, in_any_year=not year)


def _counted_back(today: date, unit: str, back: int) -> Period:
    match unit:
        case "day":
            return Period(today - timedelta(back), today - timedelta(back))
        case "week":
            monday = today - timedelta(today.weekday() + 7 * back)
            return Period(monday, monday + timedelta(6))
        case "month":
            return _month_of(today.replace(day=1) - timedelta(back))
    return Period(date(today.year - back, 1, 1), date(today.year - back, 12, 31))


def _month_of(day: date) -> Period:
    return Period(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))
