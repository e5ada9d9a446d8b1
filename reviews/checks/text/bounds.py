"""Bounds on a number or on the time of day: "at most 500 rows", "before 6 am"."""

import re
from collections.abc import Iterator

from language.phrases import Text, one_of, phrases
from language.quantities import Quantity, find_quantities
from language.versions import find_versions
from reviews.checks.text.comparison import Comparison, Draft, Finding

_CEILING = one_of("""
    at (?:the )?(?:very )?most | up to | no more than | max(?:imum)? | cap(?:ped|s)? | ceiling | tops
    最多 | 至多 | 顶多 | 上限 | 封顶 | 最大 | 最长 | 最高 | 不超过
""")
_FLOOR = one_of("at least | minimum | no (?:less|fewer) than | 至少 | 最少 | 起码 | 下限 | 不少于 | 不低于")
_COMPARISON = one_of("""
    (?:more|less|fewer|longer|shorter|larger|bigger|smaller|greater|higher|lower|older|newer|later|earlier) than
    under | below | over | above | within | beyond | past
    exceed(?:s|ing)? | limit(?:ed|s)? | only | between | tops out
    (?:batches|chunks|groups) of | (?:valid|good|lasts?|kept|retained) for | expires? (?:after|in) | stop (?:at|after)
    the (?:first|last) | [<>≤≥]=? | (?:keep|hold) (?:it|them|that) (?:to|at) | stick (?:to|with) | retry | retried
    give up after | wait
    超过 | 超出 | 大于 | 小于 | 高于 | 低于 | 少于 | 多于 | 不到
    不足 | 不满 | 别超 | 控制在 | 限制 | 限额 | 限 | 每批 | 每次
    单次 | 单批 | 一次 | 一批 | 只 | 仅 | 有效期 | 最近 | 满 | 重试 | 保留 | 每[秒天人单]
""")
_AFTERWORD = one_of("""
    or (?:less|fewer|more|under|below|above|higher|lower|longer|older|smaller) | and (?:up|under|above|below)
    at a time | at once | per batch | limit | is (?:the|our) (?:limit|most) | only | is (?:all|enough|plenty)
    (?:per|an?) (?:second|minute|hour|day)
    以内 | 之内 | 以下 | 以上 | 为限 | 为止 | 一批 | 到头 | 到顶 | 内 | 就够 | 足够 | 顶天
""")
_DEADLINE = one_of("before | after | until | till | by | from | between | 凌晨 | 每天 | 只 | 仅")

_LEAD = phrases(rf"(?:{_CEILING}|{_FLOOR}|{_COMPARISON})(?: [a-z-]{{1,15}}){{0,4}} ?[^\sa-z\d]{{0,6}} ?\Z")
_TRAIL = phrases(rf"(?: [a-z-]{{1,15}}){{0,3}}?,? ?[^\sa-z\d,。]{{0,5}}?(?:{_CEILING}|{_FLOOR}|{_AFTERWORD})")
_TIME_LEAD = phrases(rf"{_DEADLINE}[^,]{{0,14}}\Z")
_TIME_TRAIL = phrases(r" ?[之以]?[前后间到至]")
# In "一天最多发三条" the bound is on the three, not on the day.
_ANOTHER_NUMBER = re.compile(r"(?<=[多少长大高])[^\s\d,。]{0,3}? ?[\d一二两三四五六七八九十]")
_EXTREMES = phrases(_CEILING), phrases(_FLOOR)
_NARRATION = phrases(
    r"took|spent|wasted|saved|lasted|lost|burned|waited|been|花了|用了|折腾|[查跑等搞找]了|耗时|昨[天晚]|yesterday"
)
_ONE_BY_ONE = phrases(
    r"one (?:by|after) (?:one|another|the other)|serially|sequentially|individually|in turn|逐|依次|串行|单[个台]"
)


def compare_bounds(source: Text, draft: Draft) -> Iterator[Finding]:
    stated: dict[float, set[int | None]] = {1: {None}} if draft.mentions(_ONE_BY_ONE) else {}
    bounded: set[float] = set()
    for part in draft.parts:
        for quantity in _amounts(part):
            span = _bound(part, quantity)
            stated.setdefault(quantity.amount, set()).add(_extreme(part, span) if span and part is draft.says else None)
            if span:
                bounded.add(quantity.amount)

    for quantity in _amounts(source):
        if not (span := _bound(source, quantity)) or _NARRATION.search(source.before(quantity.start)):
            continue
        # A condition such as `lag_minutes<30` has its unit in its key.
        extremes = stated.get(quantity.amount) or stated.get(quantity.figure)
        extreme = _extreme(source, span)
        if not extremes or (extreme is not None and extremes == {1 - extreme}):
            yield Finding(*span, Comparison.LOST)
        else:
            yield Finding(*span, Comparison.MIRRORED if quantity.amount in bounded else Comparison.KEPT)


def _amounts(text: Text) -> Iterator[Quantity]:
    in_versions = {position for version in find_versions(text) for position in range(version.start, version.end)}
    return (quantity for quantity in find_quantities(text) if quantity.start not in in_versions)


def _bound(text: Text, quantity: Quantity) -> tuple[int, int] | None:
    """Where a quantity and the words that make it a bound stand, if it is one."""
    leads, trails = (_TIME_LEAD, _TIME_TRAIL) if quantity.is_time_of_day else (_LEAD, _TRAIL)
    lead = leads.search(text.before(quantity.start))
    trail = trails.match(text.folded, quantity.end)
    if trail and _ANOTHER_NUMBER.match(text.folded, trail.end()):
        trail = None
    if not (lead or trail):
        return None
    return quantity.start - len(lead[0] if lead else ""), trail.end() if trail else quantity.end


def _extreme(text: Text, span: tuple[int, int]) -> int | None:
    """0 for a stated maximum and 1 for a stated minimum. "Over 500" could be either side of a rule."""
    return next((end for end, words in enumerate(_EXTREMES) if words.search(text.folded, *span)), None)
