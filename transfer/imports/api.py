from collections.abc import Callable, Mapping
from typing import Any
from uuid import UUID

from django.db.models import TextField
from django.db.models.expressions import RawSQL
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.parsers import MultiPartParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet
from governance.api.fields import Input
from governance.api.jobs import JobSerializer
from governance.api.parsers import BoundedJSONParser
from governance.idempotency import Created
from transfer.imports import limits
from transfer.imports.actions.previews import confirm_import, correct_import, discard_import, preview_import
from transfer.imports.caps import caps_for, warnings_for
from transfer.imports.formats.dates import DateOrder
from transfer.imports.formats.fields import FIELDS
from transfer.imports.forms import as_uploads
from transfer.imports.models import Action, Import, ItemType, Status

_OWN = ("file", "line", "type", "title", "text", "action", "reason")
_FROM_DETAILS = dict.fromkeys(["kind", "occurred_at", "expires_at"], "null")
_FROM_DETAILS |= dict.fromkeys(["tags", "applies_when", "not_when", "triggers"], "[]")
_FROM_DETAILS |= dict.fromkeys(["temporary", "ask_first"], "false")
_IDS = ("memory", "session", "entry", "promotion")
_ITEM_AS_JSON = "json_build_object({})::text".format(
    ", ".join(
        [f"'{name}', \"{name}\"" for name in _OWN]
        + [f"'{name}', coalesce(details -> '{name}', '{empty}')" for name, empty in _FROM_DETAILS.items()]
        + [f"'{name}', {name}_id" for name in _IDS]
    )
)


class _WrittenItems(list[str]):
    """Each is JSON already. There may be 200,000, and Postgres writes them without holding up this process."""


class _Renderer(JSONRenderer):
    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Mapping[str, Any] | None = None
    ) -> bytes:
        if not (isinstance(data, dict) and isinstance(items := data.get("items"), _WrittenItems)):
            return bytes(super().render(data, accepted_media_type, renderer_context))
        rest = bytes(super().render({name: value for name, value in data.items() if name != "items"}))
        return b'%s,"items":[%s]}' % (rest.removesuffix(b"}"), ",".join(items).encode())


def _lines() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


class ImportItemSerializer(serializers.Serializer[Any]):
    file = serializers.CharField()
    line = serializers.IntegerField(allow_null=True, help_text="Null for a whole file.")
    type = serializers.ChoiceField(ItemType.values)
    title = serializers.CharField()
    text = serializers.CharField()
    action = serializers.ChoiceField(Action.values)
    reason = serializers.CharField()
    kind = serializers.CharField(allow_null=True)
    tags = _lines()
    applies_when = _lines()
    not_when = _lines()
    triggers = _lines()
    ask_first = serializers.BooleanField()
    temporary = serializers.BooleanField()
    occurred_at = serializers.DateTimeField(allow_null=True)
    expires_at = serializers.DateTimeField(allow_null=True)
    memory = serializers.UUIDField(allow_null=True, help_text="These four say what it changes, repeats or has made.")
    session = serializers.UUIDField(allow_null=True)
    entry = serializers.UUIDField(allow_null=True)
    promotion = serializers.UUIDField(allow_null=True)


class ImportCapSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="The setting, such as `episodic_cap` or `writes_per_day`.")
    agent = serializers.CharField(allow_null=True, help_text="Whose memories it counts, if not their owner's.")
    limit = serializers.IntegerField()
    used = serializers.IntegerField()
    adds = serializers.IntegerField()


class ImportErrorSerializer(serializers.Serializer[Any]):
    status = serializers.IntegerField(default=500)
    code = serializers.CharField(default="job_failed")
    detail = serializers.CharField()


