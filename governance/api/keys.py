"""Agents and keys."""

from collections.abc import Callable

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.actions.keys import MAX_OVERLAP_HOURS, IssuedKey, create_key, revoke_key, rotate_key, stop_agent
from governance.admission import only_reads, urgent
from governance.api.base import ApiViewSet
from governance.api.fields import Input, Named, Text, TimeOrDate
from governance.models import Agent, Key, Scope


class AgentSerializer(serializers.ModelSerializer[Agent]):
    class Meta:
        model = Agent
        fields = ["id", "name", "created_at"]


class AgentViewSet(ListModelMixin, RetrieveModelMixin, ApiViewSet[Agent]):
    """The caller's own agents. An agent is created by making its first key."""

    queryset = Agent.objects.all()
    serializer_class = AgentSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    @urgent
    def stop(self, request: Request, **path: str) -> Response:
        """Revoke all of its keys. Its memories stay."""
        return self.show(stop_agent(actor=self.actor, agent=self.get_object()))


class KeySerializer(serializers.ModelSerializer[Key]):
    member = Named()
    agent = Named(allow_null=True)

    class Meta:
        model = Key
        fields = ["id", "member", "agent", "hint", "scopes", "expires_at", "revoked_at", "last_used_at", "created_at"]


class IssuedKeySerializer(KeySerializer):
    key = serializers.CharField(allow_null=True, help_text="Shown once: null when the request is a retry.")

    class Meta(KeySerializer.Meta):
        fields = [*KeySerializer.Meta.fields, "key"]


class NewKey(Input):
    agent = Text(source="agent_name", help_text="The name of one of the caller's agents, new or not.")
    scopes = serializers.ListField(child=serializers.ChoiceField(Scope.values), required=False, min_length=1)
    expires_at = TimeOrDate()


class Rotation(Input):
    overlap_hours = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_OVERLAP_HOURS, help_text="How long the old key goes on working."
    )


class KeyDigests(Input):
    digests = serializers.ListField(
        child=serializers.RegexField(r"^[0-9a-f]{64}$"), max_length=100, help_text="The SHA-256 of each key, in hex."
    )


class KeyViewSet(ListModelMixin, RetrieveModelMixin, ApiViewSet[Key]):
    queryset = Key.objects.all()
    serializer_class = KeySerializer
    idempotent_actions = ("create", "rotate")
    reserved_actions = ("list", "destroy")

    @extend_schema(request=NewKey, responses={201: IssuedKeySerializer})
    def create(self, request: Request) -> Response:
        """Make a key for the caller or one of their agents, with at most the scopes and life of the caller's own."""
        return self._show_once(lambda: create_key(actor=self.actor, member=self.actor.member, **self.body(NewKey)))

    @extend_schema(request=Rotation, responses={201: IssuedKeySerializer})
    @action(detail=True, methods=["post"])
    @urgent
    def rotate(self, request: Request, **path: str) -> Response:
        """Replace one of the caller's own keys, or their agent's, by one with the same scopes and length of life."""
        return self._show_once(lambda: rotate_key(actor=self.actor, key=self.get_object(), **self.body(Rotation)))

    @extend_schema(request=KeyDigests, responses=KeyDigests)
    @action(detail=False, methods=["post"])
    @only_reads
    def match(self, request: Request) -> Response:
        """Which of these keys, in force or not, were made for the caller: the same person, and the same agent."""
        own = self.get_queryset().filter(member=self.actor.member, agent=self.actor.agent)
        matching = own.filter(digest__in=self.body(KeyDigests)["digests"])
        return Response({"digests": list(matching.values_list("digest", flat=True))})

    @urgent
    def destroy(self, request: Request, **path: str) -> Response:
        """Revoke a key: the caller's own, or for an admin, anyone's."""
        revoke_key(actor=self.actor, key=self.get_object())
        return Response(status=204)

    def _show_once(self, issue: Callable[[], IssuedKey]) -> Response:
        token = None

        def create() -> Key:
            nonlocal token
            issued = issue()
            token = issued.token
            return issued.key

        response = self.create_once(create)
        response.data["key"] = token
        return response
