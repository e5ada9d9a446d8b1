from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.admission import only_reads
from governance.api.base import ApiViewSet
from governance.api.fields import Context, Named
from governance.models import Scope
from knowledge.models import Version
from recall.delivery.corrections import acknowledge
from recall.delivery.receipt_detail import ItemDetail, ReceiptDetail, receipt_detail
from recall.models import Delivery, Receipt
from recall.pack.items import ItemType


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    id = serializers.UUIDField(source="item_id")
    type = serializers.SerializerMethodField()
    version = serializers.IntegerField(source="version.number", allow_null=True)

    class Meta:
        model = Delivery
        fields = ["id", "type", "version", "passages"]

    def get_type(self, delivery: Delivery) -> str:
        return ItemType.MEMORY if delivery.memory_id else ItemType.KNOWLEDGE


class ReceiptHead(serializers.ModelSerializer[Receipt]):
    member = Named()
    agent = Named(allow_null=True)

    class Meta:
        model = Receipt
        fields = ["id", "member", "agent", "channel", "via", "session", "acknowledged_at", "created_at"]


class ReceiptSerializer(ReceiptHead):
    items = DeliverySerializer(source="deliveries", many=True)
    context = Context(required=True)  # type: ignore[assignment]

    class Meta(ReceiptHead.Meta):
        fields = [*ReceiptHead.Meta.fields, "query", "context", "items"]


class ShownSerializer(serializers.Serializer[ItemDetail]):
    id = serializers.UUIDField()
    type = serializers.ChoiceField(ItemType.values)
    version = serializers.IntegerField(allow_null=True)
    passages = serializers.ListField(child=serializers.IntegerField(), allow_null=True)
    title = serializers.CharField(allow_null=True)
    text = serializers.CharField(allow_null=True, help_text="As it was served. Null once erased, purged or closed.")


class CorrectedSerializer(serializers.Serializer[Version]):
    id = serializers.UUIDField(source="entry_id")
    version = serializers.IntegerField(source="number")


class _ShownPart(serializers.Serializer[ReceiptDetail]):
    query = serializers.CharField(allow_null=True, help_text="Null, like the context, for anyone but its owner.")
    context = Context(required=True, allow_null=True)  # type: ignore[assignment]
    corrections = CorrectedSerializer(many=True)
    items = ShownSerializer(many=True)


class FullReceipt(ReceiptHead, _ShownPart):
    class Meta(ReceiptHead.Meta):
        fields = [*ReceiptHead.Meta.fields, *_ShownPart().fields]


class ReceiptViewSet(ListModelMixin, ApiViewSet[Receipt]):
    """What the caller was served. An owner sees their agents' receipts too."""

    queryset = Receipt.objects.select_related("member", "agent").prefetch_related("deliveries__version")
    serializer_class = ReceiptSerializer
    read_scope = Scope.RECALL

    @extend_schema(responses=FullReceipt)
    def retrieve(self, request: Request, **path: Any) -> Response:
        """Exactly what was shown. A reviewer sees the entries that they review, and nothing private."""
        showing = receipt_detail(self.actor, path["id"])
        return Response({**ReceiptHead(showing.receipt).data, **_ShownPart(showing).data})

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    @only_reads
    def acknowledge(self, request: Request, **path: str) -> Response:
        """Say that a pack arrived. Its reader then counts as told of the corrections in it."""
        return self.show(acknowledge(actor=self.actor, receipt=self.get_object()))
