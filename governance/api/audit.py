from typing import Any

from django.http import HttpResponseBase
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from governance import admission
from governance.actions.audit import start_verification
from governance.api.base import ApiViewSet
from governance.api.fields import Input, Text, TimeOrDate
from governance.api.jobs import JobSerializer, job_accepted
from governance.api.pagination import Pagination
from governance.audit import chain
from governance.audit.export import Format, start_export
from governance.audit.filters import records_for
from governance.audit.sentences import as_sentences
from governance.files.downloads import MEDIA_TYPES, download
from governance.models import AuditRecord, Scope, Via


class AuditRecordSerializer(serializers.ModelSerializer[AuditRecord]):
    text = serializers.SerializerMethodField(help_text="The record as a sentence, with today's names.")

    class Meta:
        model = AuditRecord
        exclude = ["workspace"]

    def get_text(self, record: AuditRecord) -> str:
        return str(self.context["texts"][record])


class AuditFilter(serializers.Serializer[Any]):
    member = serializers.UUIDField(required=False, help_text="Done by this member or their agents.")
    verb = Text(help_text="Such as promotion.signed_off, or promotion for all of its verbs.")
    target_type = Text(help_text="Such as entry.")
    target = Text(help_text="An id, or at least its first 8 characters: that object's history.")
    via = serializers.ChoiceField(Via.values, required=False)
    created_after = TimeOrDate()
    created_before = TimeOrDate()


class NewAuditExport(Input, AuditFilter):
    format = serializers.ChoiceField(Format.values, source="file_format", required=False, help_text="jsonl by default.")


class VerificationQuery(serializers.Serializer[Any]):
    kept_head = Text(help_text="A head from an earlier day. The chain is intact only if it passes through it.")


class NewVerification(Input, VerificationQuery):
    pass


class VerificationSerializer(serializers.Serializer[chain.Verification]):
    intact = serializers.BooleanField()
    records = serializers.IntegerField()
    head = serializers.CharField(help_text="The newest hash. Keep a copy elsewhere to catch a rewritten chain.")
    broken_at = serializers.IntegerField(allow_null=True, help_text="The first sequence number that does not verify.")
    kept_head_at = serializers.IntegerField(allow_null=True, help_text="The sequence number of `kept_head`.")


class ChainPagination(Pagination):
    ordering = ("-sequence",)


class AuditViewSet(ApiViewSet[AuditRecord]):
    queryset = AuditRecord.objects.all()
    serializer_class = AuditRecordSerializer
    pagination_class = ChainPagination
    read_scope = Scope.ADMIN
    idempotent_actions = ("start_verification",)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """An export's body names its format, so no Accept header is refused."""
        return super().perform_content_negotiation(request, force=force or self.action == "export")

    def render(self, rows: list[AuditRecord]) -> list[Any]:
        with timezone.override(self.actor.workspace.zone):
            texts = {told.record: told.text for told in as_sentences(self.actor, rows)}
        return list(AuditRecordSerializer(rows, many=True, context={"texts": texts}).data)

    @extend_schema(
        request=NewAuditExport, responses={(200, MEDIA_TYPES[each]): OpenApiTypes.BINARY for each in Format.values}
    )
    @action(detail=False, methods=["post"])
    def export(self, request: Request) -> HttpResponseBase:
        """Stream the records that match, oldest first. For admins."""
        return download(start_export(actor=self.actor, **self.as_filter(self.body(NewAuditExport))))

    @extend_schema(parameters=[VerificationQuery], responses=VerificationSerializer)
    @action(detail=False)
    @admission.own_transactions
    def verify(self, request: Request) -> Response:
        """Recompute the hash chain within the request. For admins. On a long log, POST is the better way."""
        verification = chain.verify(
            actor=self.actor,
            between_steps=lambda _done, _total: admission.give_way(workspace=self.actor.workspace.pk),
            **self.query(VerificationQuery),
        )
        return Response(VerificationSerializer(verification).data)

    @extend_schema(request=NewVerification, responses={202: JobSerializer})
    @verify.mapping.post
    def start_verification(self, request: Request) -> Response:
        """Recompute the hash chain as a job, whose result is what GET answers. For admins."""
        return job_accepted(self, lambda: start_verification(actor=self.actor, **self.body(NewVerification)))

    @extend_schema(parameters=[AuditFilter])
    def list(self, request: Request) -> Response:
        """Every change, newest first. For admins."""
        return self.show_page(records_for(self.actor, **self.query(AuditFilter)))
