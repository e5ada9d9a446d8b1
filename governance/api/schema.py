"""Describing the routes in OpenAPI."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import Direction, OpenApiParameter
from rest_framework import serializers

from governance.api.fields import Input
from governance.api.problems import CONTENT_TYPE

_ETAG = OpenApiParameter(
    "ETag", str, OpenApiParameter.HEADER, response=[200], description="It changes with whatever a PATCH can change."
)


class ProblemSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField(help_text="Stable: branch on this.")
    detail = serializers.CharField(help_text="The cause, for people.")
    field = serializers.CharField(required=False)


class Schema(AutoSchema):
    """Adds what every route has in common, so that no view repeats it."""

    def get_override_parameters(self) -> list[Any]:
        if self.method == "PATCH":
            description = "The `ETag` that you read. If it has changed since, the answer is 412 and nothing is done."
            return [OpenApiParameter("If-Match", str, OpenApiParameter.HEADER, description=description), _ETAG]
        if self.method == "GET" and "patch" in getattr(self.view, "action_map", {}):
            return [_ETAG]
        if getattr(self.view, "action", "") not in getattr(self.view, "idempotent_actions", ()):
            return []
        description = "Any string. Sent again with the same request, it answers with what the first one made."
        return [OpenApiParameter("Idempotency-Key", str, OpenApiParameter.HEADER, description=description)]

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            schema = self.resolve_serializer(ProblemSerializer, "response").ref
            content = {CONTENT_TYPE: {"schema": schema}}
            operation["responses"]["429"] = {
                "description": "A rate limit or a quota is used up.",
                "headers": {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}},
                "content": content,
            }
            if self.method == "PATCH":
                operation["responses"]["412"] = {"description": "`If-Match` was not met.", "content": content}
            operation["responses"]["4XX"] = {"description": "A refusal.", "content": content}
        return operation

    def _map_basic_serializer(self, serializer: Any, direction: Direction) -> dict[str, Any]:
        schema: dict[str, Any] = super()._map_basic_serializer(serializer, direction)  # type: ignore[no-untyped-call]
        if isinstance(serializer, Input):
            schema["additionalProperties"] = False
            if schema.get("description") == Input.__doc__:
                del schema["description"]
        return schema

    def _map_serializer_field(self, field: Any, direction: Direction, bypass_extensions: bool = False) -> Any:
        schema = super()._map_serializer_field(field, direction, bypass_extensions)  # type: ignore[no-untyped-call]
        if isinstance(field, serializers.TimeField):
            # OpenAPI's format would ask for seconds and an offset.
            del schema["format"]
            schema |= {"pattern": "^([01]?[0-9]|2[0-3]):[0-5][0-9]$", "example": "03:00"}
        if isinstance(field, serializers.ChoiceField) and _starts_empty(field) and "" not in schema["enum"]:
            schema["enum"].append("")
        return schema


def _starts_empty(field: serializers.ChoiceField) -> bool:
    """Whether it shows a column that holds "" until one of the choices is made."""
    if not isinstance(field.parent, serializers.ModelSerializer):
        return False
    model: Any = field.parent.Meta.model
    return any(each.name == field.source and each.default == "" for each in model._meta.fields)
