"""Dify's metadata conditions. Pure: they need no database."""

import operator
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from gateways.parsing import moment_from, not_understood
from governance.errors import Invalid
from governance.inputs.dates import as_start

Metadata = Mapping[str, Any]
Test = Callable[[Metadata], bool]

WORDS = ("id", "title", "collection", "kind", "status", "tags", "applies_when", "not_when", "signers")
NUMBERS = ("version",)
TIMES = ("published_at", "expires_at")

_NEGATED = {"not contains": "contains", "is not": "is", "not in": "in", "not empty": "empty", "≠": "="}
_ON_WORDS: dict[str, Callable[[str, str], bool]] = {
    "contains": operator.contains,
    "start with": str.startswith,
    "end with": str.endswith,
    **dict.fromkeys(("is", "=", "in"), operator.eq),
}
_IN_ORDER: dict[str, Callable[[Any, Any], bool]] = {
    **dict.fromkeys(("is", "=", "in"), operator.eq),
    **dict.fromkeys((">", "after"), operator.gt),
    **dict.fromkeys(("<", "before"), operator.lt),
    "≥": operator.ge,
    "≤": operator.le,
}


class Condition(NamedTuple):
    name: str
    comparison_operator: str
    value: Any = None


def as_test(condition: Condition, zone: ZoneInfo) -> Test:
    """On a list, such as the tags, a condition holds if it holds for any one, and its negation if for none."""
    name, how, value = condition
    if name not in (known := (*WORDS, *NUMBERS, *TIMES)):
        message = _("There is no metadata called “%(name)s”. There are %(known)s, and context.KEY gives the context.")
        raise Invalid(message % {"name": name[:60], "known": ", ".join(known)})
    if how in _NEGATED:
        opposite = as_test(Condition(name, _NEGATED[how], value), zone)
        return lambda metadata: not opposite(metadata)
    if how == "empty":
        return lambda metadata: not metadata[name]

    compare = (_ON_WORDS if name in WORDS else _IN_ORDER).get(how)
    given = _as_list(value.split(",") if how == "in" and isinstance(value, str) else value)
    if compare is None or not all(isinstance(each, str | int | float) for each in given):
        raise not_understood(name, how)
    try:
        wanted = [_comparable(name, each, zone) for each in given]
    except (ValueError, OverflowError):
        raise not_understood(name, how) from None
    return lambda metadata: any(
        compare(_comparable(name, has, zone), each) for has in _as_list(metadata[name]) for each in wanted
    )


def _comparable(name: str, value: Any, zone: ZoneInfo) -> Any:
    if name in TIMES:
        return value if isinstance(value, datetime) else as_start(moment_from(value, field=name), zone, field=name)
    return float(value) if name in NUMBERS else str(value).strip().casefold()


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
