"""The Python client's types say what the server's OpenAPI schema says."""

from collections.abc import Mapping, Sequence
from datetime import date
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import pytest
from drf_spectacular.generators import SchemaGenerator

from seconded_client import Client, types

# For each verb: its route, and the fields that it takes by position. Its other types are read from its signature.
VERBS = {
    "remember": ("/memories", {"text"}),
    "recall": ("/recall", {"query"}),
    "brief": ("/briefing", set()),
    "ask": ("/ask", {"question"}),
    "log": ("/events", None),
    "acknowledge": ("/receipts/{id}/acknowledge", None),
    "report_outcome": ("/outcomes", {"receipt", "item", "result"}),
}
KINDS = {str: "string", date: "string", int: "integer", float: "number", bool: "boolean"}
KINDS |= {list: "array", Sequence: "array", dict: "object", Mapping: "object"}


@pytest.fixture(scope="module")
def schema():
    return SchemaGenerator().get_schema(public=True)


def resolved(node, schema):
    if "allOf" in node:
        return resolved(node["allOf"][0], schema) | {"nullable": node.get("nullable", False)}
    return schema["components"]["schemas"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node


def faults(hint, node, schema, *, is_sent, at=""):
    """What the client could send that the server would refuse, or be sent and not expect."""
    node = resolved(node, schema)
    options = set(get_args(hint)) if get_origin(hint) in (Union, UnionType) else {hint}
    takes_null, may_be_null = NoneType in options, node.get("nullable", False)
    if takes_null != may_be_null and takes_null == is_sent and hint is not Any:
        yield f"{at}: only one side has null"
    for option in options - {NoneType, Any}:
        if get_origin(option) is Literal:
            if set(get_args(option)) != set(node["enum"]) - {None, ""}:
                yield f"{at}: the server has {node['enum']}"
        elif is_typeddict(option):
            ours, theirs = get_type_hints(option), node["properties"]
            yield from (f"{at}.{name}: only one side has it" for name in ours.keys() ^ theirs.keys())
            for name in ours.keys() & theirs.keys():
                yield from faults(ours[name], theirs[name], schema, is_sent=is_sent, at=f"{at}.{name}")
        elif (kind := KINDS[get_origin(option) or option]) != node.get("type"):
            yield f"{at}: the server has {node.get('type')}"
        elif kind == "array":
            yield from faults(get_args(option)[0], node["items"], schema, is_sent=is_sent, at=f"{at}[]")


def json_of(part, schema):
    return resolved(part["content"]["application/json"]["schema"], schema)


@pytest.mark.parametrize("verb", VERBS)
def test_a_verb_takes_and_returns_what_its_route_does(schema, verb):
    (path, positional), hints = VERBS[verb], get_type_hints(getattr(Client, verb))
    route = schema["paths"][f"/api/v1{path}"]["post"]
    answers = [json_of(answer, schema) for status, answer in route["responses"].items() if status.startswith("2")]

    found = [fault for answer in answers for fault in faults(hints["return"], answer, schema, is_sent=False)]
    if positional is not None:
        named = json_of(route["requestBody"], schema)["properties"]
        assert positional <= named.keys()
        body = {"properties": {name: named[name] for name in named.keys() - positional}}
        found += faults(get_args(hints["fields"])[0], body, schema, is_sent=True)

    assert answers
    assert found == []


@pytest.mark.parametrize(
    ("hint", "path", "field"), [(types.Event, "/events", "events"), (types.Lesson, "/memories/batch", "memories")]
)
def test_the_items_of_a_batch_are_what_its_route_takes(schema, hint, path, field):
    body = json_of(schema["paths"][f"/api/v1{path}"]["post"]["requestBody"], schema)

    assert list(faults(list[hint], body["properties"][field], schema, is_sent=True)) == []


def test_a_field_that_was_added_changed_or_made_nullable_would_be_noticed(schema):
    fields = {"id": {"type": "integer"}, "type": {"type": "string", "nullable": True}, "cause": {"type": "string"}}

    assert sorted(faults(types.Withheld, {"properties": fields}, schema, is_sent=False)) == [
        ".id: the server has integer",
        ".reason: only one side has it",
        ".type: only one side has null",
    ]
