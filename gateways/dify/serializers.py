"""What Dify sends."""

from typing import Any

from rest_framework import serializers

from gateways.parsing import Anything
from governance.api.fields import Context, Text
from governance.inputs.text import MAX_LINES
from recall.actions.recall import MAX_LIMIT


class Setting(serializers.Serializer[Any]):
    top_k = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=MAX_LIMIT)
    score_threshold = serializers.FloatField(required=False, allow_null=True, min_value=0, max_value=1)


class OneCondition(serializers.Serializer[Any]):
    name = serializers.CharField()
    comparison_operator = serializers.CharField()
    value = Anything(allow_null=True)


class Conditions(serializers.Serializer[Any]):
    logical_operator = serializers.ChoiceField(["and", "or"], required=False, allow_null=True)
    conditions = OneCondition(many=True, required=False, allow_null=True, max_length=MAX_LINES)  # type: ignore[call-arg]


class Retrieval(serializers.Serializer[Any]):
    knowledge_id = Text(default="")
    query = Text(default="")
    retrieval_setting = Setting(required=False, allow_null=True)
    metadata_condition = Conditions(required=False, allow_null=True)


class Where(serializers.Serializer[Any]):
    context = Context()  # type: ignore[assignment]
