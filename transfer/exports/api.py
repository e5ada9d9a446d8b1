from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from governance.api.base import ApiViewSet
from governance.api.fields import Input, Text
from governance.files.downloads import MEDIA_TYPES, download
from transfer.exports.actions import start_export
from transfer.exports.choices import Format, Part


class NewExport(Input):
    format = serializers.ChoiceField(Format.values, source="file_format", required=False, help_text="jsonl by default.")
    what = serializers.ListField(
        child=serializers.ChoiceField(Part.values), required=False, help_text="By default, all that the format holds."
    )
    collection = Text(help_text="A slug. Only this collection's knowledge.")


class ExportViewSet(ApiViewSet[Any]):
    serializer_class = NewExport
    idempotent_actions = ()

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """The body names the format, so no Accept header is refused."""
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(responses={(200, media_type): OpenApiTypes.BINARY for media_type in MEDIA_TYPES.values()})
    def create(self, request: Request) -> HttpResponseBase:
        """Stream the caller's memories and sessions, and the knowledge that they may read. It leaves receipts."""
        return download(start_export(actor=self.actor, **self.body(NewExport)))
