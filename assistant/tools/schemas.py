"""Checking a tool's JSON Schema, and a model's arguments against it.

All workspaces' schemas run in the same worker, so none may make it fetch an address or run for ever.
"""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from django.utils.translation import gettext as _
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators  # type: ignore[import-untyped]
from jsonschema.exceptions import best_match  # type: ignore[import-untyped]
from pydantic_core import SchemaError as PatternError
from pydantic_core import SchemaValidator, core_schema
from referencing.jsonschema import DRAFT202012

from governance.errors import Invalid
from inference.language_model import parse_object

MAX_SCHEMA = 10_000
LONGEST_COMPLAINT = 300

# References can loop or lead anywhere. The other two would bring back Python's backtracking regular expressions.
_UNSUPPORTED = ("$ref", "$dynamicRef", "patternProperties", "$schema")


def clean_schema(given: object) -> dict[str, Any]:
    """It takes the schema, or its text."""
    text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    if len(json.dumps(schema := parse_object(text), ensure_ascii=False)) > MAX_SCHEMA:
        raise Invalid(_("A schema can have %(limit)d characters.") % {"limit": MAX_SCHEMA}, field="schema")
    if schema is None or schema.setdefault("type", "object") != "object":
        raise Invalid(_("The schema must be a JSON object, and its “type” must be “object”."), field="schema")
    schema.pop("$schema", None)
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise Invalid(_("That is not a JSON Schema: %(why)s") % {"why": _complaint(error)}, field="schema") from None
    for part in _parts(schema):
        if keyword := next((each for each in _UNSUPPORTED if each in part), None):
            raise Invalid(_("“%(keyword)s” is not supported in a schema.") % {"keyword": keyword}, field="schema")
        try:
            _matcher(part.get("pattern", ""))
        except PatternError:
            raise Invalid(_("A “pattern” cannot look around, or refer back to a group."), field="schema") from None
    return schema


def fault_in(arguments: Mapping[str, Any], schema: Mapping[str, Any]) -> str:
    """What is wrong with them, if anything. One that the schema does not name is wrong, unless the schema allows it."""
    closed = {"unevaluatedProperties": False, **schema}
    errors = list(_Validator(closed, format_checker=Draft202012Validator.FORMAT_CHECKER).iter_errors(arguments))
    # An argument that is wrong also counts as unevaluated, which says less.
    error = best_match([each for each in errors if each.validator != "unevaluatedProperties"] or errors)
    return _complaint(error) if error else ""


def _parts(schema: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(schema, Mapping):
        yield schema
        for inner in DRAFT202012.subresources_of(schema):
            yield from _parts(inner)


def _complaint(error: Any) -> str:
    return f"{error.json_path}: {error.message}".removeprefix("$: ").removeprefix("$.")[:LONGEST_COMPLAINT]


@lru_cache(maxsize=256)
def _matcher(pattern: str) -> SchemaValidator:
    """Rust's engine takes linear time, whatever the pattern."""
    return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))


def _pattern(validator: Any, pattern: str, instance: object, schema: object) -> Iterator[ValidationError]:
    if isinstance(instance, str) and not _matcher(pattern).isinstance_python(instance):
        yield ValidationError(f"it does not match {pattern!r}")


_Validator = validators.extend(Draft202012Validator, {"pattern": _pattern})
