"""Topics. They name entries by id only: entries are read through `recall`, which leaves receipts."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet
from governance.api.fields import Input, Lines, Text
from knowledge.actions.topics import change_topic, create_topic, delete_topic
from knowledge.models import Topic
from knowledge.topics import TopicDetail, require_topic, topic_details

_UNLESS_HIDDEN = "An entry's id. Null if there is none, or if the caller may not see it."


class TopicSerializer(serializers.Serializer[TopicDetail]):
    id = serializers.UUIDField(source="topic.pk")
    slug = serializers.CharField(source="topic.slug")
    name = serializers.CharField(source="topic.name")
    examples = serializers.ListField(source="topic.examples", child=serializers.CharField())
    tags = serializers.ListField(source="topic.tags", child=serializers.CharField())
    profile = serializers.UUIDField(source="profile.pk", allow_null=True, help_text=_UNLESS_HIDDEN)
    procedure = serializers.UUIDField(source="procedure.pk", allow_null=True, help_text=_UNLESS_HIDDEN)
    created_at = serializers.DateTimeField(source="topic.created_at")


class TopicChange(Input):
    name = Text()
    examples = Lines(help_text="Questions of this kind, in the languages that people ask in.")
    tags = Lines(help_text="Items that carry one of these rank a little higher.")
    profile = serializers.UUIDField(required=False, allow_null=True, help_text="The id of a profile in service.")
    procedure = serializers.UUIDField(required=False, allow_null=True, help_text="The id of a procedure in service.")


class NewTopic(TopicChange):
    slug = serializers.CharField()


class TopicViewSet(ApiViewSet[Topic]):
    queryset = Topic.objects.all()
    serializer_class = TopicSerializer  # type: ignore[assignment]
    change_shape = TopicChange
    lookup_field = lookup_url_kwarg = "slug"
    lookup_value_regex = r"[-\w]+"

    def get_object(self) -> Topic:
        return require_topic(self.kwargs["slug"])

    def render(self, rows: list[Topic]) -> list[Any]:
        return [TopicSerializer(seen).data for seen in topic_details(self.actor, rows)]

    def list(self, request: Request) -> Response:
        """The workspace's kinds of problem."""
        return self.show_page(self.get_queryset())

    def retrieve(self, request: Request, **path: str) -> Response:
        """One topic."""
        return self.show(self.get_object())

    @extend_schema(request=NewTopic)
    def create(self, request: Request) -> Response:
        """Name a kind of problem. For admins."""
        return self.create_once(lambda: create_topic(actor=self.actor, **self.body(NewTopic)))

    @extend_schema(request=TopicChange)
    def partial_update(self, request: Request, **path: str) -> Response:
        """Change the fields that are given. For admins."""
        return self.show(change_topic(actor=self.actor, topic=self.get_object(), **self.body(TopicChange)))

    def destroy(self, request: Request, **path: str) -> Response:
        """Delete a topic. Its entries stay. For admins."""
        delete_topic(actor=self.actor, topic=self.get_object())
        return Response(status=204)
