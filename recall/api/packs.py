from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.admission import only_reads
from governance.api.base import ApiViewSet
from governance.api.fields import Context, Input, Text
from recall.actions.recall import MAX_BEFORE, MAX_BUDGET, MAX_LIMIT, MAX_SEEN, MAX_TURNS, briefing, recall
from recall.models import Receipt
from recall.pack.items import (
    BriefingReason,
    Correction,
    Item,
    ItemType,
    Pack,
    PackTopic,
    Role,
    Turn,
    Withheld,
    WithheldCause,
)


class BriefingRequest(Input):
    context = Context(help_text="Where the caller is working. Conditions are checked against it.")  # type: ignore[assignment]
    session = Text()
    seen = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        max_length=MAX_SEEN,
        help_text="Receipts whose items the reader still has. Those are left out, unless they have changed.",
    )
    budget = serializers.IntegerField(required=False, min_value=1, max_value=MAX_BUDGET, help_text="1,000 by default.")


class RecallRequest(BriefingRequest):
    query = Text(required=True)
    where = Context(help_text="Of the memories, search only those learned under these values.")
    turns = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_TURNS, help_text="How many of the session's latest turns to add."
    )
    limit = serializers.IntegerField(required=False, min_value=1, max_value=MAX_LIMIT, help_text="10 by default.")
    budget = serializers.IntegerField(required=False, min_value=1, max_value=MAX_BUDGET, help_text="2,000 by default.")
    topic = Text(help_text="The slug or name of one of the workspace's topics. Without it, the topic is guessed.")
    deep = serializers.BooleanField(
        required=False, help_text="Have a cross-encoder reread the best matches. Much slower."
    )
    unasked = serializers.BooleanField(
        required=False, help_text="The query is a prompt that was not meant as a search. Serve only what clearly helps."
    )
    before = serializers.ListField(
        child=Text(),
        required=False,
        max_length=MAX_BEFORE,
        help_text="The turns before it, oldest first, for a query such as “ok, do it”. By default, the session's.",
    )


class ItemSerializer(serializers.Serializer[Item]):
    id = serializers.UUIDField()
    type = serializers.ChoiceField(ItemType.values)
    role = serializers.ChoiceField(Role.values)
    title = serializers.CharField()
    text = serializers.CharField()
    excerpt = serializers.BooleanField(source="is_excerpt", help_text="The text is its best passages, not all of it.")
    hint = serializers.BooleanField(source="is_hint", help_text="It may help, and has no text here: read the entry.")
    score = serializers.FloatField()
    applies_when = serializers.ListField(child=serializers.CharField())
    not_when = serializers.ListField(child=serializers.CharField())
    unknown = serializers.ListField(child=serializers.CharField(), help_text="What the context could not decide.")
    temporary = serializers.BooleanField()
    quote = serializers.CharField()
    learned_in = serializers.CharField(help_text="A memory's env, instance and project.")
    differs = serializers.CharField(help_text="Those of the caller that are otherwise.")
    said = serializers.ListField(child=serializers.CharField(), help_text="The person's words, as `text` prints them.")
    trial = serializers.BooleanField(source="on_trial")
    builtin = serializers.BooleanField(help_text="The product's own help, which nobody in the workspace signed.")
    occasion = serializers.ChoiceField(BriefingReason.values, allow_null=True, help_text="Why a briefing holds it.")
    conflicts_with = serializers.ListField(child=serializers.UUIDField(), help_text="Items in this pack that disagree.")
    superseded_by = serializers.UUIDField(allow_null=True, help_text="A later memory that gives another value.")
    source = serializers.DictField()  # type: ignore[assignment]

    def to_representation(self, item: Item) -> dict[str, Any]:
        """Every value is ready for JSON as it is, and going field by field would be a twentieth of a recall."""
        plain = {name: getattr(item, str(field.source)) for name, field in self.fields.items()}
        return plain | {"id": str(item.id), "score": round(item.score, 4)}


class WithheldSerializer(serializers.Serializer[Withheld]):
    id = serializers.UUIDField()
    type = serializers.ChoiceField(ItemType.values)
    cause = serializers.ChoiceField(WithheldCause.values)
    reason = serializers.CharField()


class CorrectionSerializer(serializers.Serializer[Correction]):
    id = serializers.UUIDField()
    version = serializers.IntegerField()
    title = serializers.CharField(allow_null=True, help_text="Null, like the rest, for a reader who has lost access.")
    reason = serializers.CharField(allow_null=True)
    replacement = serializers.UUIDField(allow_null=True)
    retracted_at = serializers.DateTimeField(allow_null=True)


class TurnSerializer(serializers.Serializer[Turn]):
    role = serializers.CharField()
    text = serializers.CharField()
    occurred_at = serializers.DateTimeField()


class PackTopicSerializer(serializers.Serializer[PackTopic]):
    slug = serializers.CharField()
    name = serializers.CharField()
    guessed = serializers.BooleanField()


class PackSerializer(serializers.Serializer[Pack]):
    receipt = serializers.UUIDField()
    corrections = CorrectionSerializer(many=True, help_text="Acknowledge the receipt once they have been passed on.")
    items = ItemSerializer(many=True)
    withheld = WithheldSerializer(many=True)
    turns = TurnSerializer(many=True)
    topic = PackTopicSerializer(allow_null=True)
    notices = serializers.ListField(child=serializers.CharField())
    advice = serializers.ListField(child=serializers.CharField(), help_text="What `text` asks of the agent.")
    context = Context(required=True, help_text="What conditions were checked against.")  # type: ignore[assignment]
    context_source = serializers.CharField(help_text="`declared`, or the command that moved it.")
    text = serializers.CharField(help_text="The whole pack, ready to put in a prompt.")
    tokens = serializers.IntegerField()
    triggers_stamp = serializers.CharField(
        allow_null=True, help_text="Changes with the caller's list of triggers. In a briefing, and with `unasked`."
    )


def as_json(pack: Pack) -> dict[str, Any]:
    return _PACK.to_representation(pack)


# Shared, since making a serializer copies its fields and those of all that it nests.
_PACK = PackSerializer()


class RecallViewSet(ApiViewSet[Receipt]):
    idempotent_actions = ()

    @extend_schema(request=RecallRequest, responses={200: PackSerializer})
    @only_reads
    def create(self, request: Request) -> Response:
        """The evidence pack for a query: signed-off knowledge and the caller's own memories, with a receipt."""
        return Response(as_json(recall(actor=self.actor, **self.body(RecallRequest))))


class BriefingViewSet(ApiViewSet[Receipt]):
    idempotent_actions = ()

    @extend_schema(request=BriefingRequest, responses={200: PackSerializer})
    @only_reads
    def create(self, request: Request) -> Response:
        """The pack that opens a session: corrections, pinned memories, preferences, and a little of what is new."""
        return Response(as_json(briefing(actor=self.actor, **self.body(BriefingRequest))))
