"""Shapes that routes share. They check types; limits and cleaning belong to the actions."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from django.utils.dateparse import parse_date, parse_datetime
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from governance.inputs.text import MAX_LINES
from seconded_client.settings import split_pair

# In a query string, the plus of an offset arrives as a space unless it was escaped.
_LOST_PLUS = re.compile(r"(?<=:\d\d) (?=\d\d:?\d\d$)")


class Input(serializers.Serializer[Any]):
    """Refuses fields that it does not know: a misspelt `applies_when` must not vanish in silence."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if isinstance(data, Mapping) and (unknown := sorted(set(data) - set(self.fields))):
            message = _("Unknown field: %(unknown)s. The fields are: %(known)s.")
            names = {"unknown": ", ".join(unknown[:10]), "known": ", ".join(self.fields) or "-"}
            raise serializers.ValidationError({"non_field_errors": [message % names]})
        if isinstance(data, dict) and not hasattr(data, "getlist"):
            # Many clients send null for an option that they do not use.
            fields = self.fields
            data = {k: v for k, v in data.items() if v is not None or fields[k].allow_null or fields[k].required}
        return dict(super().to_internal_value(data))


class Text(serializers.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"required": False, "allow_blank": True, **kwargs})


class Lines(serializers.ListField):
    """A list of strings. One string stands for a list of one."""

    child = serializers.CharField(allow_blank=True)

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"required": False, "max_length": MAX_LINES, **kwargs})

    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value([data] if isinstance(data, str) else data)


class _ContextValue(serializers.CharField):
    def run_validation(self, data: Any = None) -> Any:
        if data is None or isinstance(data, bool):
            return {None: "", True: "true", False: "false"}[data]
        return super().run_validation(data)


class Context(serializers.DictField):
    child = _ContextValue(allow_blank=True)

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"required": False, **kwargs})


class Where(Context):
    """A context to narrow by. A query string gives it as `project=kiln,env=test`."""

    default_error_messages = {"pairs": _("Write it as key=value, with commas between several.")}

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        try:
            return super().to_internal_value(
                dict(map(split_pair, re.split("[,，]", data))) if isinstance(data, str) else data
            )
        except ValueError:
            self.fail("pairs")


@extend_schema_field({"type": "string", "example": "2027-03-01T00:30:00+08:00"})
class TimeOrDate(serializers.Field[Any, Any, Any, Any]):
    """An RFC 3339 time, or a date. The action reads either in the workspace's time zone."""

    default_error_messages = {"invalid": _("Give a time like 2027-03-01T09:00:00Z, or a date like 2027-03-01.")}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"required": False, "allow_null": True, **kwargs})

    def to_internal_value(self, data: Any) -> datetime | date:
        try:
            parsed = parse_date(data) or parse_datetime(_LOST_PLUS.sub("+", data.upper()))
        except (TypeError, ValueError):
            parsed = None
        if parsed is None:
            self.fail("invalid")
        return parsed


class Named(serializers.Serializer[Any]):
    """A member, an agent or a team, where it is only mentioned."""

    id = serializers.UUIDField()
    name = serializers.CharField()
