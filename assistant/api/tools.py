"""What admins set for Ask: its HTTP tools and its limits."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from assistant.actions import tools
from assistant.actions.policy import change_ask_policy
from assistant.models import AskPolicy, Method, Risk, Tool
from assistant.token_budget import spent_today
from governance.api.base import ApiViewSet, RetrieveMixin
from governance.api.fields import Input, Text
from governance.models import Role, Scope


class ToolSerializer(serializers.ModelSerializer[Tool]):
    has_secret = serializers.BooleanField()

    class Meta:
        model = Tool
        fields = [
            *["id", "name", "description", "method", "url", "schema", "timeout", "has_secret", "secret_header"],
            *["risk", "role", "teams", "for_agents", "created_at"],
        ]


class ToolChange(Input):
    name = Text()
    description = Text(help_text="The model chooses by it.")
    method = serializers.ChoiceField(Method.values, required=False)
    url = Text()
    schema = serializers.JSONField(required=False, help_text="A JSON Schema for its arguments.")
    timeout = serializers.IntegerField(required=False, help_text="In seconds. 15 by default.")
    secret = Text(help_text="It is never shown again. An empty one removes it.")
    secret_header = Text(help_text="Authorization by default.")
    risk = serializers.ChoiceField(Risk.values, required=False, help_text="confirm by default.")
    role = serializers.ChoiceField(Role.values, required=False, help_text="The lowest that may use it.")
    teams = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=50)
    for_agents = serializers.BooleanField(required=False, help_text="It may also be used when an agent asks.")


class NewTool(ToolChange):
    name = Text(required=True)
    description = Text(required=True, help_text="The model chooses by it.")
    url = Text(required=True)
    schema = serializers.JSONField(help_text="A JSON Schema for its arguments.")


class ToolViewSet(ListModelMixin, RetrieveMixin, ApiViewSet[Tool]):
    """For admins."""

    queryset = Tool.objects.all()
    serializer_class = ToolSerializer
    read_scope = Scope.ADMIN

    def edited(self, row: Tool) -> dict[str, Any]:
        return {"tool": row.pk, "revision": row.revision}

    @extend_schema(request=NewTool, responses={201: ToolSerializer})
    def create(self, request: Request) -> Response:
        """Let Ask call an HTTP endpoint."""
        return self.create_once(lambda: tools.create_tool(actor=self.actor, **self.body(NewTool)))

    @extend_schema(request=ToolChange)
    def partial_update(self, request: Request, **path: str) -> Response:
        """Change one. A call to it that is waiting will not be made."""
        return self.show(tools.change_tool(actor=self.actor, tool=self.get_object(), **self.body(ToolChange)))

    def destroy(self, request: Request, **path: str) -> Response:
        """Delete one, with its secret."""
        tools.delete_tool(actor=self.actor, tool=self.get_object())
        return Response(status=204)


class AskPolicySerializer(serializers.ModelSerializer[AskPolicy]):
    spent_today = serializers.SerializerMethodField()

    class Meta:
        model = AskPolicy
        fields = ["daily_tokens", "max_steps", "confirm_in_browser", "spent_today"]

    def get_spent_today(self, policy: AskPolicy) -> int:
        return spent_today(self.context["view"].actor.workspace)


class AskPolicyChange(Input):
    daily_tokens = serializers.IntegerField(required=False, allow_null=True, help_text="Null for no cap.")
    max_steps = serializers.IntegerField(required=False)
    confirm_in_browser = serializers.BooleanField(required=False)


class AskPolicyViewSet(ApiViewSet[AskPolicy]):
    serializer_class = AskPolicySerializer
    change_shape = AskPolicyChange
    read_scope = Scope.ADMIN

    def get_object(self) -> AskPolicy:
        return AskPolicy.current()

    def retrieve(self, request: Request) -> Response:
        """Ask's limits, and the tokens that it has used today."""
        return self.show(self.get_object())

    @extend_schema(request=AskPolicyChange)
    def partial_update(self, request: Request) -> Response:
        """Change them."""
        return self.show(change_ask_policy(actor=self.actor, **self.body(AskPolicyChange)))
