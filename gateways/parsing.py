"""Reading what other products' clients send: bodies, times, contexts and filters."""

import json
import math
from collections.abc import Mapping
from datetime import UTC, date, datetime
from io import BytesIO
from typing import Any, cast
from urllib.parse import unquote

from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.serializers import Serializer

from governance.api.fields import TimeOrDate
from governance.api.parsers import BoundedJSONParser
from governance.api.problems import handle
from governance.errors import Invalid
from seconded_client.settings import split_pair

CONTEXT_HEADER = "Seconded-Context"


class Anything(serializers.Field[Any, Any, Any, Any]):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"required": False, **kwargs})

    def to_internal_value(self, data: Any) -> Any:
        return data


class _Decimal(float):
    """A number that can still be read as it was written, because a version of 8.10 is not 8.1."""

    def __init__(self, written: str) -> None:
        if not math.isfinite(self):
            raise Invalid(_("JSON cannot hold the number %(number)s.") % {"number": written[:20]})
        self._written = written

    def __str__(self) -> str:
        return self._written


def parsed_json(body: bytes) -> dict[str, Any]:
    if not body.strip():
        return {}
    try:
        BoundedJSONParser().parse(BytesIO(body))
    except ParseError as error:
        raise Invalid(str(error.detail)) from None
    # Read again, because that parser makes a string of every decimal, and metadata must come back as it was sent.
    return cast(dict[str, Any], json.loads(body, parse_float=_Decimal, parse_constant=_Decimal))


def validated(shape: type[Serializer[Any]], data: Mapping[str, Any]) -> dict[str, Any]:
    serializer = shape(data=data)
    try:
        serializer.is_valid(raise_exception=True)
    except ValidationError as error:
        problem = cast(JsonResponse, handle(error, {}))
        raise Invalid(json.loads(problem.content)["detail"]) from None
    return dict(serializer.validated_data)


def moment_from(value: object, *, field: str) -> datetime | date:
    try:
        if isinstance(value, int | float) and not isinstance(value, bool):
            return datetime.fromtimestamp(value, UTC)
        return TimeOrDate().to_internal_value(value)
    except (ValidationError, AttributeError, OverflowError, OSError, ValueError):
        raise Invalid(_("“%(field)s” must be a date, a time or Unix seconds.") % {"field": field}) from None


def default_context(request: HttpRequest) -> dict[str, str]:
    """The context that a client sends with every request, for protocols that have no field for one."""
    header = request.headers.get(CONTEXT_HEADER, "").encode("latin-1", "replace").decode(errors="replace")
    return context_from(header, ",", source=CONTEXT_HEADER)


def context_from(text: str, separator: str, *, source: str) -> dict[str, str]:
    try:
        pairs = [split_pair(pair) for pair in text.replace("，", separator).split(separator) if pair.strip()]
    except ValueError:
        message = _("The context in “%(source)s” must look like env=test%(separator)smysql=8.0.36.")
        raise Invalid(message % {"source": source, "separator": separator}) from None
    return {unquote(key): unquote(value) for key, value in pairs}


def not_understood(field: str, operator: object) -> Invalid:
    message = _("The filter on “%(field)s” is not understood: “%(operator)s” does not apply, or its value is wrong.")
    return Invalid(message % {"field": field, "operator": str(operator)[:20]})
