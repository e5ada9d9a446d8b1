"""mem0's filters as a condition on memories. What is not understood is refused, so that none matches too much."""

import operator
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import reduce
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import F, Func, JSONField, Q, TextField, Value
from django.utils.translation import gettext as _

from gateways.mem0.labels import ANY, clean_label
from gateways.models import Labels
from gateways.parsing import moment_from, not_understood
from governance.errors import Invalid
from governance.inputs.dates import as_moment, as_start
from governance.inputs.text import printable

MAX_VALUES = 500

_LABELS = {name: name for name in Labels.NAMES} | {"session_id": "run_id"}
_TIMES = {"created_at": "occurred_at", "timestamp": "occurred_at", "updated_at": "updated_at"}
_FIELDS = (*_LABELS, *_TIMES, "metadata", "categories", "memory_ids")
_ORDER = ("gte", "gt", "lte", "lt")
_NEGATED = {"ne": "eq", "nin": "in"}


def condition(filters: object, zone: ZoneInfo) -> Q:
    if _size(filters) > MAX_VALUES:
        raise Invalid(_("A filter holds at most %(limit)d values.") % {"limit": MAX_VALUES})
    return _node(filters, zone)


def exact_labels(filters: Mapping[str, Any]) -> dict[str, str]:
    """The labels that a filter, already understood, requires outright."""
    found = {
        _LABELS[key]: str(value) for key, value in filters.items() if key in _LABELS and isinstance(value, str | int)
    }
    for part in _parts(filters.get("AND", [])):
        found |= exact_labels(part)
    return {name: value for name, value in found.items() if value != ANY}


def _node(node: object, zone: ZoneInfo) -> Q:
    if not isinstance(node, Mapping) or not node:
        raise Invalid(_("Each part of a filter must be an object that is not empty."))
    return reduce(operator.and_, (_clause(key, value, zone) for key, value in node.items()))


def _clause(key: object, value: Any, zone: ZoneInfo) -> Q:
    if key in ("AND", "OR", "NOT"):
        if not (parts := [_node(part, zone) for part in _parts(value)]):
            raise Invalid(_("“%(field)s” cannot be empty.") % {"field": key})
        joined = reduce(operator.and_ if key == "AND" else operator.or_, parts)
        return ~joined if key == "NOT" else joined
    if key not in _FIELDS:
        message = _("A filter cannot use “%(field)s”. It can use AND, OR, NOT, %(known)s.")
        raise Invalid(message % {"field": str(key)[:60], "known": ", ".join(_FIELDS)})
    if key != "metadata":
        return reduce(operator.and_, (_test(str(key), "", how, wanted, zone) for how, wanted in _tests(value)))
    if not isinstance(value, Mapping) or not value or not all(isinstance(name, str) for name in value):
        raise not_understood("metadata", "eq")
    tests = (_test("metadata", name, how, wanted, zone) for name, each in value.items() for how, wanted in _tests(each))
    return reduce(operator.and_, tests)


def _tests(value: object) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping) and value:
        yield from value.items()
    else:
        yield "in" if isinstance(value, list) else ANY if value == ANY else "eq", value


def _test(field: str, name: str, how: str, wanted: Any, zone: ZoneInfo) -> Q:
    if how in _NEGATED:
        return ~_test(field, name, _NEGATED[how], wanted, zone)
    values = wanted if how == "in" else [wanted]
    if not isinstance(values, list) or not values or not all(map(_is_plain, [name, *values])):
        raise not_understood(field, how)
    if field in _LABELS and how == ANY:
        return _labelled(~Q(**{_LABELS[field]: ""}))
    if field in _LABELS and how in ("eq", "in"):
        return _labelled(Q(**{f"{_LABELS[field]}__in": [clean_label(field, each) for each in values]}))
    if field in _TIMES and how in _ORDER:
        moment = moment_from(wanted, field=field)
        if isinstance(moment, datetime):
            return Q(**{f"{_TIMES[field]}__{how}": as_moment(moment, zone, field=field)})
        # A date alone stands for the whole of that day.
        edge = (as_moment if how in ("gt", "lte") else as_start)(moment, zone, field=field)
        return Q(**{f"{_TIMES[field]}__{'gte' if how.startswith('g') else 'lt'}": edge})
    if field == "categories" and how in ("eq", "in", "contains"):
        return Q(tags__overlap=list(map(str, values)))
    if field == "memory_ids" and how in ("eq", "in"):
        try:
            return Q(pk__in=[UUID(str(each)) for each in values])
        except ValueError:
            raise not_understood(field, how) from None
    if field == "metadata":
        return _metadata_test(name, how, values)
    raise not_understood(field, how)


def _metadata_test(name: str, how: str, values: list[Any]) -> Q:
    if how in ("eq", "in"):
        return _labelled(reduce(operator.or_, (Q(metadata__contains={name: each}) for each in values)))
    found = Func(F("metadata"), Value(name), function="jsonb_extract_path", output_field=JSONField())
    kind = Func(found, function="jsonb_typeof", output_field=TextField())
    if how == ANY:
        return _labelled(Q(kind__in=["string", "number", "boolean", "array", "object"]), kind=kind)
    if how in _ORDER and not isinstance(values[0], bool):
        # Postgres would put every number above every string.
        alike = Q(kind="string" if isinstance(values[0], str) else "number")
        return _labelled(alike & Q(**{f"found__{how}": Value(values[0], JSONField())}), found=found, kind=kind)
    raise not_understood("metadata", how)


def _labelled(test: Q, **aliases: Any) -> Q:
    """A subquery and not a join, so that NOT also finds the memories that have no labels."""
    return Q(pk__in=Labels.objects.alias(**aliases).filter(test).values("memory"))


def _parts(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_plain(value: object) -> bool:
    return printable(value) == value if isinstance(value, str) else isinstance(value, int | float)


def _size(value: object) -> int:
    children = value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else None
    return 1 if children is None else sum(map(_size, children))
