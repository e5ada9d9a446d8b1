"""Numbers with their units, read so that "half an hour", "30 min" and "1800 秒" are one amount."""

import string
from collections.abc import Iterator
from dataclasses import dataclass

from language.phrases import Text, one_of, phrases

_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS: dict[str, float] = {
    **{word: value for value, word in enumerate(_COUNTING.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), start=2)},
    **{"once": 1, "single": 1, "twice": 2, "a dozen": 12, "half": 0.5, "half a": 0.5, "half an": 0.5, "半": 0.5},
    **{"a": 1, "an": 1, "a couple": 2, "a couple of": 2, "a quarter of an": 0.25, "俩": 2, "一半": 0.5},
}
_DIGITS_ZH = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"两": 2}
_MAGNITUDES = {"十": 10, "百": 100, "千": 1e3, "万": 1e4, "亿": 1e8, "百万": 1e6, "千万": 1e7, "k": 1e3, "w": 1e4}
_MAGNITUDES |= {"hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}

_SPELLINGS_BY_SIZE = {
    0.001: "ms millisecond milliseconds 毫秒",
    1: "s sec secs second seconds 秒 秒钟 b byte bytes 字节",
    60: "m min mins minute minutes 分钟",
    3600: "h hr hrs hour hours 小时 钟头",
    86_400: "d day days 天",
    604_800: "week weeks 周 星期",
    2_592_000: "month months 个月",
    2**10: "kb kib",
    2**20: "mb mib mi megabytes 兆",
    2**30: "g gb gib gi gigabyte gigabytes",
    2**40: "t tb tib terabyte terabytes",
    0.01: "% percent",
    0.1: "成",
}
_UNITS = {unit: size for size, units in _SPELLINGS_BY_SIZE.items() for unit in units.split()}
_COUNTERS_ZH = "个台条次行批张份路倍核遍块元人位笔年"

_FIGURES = r"\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,6})?"
_NUMERALS_ZH = "[零一二两三四五六七八九十][零一二两三四五六七八九十百千]{0,7}(?!半)"
_NUMBER_WORD = one_of(" | ".join(_NUMBER_WORDS)) + "(?:(?<![a-z])|(?![a-z]))"

_QUANTITY = phrases(
    r"(?P<hour>\d{1,2})(?::(?P<minute>\d\d)(?: ?[ap]m)?| ?(?:[ap]\.?m|点|o'clock))",
    r"(?P<hour_zh>[二两三四五六七八九]|十[一二]?|(?<=凌晨)一)点",
    rf"(?P<percent>百分之)?(?<![a-z_]-)(?<![\d.#第])(?P<number>{_FIGURES}|{_NUMERALS_ZH}|{_NUMBER_WORD})"
    rf"(?: ?(?P<magnitude>{one_of(' | '.join(_MAGNITUDES))}))?"
    rf"(?:个?[ -]?(?P<unit>{one_of(' | '.join(_UNITS))})| ?(?P<counter>[{_COUNTERS_ZH}]|x))?",
)


@dataclass(frozen=True)
class Quantity:
    amount: float
    """In seconds, bytes or parts of one where there is a unit, and in hours on a 12-hour dial for a time of day."""
    figure: float
    """The number as it was written, before its unit."""
    start: int
    end: int
    is_measure: bool = False
    is_time_of_day: bool = False


def find_quantities(text: Text) -> Iterator[Quantity]:
    for match in text.find(_QUANTITY):
        if hour := match["hour"] or match["hour_zh"]:
            amount = read_number(hour) % 12 + int(match["minute"] or 0) / 60
            yield Quantity(amount, read_number(hour), *match.span(), is_time_of_day=True)
            continue
        number, unit = match["number"], "%" if match["percent"] else match["unit"]
        # Without a unit these are articles and parts of words: a table, 一定, 十分.
        is_ambiguous = number in ("a", "an") or (len(number) == 1 and not number.isascii() and not match["counter"])
        if is_ambiguous and not (unit or match["magnitude"]):
            continue
        figure = read_number(number) * _MAGNITUDES.get(match["magnitude"], 1)
        yield Quantity(
            round(figure * _UNITS.get(unit, 1), 6), figure, *match.span(), is_measure=bool(unit) and number[0].isdigit()
        )


def read_number(spelling: str) -> float:
    if spelling[0] in string.digits:
        return float(spelling.replace(",", ""))
    if (word := spelling.replace("\n", " ")) in _NUMBER_WORDS:
        return _NUMBER_WORDS[word]
    total, digit = 0.0, 0
    for character in spelling:
        if character in _DIGITS_ZH:
            digit = _DIGITS_ZH[character]
        else:
            total, digit = total + (digit or 1) * _MAGNITUDES[character], 0
    return total + digit
