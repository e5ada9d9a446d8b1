from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet
from governance.api.fields import Input, Named, Text
from governance.models import Scope
from knowledge.actions.conflicts import mark_conflict, settle_conflict
from knowledge.models import Conflict, ConflictStatus, Entry, Settlement
from search.similarity.same_or_opposite import Likeness


class SideSerializer(serializers.Serializer[Entry]):
    id = serializers.UUIDField()
    title = serializers.SerializerMethodField(help_text="Null for an agent, which gets its text in packs.")
    status = serializers.CharField(source="status_now")

    def get_title(self, entry: Entry) -> str | None:
        return entry.current.title if self.context["request"].auth.is_person else None


class ConflictSerializer(serializers.ModelSerializer[Conflict]):
    entries = SideSerializer(source="sides", many=True)
    marked_by = Named(allow_null=True)
    settled_by = Named(allow_null=True)

    class Meta:
        model = Conflict
        fields = [
            "id",
            "kind",
            "status",
            "entries",
            "marked_by",
            "note",
            "settlement",
            "settled_by",
            "comment",
            "created_at",
        ]


class NewConflict(Input):
    entries = serializers.ListField(child=serializers.UUIDField(), min_length=2, max_length=2)
    note = Text()


class Settling(Input):
    settlement = serializers.ChoiceField(Settlement.values)
    retire = serializers.UUIDField(required=False, help_text="With `retire`: the entry to take out of service.")
    comment = Text()


class ConflictFilter(serializers.Serializer[Any]):
    status = serializers.ChoiceField(ConflictStatus.values, required=False)
    kind = serializers.ChoiceField(Likeness.values, required=False)


class ConflictViewSet(RetrieveModelMixin, ApiViewSet[Conflict]):
    queryset = Conflict.objects.select_related("first__current", "second__current", "marked_by", "settled_by")
    serializer_class = ConflictSerializer
    read_scope = Scope.RECALL

    @extend_schema(request=NewConflict)
    def create(self, request: Request) -> Response:
        """Mark two entries as in conflict, or confirm a sweep's suggestion that they are."""
        body = self.body(NewConflict)
        first, second = (Entry.objects.visible_to(self.actor).find(pk) for pk in body.pop("entries"))
        return self.create_once(lambda: mark_conflict(actor=self.actor, entries=(first, second), **body))

    @extend_schema(request=Settling)
    @action(detail=True, methods=["post"])
    def settle(self, request: Request, **path: str) -> Response:
        """Keep both, or retire one. Publishing a change that narrows either one settles it by itself."""
        conflict, body = self.get_object(), self.body(Settling)
        if "retire" in body:
            body["retire"] = Entry.objects.visible_to(self.actor).find(body["retire"])
        return self.show(settle_conflict(actor=self.actor, conflict=conflict, **body))

    @extend_schema(parameters=[ConflictFilter])
    def list(self, request: Request) -> Response:
        """The conflicts of which the caller may read both sides."""
        return self.show_page(self.get_queryset().filter(**self.query(ConflictFilter)))
