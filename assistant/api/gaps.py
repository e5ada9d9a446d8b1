from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from assistant.actions.gaps import close_gap
from assistant.api.serializers import GapSerializer
from assistant.models import Gap
from governance.api.base import ApiViewSet
from governance.api.fields import Input, Text
from governance.models import Scope


class GapFilter(serializers.Serializer[Any]):
    open = serializers.BooleanField(source="closed_at__isnull", required=False)


class GapClosing(Input):
    comment = Text()


class GapViewSet(RetrieveModelMixin, ApiViewSet[Gap]):
    queryset = Gap.objects.all()
    serializer_class = GapSerializer
    read_scope = Scope.RECALL

    @extend_schema(parameters=[GapFilter])
    def list(self, request: Request) -> Response:
        """Questions that the team's knowledge did not answer. Reviewers see all, and others their own."""
        return self.show_page(self.get_queryset().filter(**self.query(GapFilter)))

    @extend_schema(request=GapClosing)
    @action(detail=True, methods=["post"])
    def close(self, request: Request, **path: str) -> Response:
        """It has been filled, or will not be."""
        return self.show(close_gap(actor=self.actor, gap=self.get_object(), **self.body(GapClosing)))