class ImportSerializer(serializers.ModelSerializer[Import]):
    to = serializers.CharField()
    status = serializers.CharField(
        help_text="`reading`, `failed`, `previewed` or `confirmed`. With the first two, it has no items."
    )
    error = serializers.SerializerMethodField(help_text="If it failed, the problem that a small upload would have got.")
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Of the items, by action.")
    caps = serializers.SerializerMethodField(help_text="Those that it counts towards. Passing one gives a warning.")
    warnings = serializers.SerializerMethodField()
    columns = serializers.SerializerMethodField(help_text='The field that each column is read as. "" is none.')
    items = serializers.SerializerMethodField()
    job = serializers.SerializerMethodField(help_text="The one that reads it, and once confirmed, that applies it.")

    class Meta:
        model = Import
        fields = ["id", "to", "status", "error", "counts", "caps", "warnings", "columns", "date_order", "items"]
        fields += ["job", "created_at"]

    def to_representation(self, instance: Import) -> dict[str, Any]:
        self._caps = caps_for(self.context["request"].auth, instance)
        return super().to_representation(instance)

    @extend_schema_field(ImportErrorSerializer(allow_null=True))
    def get_error(self, preview: Import) -> Mapping[str, Any] | None:
        if not (preview.status == Status.FAILED and preview.reader):
            return None
        return ImportErrorSerializer({**(preview.refusal or {}), "detail": preview.reader.error}).data

    @extend_schema_field(ImportCapSerializer(many=True))
    def get_caps(self, preview: Import) -> list[Any]:
        return list(ImportCapSerializer(self._caps, many=True).data)

    def get_warnings(self, preview: Import) -> list[str]:
        if preview.status == Status.READING:  # So that no caller takes it for a preview of nothing.
            return [_("The files are still being read. Wait for the preview.")]
        return warnings_for(preview, self._caps)

    def get_columns(self, preview: Import) -> dict[str, str]:
        return dict(preview.columns)

    @extend_schema_field(ImportItemSerializer(many=True))
    def get_items(self, preview: Import) -> _WrittenItems:
        return _WrittenItems(preview.shown_items.values_list(RawSQL(_ITEM_AS_JSON, [], TextField()), flat=True))

    def get_job(self, preview: Import) -> UUID | None:
        return preview.job_id if preview.is_read else preview.reader_id


class _DateOrder(Input):
    date_order = serializers.ChoiceField(
        DateOrder.values, required=False, allow_blank=True, help_text="How a table's dates like 03/04/2027 are meant."
    )


class NewImport(_DateOrder):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    path = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="One for each file, with its folders. A changed file is known again by it.",
    )
    project = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="One for each file: the project of an `AGENTS.md` or `CLAUDE.md`. By default, its folder.",
    )
    applies_when = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Conditions to add to everything in the files."
    )
    to = serializers.CharField(help_text="`memory`, or a collection's slug.")
    column = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text=f"`NAME=FIELD` reads a column as a field, and `NAME=` leaves it out. Fields: {', '.join(FIELDS)}.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        pairs = [pair.rpartition("=") for pair in attrs.pop("column", [])]
        if not all(sign for _name, sign, _field in pairs):
            raise serializers.ValidationError({"column": _("Write it as NAME=FIELD.")})
        uploads = as_uploads(attrs.pop("file"), attrs.pop("path", []), attrs.pop("project", []))
        return attrs | {"uploads": uploads, "columns": {name: field.strip() for name, _sign, field in pairs}}


class ImportCorrection(_DateOrder):
    columns = serializers.DictField(child=serializers.CharField(allow_blank=True), default=dict)


class ImportViewSet(RetrieveModelMixin, ApiViewSet[Import]):
    queryset = Import.objects.select_related("collection", "reader")
    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser]
    renderer_classes = [_Renderer]
    idempotent_actions = ("create", "correct")
    largest_request = limits.UPLOAD

    @extend_schema(request=NewImport, responses={201: ImportSerializer, 202: ImportSerializer})
    def create(self, request: Request) -> Response:
        """Preview an import. Nothing changes until it is confirmed. A large one is read by its `job`: that is 202."""
        return self._made(lambda: preview_import(actor=self.actor, **self.body(NewImport)))

    @extend_schema(request=ImportCorrection, responses={201: ImportSerializer, 202: ImportSerializer})
    @action(detail=True, methods=["post"], parser_classes=[BoundedJSONParser])
    def correct(self, request: Request, **path: str) -> Response:
        """Read its tables another way. The answer is a new preview, and this one is gone."""
        return self._made(
            lambda: correct_import(actor=self.actor, preview=self.get_object(), **self.body(ImportCorrection))
        )

    def _made(self, make: Callable[[], Import]) -> Response:
        def create() -> Created:
            preview = make()
            return Created([preview.pk], 202 if preview.reader else 201)

        [preview], status = self.create_all_once(create)
        response = self.show(preview, status)
        response.data["job"] = response.data["job"] or preview.reader_id  # A 202 that is sent again still names it.
        return response

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, **path: str) -> Response:
        """Create and update exactly what the preview listed."""
        return Response(JobSerializer(confirm_import(actor=self.actor, preview=self.get_object())).data, 202)

    def destroy(self, request: Request, **path: str) -> Response:
        """Discard a preview."""
        discard_import(actor=self.actor, preview=self.get_object())
        return Response(status=204)
