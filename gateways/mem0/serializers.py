"""What mem0's routes take. `context`, `applies_when`, `not_when` and `knowledge` are Seconded's own additions."""

import ast
import json
from contextlib import suppress
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext as _
from rest_framework import serializers

from gateways.mem0.labels import clean_label
from gateways.models import Labels
from gateways.parsing import Anything, moment_from, parsed_json
from governance.api.fields import Context, Input, Lines, Text, TimeOrDate
from governance.errors import Invalid
from memory.actions.remember import MAX_BATCH
from recall.actions.recall import DEFAULT_LIMIT, MAX_LIMIT
from seconded_client.types import Json

MAX_PAGE = 1000
MAX_FILTER_TEXT = 4000

# Hints to mem0's own extraction and ranking, and relics of its earlier versions. They change nothing here.
IGNORED = frozenset(
    [
        "agent_custom_instructions",
        "async_mode",
        "custom_categories",
        "custom_instructions",
        "enable_graph",
        "fields",
        "keyword_search",
        "latest_only",
        "org_id",
        "output_format",
        "project_id",
        "reference_date",
        "rerank",
        "show_expired",
        "source",
        "structured_data_schema",
        "version",
    ]
)


def _mapping() -> serializers.DictField:
    return serializers.DictField(required=False)


class Body(Input):
    context = Context()  # type: ignore[assignment]

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        return super().to_internal_value({name: value for name, value in data.items() if name not in IGNORED})


class Labelled(Body):
    # A null label is refused later. Taken as absent, it would widen a search to every user.
    user_id = Anything(allow_null=True)
    agent_id = Anything(allow_null=True)
    app_id = Anything(allow_null=True)
    run_id = Anything(allow_null=True)
    filters = _mapping()
    metadata = _mapping()


class Message(serializers.Serializer[Any]):
    role = serializers.CharField(default="user")
    content = Anything(required=True, allow_null=True)

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        is_tool_call = isinstance(data, dict) and "tool_calls" in data
        return dict(super().to_internal_value({"content": None, **data} if is_tool_call else data))


class Add(Labelled):
    messages = Message(many=True, allow_empty=False, max_length=MAX_BATCH)  # type: ignore[call-arg]
    infer = serializers.BooleanField(default=True)
    deduced_memories = Lines(max_length=MAX_BATCH)
    timestamp = Anything()
    expiration_date = TimeOrDate()
    categories = Lines()
    applies_when = Lines()
    not_when = Lines()


class Search(Labelled):
    query = Text(required=True)
    top_k = serializers.IntegerField(required=False, min_value=1, max_value=MAX_LIMIT)
    limit = serializers.IntegerField(default=DEFAULT_LIMIT, min_value=1, max_value=MAX_LIMIT)
    threshold = serializers.FloatField(default=0, min_value=0, max_value=1)
    categories = Lines()
    knowledge = serializers.BooleanField(default=False)


class GetAll(Labelled):
    page = serializers.IntegerField(default=1, min_value=1, max_value=1_000_000)
    page_size = serializers.IntegerField(default=100, min_value=1, max_value=MAX_PAGE)
    top_k = serializers.IntegerField(required=False, min_value=1, max_value=MAX_PAGE)
    start_date = Anything()
    end_date = Anything()
    categories = Lines()


class Update(Body):
    text = Text()
    metadata = _mapping()
    timestamp = Anything()
    expiration_date = TimeOrDate()


def messages_in(body: Json) -> list[Json]:
    """Without `infer`, the facts that an agent has drawn from the messages are kept in their place, as its words."""
    deduced = [] if body["infer"] else body.get("deduced_memories", [])
    return [{"role": "assistant", "content": fact} for fact in deduced] or body["messages"]


def labels_in(body: Json) -> dict[str, str]:
    given = [
        *((name, body[name]) for name in Labels.NAMES if body.get(name) is not None),
        *body.get("filters", {}).items(),
    ]
    labels: dict[str, str] = {}
    for name, value in given:
        if name not in Labels.NAMES or labels.setdefault(name, label := clean_label(name, value)) != label:
            message = _("When adding, “filters” takes only %(known)s, with one value for each.")
            raise Invalid(message % {"known": ", ".join(Labels.NAMES)})
    return labels


def times_in(body: Json) -> Json:
    times = {"expires_at": body["expiration_date"]} if "expiration_date" in body else {}
    if "timestamp" in body:
        times["occurred_at"] = moment_from(body["timestamp"], field="timestamp")
    return times


def filter_in(body: Json) -> Json:
    """`filters`, with the options that are short for one."""
    parts = [{name: body[name]} for name in Labels.NAMES if name in body]
    parts += [{name: body[name]} for name in ("metadata", "categories") if body.get(name)]
    parts += [
        {"created_at": {how: body[name]}} for name, how in [("start_date", "gte"), ("end_date", "lte")] if name in body
    ]
    parts += [body["filters"]] if body.get("filters") else []
    return {"AND": parts} if parts else {}


def filter_to_erase(query: QueryDict) -> Json:
    parts = [
        _literal(value) if name == "filters" else {name: _literal(value) if name == "metadata" else value}
        for name, values in query.lists()
        for value in values
        if name not in ("org_id", "project_id")
    ]
    if not parts:
        raise Invalid(_("Say which memories to erase, by “user_id” or by “filters”."))
    return {"AND": parts}


def _literal(text: str) -> Any:
    """The client puts a filter in the query string as Python prints it."""
    if len(text) <= MAX_FILTER_TEXT:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                # Through JSON again, which leaves nothing but what a body could have held.
                return parsed_json(json.dumps({"value": parse(text)}).encode())["value"]
    raise Invalid(
        _("“filters” is neither JSON nor a Python literal of at most %(limit)d characters.")
        % {"limit": MAX_FILTER_TEXT}
    )
