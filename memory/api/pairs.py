from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet
from governance.api.fields import Input
from governance.console.word_diff import only_in
from governance.models import Scope
from memory.actions.pairs import dismiss_pair, keep_one
from memory.models import Memory, Pair, PairStatus
from search.similarity.same_or_opposite import Likeness


class PairSide(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    text = serializers.CharField()
    differing = serializers.ListField(child=serializers.CharField(), help_text="Its words that the other lacks.")


class PairSerializer(serializers.ModelSerializer[Pair]):
    memories = serializers.SerializerMethodField(help_text="The earlier first.")

    class Meta:
        model = Pair
        fields = ["id", "kind", "status", "memories", "created_at"]

    @extend_schema_field(PairSide(many=True))
    def get_memories(self, pair: Pair) -> list[dict[str, Any]]:
        return [
            {"id": str(side.pk), "text": side.text, "differing": only_in(side.text, other.text)}
            for side, other in zip(pair.sides, reversed(pair.sides), strict=True)
        ]


class PairFilter(serializers.Serializer[Any]):
    status = serializers.ChoiceField(PairStatus.values, default=PairStatus.OPEN)
    kind = serializers.ChoiceField(Likeness.values, required=False)


class Keeping(Input):
    memory = serializers.UUIDField(help_text="The one to keep.")


class PairViewSet(RetrieveModelMixin, ApiViewSet[Pair]):
    """For the memories' owner, in person."""

    queryset = Pair.objects.select_related("first", "second")
    serializer_class = PairSerializer
    read_scope = Scope.RECALL

    @extend_schema(parameters=[PairFilter])
    def list(self, request: Request) -> Response:
        """Near-duplicates and possible conflicts that sweeps have found among the caller's memories."""
        wanted = self.query(PairFilter)
        pairs = self.queryset.visible_to(self.actor).filter(**wanted)
        return self.show_page(pairs.waiting() if wanted["status"] == PairStatus.OPEN else pairs)

    @extend_schema(request=Keeping)
    @action(detail=True, methods=["post"])
    def keep(self, request: Request, **path: str) -> Response:
        """Keep one. The other is merged into it, or if they conflict, archived. Unarchiving it undoes either."""
        pair, memory = self.get_object(), Memory.objects.visible_to(self.actor).find(self.body(Keeping)["memory"])
        return self.show(keep_one(actor=self.actor, pair=pair, memory=memory))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, **path: str) -> Response:
        """Keep both. The pair does not come back."""
        return self.show(dismiss_pair(actor=self.actor, pair=self.get_object()))
