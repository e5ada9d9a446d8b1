"""The stretch of time that a question names, in English or Chinese."""

import re
from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from language.phrases import Text, phrases
from language.quantities import read_number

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
# dateparser reads these. Left to search a text by itself, it would take "we" for Wednesday.
_COUNT = r"\d{1,3}|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[一二两三四五六七八九十]{1,3}"
_UNIT = "(?:hour|day|week|month|year)s?|个?(?:小时|星期|礼拜|月)|[天周年]"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:周|星期)[一二三四五六日天]"
_RELATIVE = phrases(
    rf"(?:(?:last|past|previous) |最近|过去|[近这])(?P<span>(?P<span_count>{_COUNT}) ?(?:{_UNIT}))",
    rf"(?P<count>{_COUNT}) ?(?:{_UNIT})(?: ago|[以之]?前)",
    rf"(?:上|[本这])个?(?:周|星期)[一二三四五六日天]|(?:last|on) (?:{_WEEKDAY})|(?<![每下])(?:周|星期)[一二三四五六日]",
    "day before yesterday|yesterday|last night|today|this morning|(?:last|this) (?:week|month|year)",
    "大?前天|[昨今][天晚]|[上本这]个?(?:周|星期|月)|[去今]年",
)
_VAGUE = phrases("(?:a )?(?:few|couple(?: of)?) days ago|the other day|(?:last|past) few days|前[几两]天|[这近]几天")
_AS_IT_KNOWS = {
    "晚": "天",
    "礼拜": "周",
    "星期": "周",
    "个周": "周",
    "周天": "周日",
    "以前": "前",
    "之前": "前",
    "这": "本",
}
_CUE = re.compile(rf"(?i)\d|{_NAME}|day|night|morning|hour|week|month|year|[天晚周週期月年拜时時]")
_NUMERALS = re.compile("(?<!周)[一二两三四五六七八九十]+")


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

    def starts(self, today: date, years: int) -> list[date]:
        """Its first day, or if it is in any year, that of each of the latest."""
        if not self.in_any_year:
            return [self.first]
        since_new_year = self.first - date(self.first.year, 1, 1)
        # A day early, for the years that have no 29 February.
        return [date(today.year - back, 1, 1) + since_new_year - timedelta(1) for back in range(years)]


def period_in(question: str, today: date) -> Period | None:
    if not _CUE.search(question):
        return None
    words = Text(question).folded
    for pattern in _DATES:
        if match := pattern.search(words):
            with suppress(ValueError):  # Such as 31 June.
                return replace(_named(**match.groupdict()), words=match[0])
    if match := _VAGUE.search(words):
        return Period(today - timedelta(7), today, words=match[0])
    if (match := _RELATIVE.search(words)) and (period := _counted_back(match, today)):
        return replace(period, words=match[0])
    return None


def _named(
    year: str | None = None, month: str | None = None, day: str | None = None, chinese_year: str | None = None
) -> Period:
    year = year or chinese_year
    number = month and (int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1)
    first = date(int(year or 2000), int(number or 1), int(day or 1))
    return replace(_around(first, "day" if day else "month" if month else "year"), in_any_year=not year)


def _counted_back(match: re.Match[str], today: date) -> Period | None:
    phrase = match["span"] or match[0]
    for spelling, known in _AS_IT_KNOWS.items():
        phrase = phrase.replace(spelling, known)
    phrase = _NUMERALS.sub(lambda numeral: f"{read_number(numeral[0]):.0f}", phrase)
    if match["span"]:
        start = _parse(phrase + (" ago" if phrase.isascii() else "前"), today)
        return start and Period(start[0], today)
    if weekday := re.fullmatch("([上本])个?(周.)", phrase):
        # It reads a weekday as the latest one before some day: here, the Monday after that week.
        today += timedelta(7 * (weekday[1] == "本") - today.weekday())
        phrase = weekday[2]
    parsed = _parse(phrase.replace("本个", "本").replace("上月", "上个月"), today)
    return parsed and _around(*parsed)


@lru_cache(1024)
def _parse(phrase: str, today: date) -> tuple[date, str] | None:
    """The day, and whether the phrase means that day, or its week, month or year."""
    from dateparser.date import DateDataParser  # noqa: PLC0415 (a fifth of a second, and most processes never ask)

    now = datetime.combine(today, time(12))
    parser = DateDataParser(["en", "zh"], settings={"RELATIVE_BASE": now, "PREFER_DATES_FROM": "past"})
    found = parser.get_date_data(phrase)
    return (found.date_obj.date(), found.period or "day") if found.date_obj else None


def _around(day: date, unit: str) -> Period:
    match unit:
        case "week":
            monday = day - timedelta(day.weekday())
            return Period(monday, monday + timedelta(6))
        case "month":
            return Period(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))
        case "year":
            return Period(day.replace(month=1, day=1), day.replace(month=12, day=31))
    return Period(day, day)
