from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet
from governance.api.fields import Context, Input, Lines, Named, Text
from governance.models import Scope
from recall.actions.outcomes import confirm_outcome, decide_outcome, report_outcome
from recall.library.track_record import TrackRecord
from recall.models import Outcome, OutcomeStatus, Receipt, Result


class OutcomeSerializer(serializers.ModelSerializer[Outcome]):
    item = serializers.SerializerMethodField(help_text="The entry's id, or the memory's.")
    version = serializers.IntegerField(source="version.number", allow_null=True)
    receipt = serializers.UUIDField(source="receipt_id")
    promotion = serializers.UUIDField(source="promotion_id", allow_null=True)
    member = Named()
    agent = Named(allow_null=True)
    confirmed_by = Named(allow_null=True, help_text="An agent's report is no proof while this is null.")
    decided_by = Named(allow_null=True)
    context = Context(required=True)  # type: ignore[assignment]

    class Meta:
        model = Outcome
        exclude = ["workspace", "memory", "receipt_id", "promotion_id"]

    def get_item(self, outcome: Outcome) -> str:
        return str(outcome.version.entry_id if outcome.version else outcome.memory_id)


class TrackRecordSerializer(serializers.Serializer[TrackRecord]):
    helped = serializers.IntegerField(help_text="Confirmed by a person.")
    unconfirmed = serializers.IntegerField(help_text="Only an agent says that it helped.")
    failed = serializers.IntegerField()
    outdated = serializers.IntegerField()


class NewOutcome(Input):
    receipt = serializers.CharField()
    item = serializers.UUIDField()
    result = serializers.ChoiceField(Result.values, required=False, help_text="Needless with a `correction`.")
    context = Context(help_text="By default, the receipt's env and instance.")  # type: ignore[assignment]
    comment = Text(help_text="The entry's reviewers read this.")
    correction = Text(help_text="What it should say instead.")
    evidence = Lines()


class Verdict(Input):
    comment = Text()


class OutcomeFilter(serializers.Serializer[Any]):
    status = serializers.ChoiceField(OutcomeStatus.values, required=False)
    result = serializers.ChoiceField(Result.values, required=False)
    entry = serializers.UUIDField(source="version__entry", required=False)


class OutcomeViewSet(RetrieveModelMixin, ApiViewSet[Outcome]):
    queryset = Outcome.objects.all()
    serializer_class = OutcomeSerializer
    read_scope = Scope.RECALL

    @extend_schema(request=NewOutcome)
    def create(self, request: Request) -> Response:
        """Report that a served item helped, failed or was outdated, or suggest a correction."""
        body = self.body(NewOutcome)
        body["receipt"] = Receipt.objects.visible_to(self.actor).find(body["receipt"])
        return self.create_once(lambda: report_outcome(actor=self.actor, **body))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, **path: str) -> Response:
        """Stand behind an agent's report. For its owner, or a reviewer of the entry."""
        return self.show(confirm_outcome(actor=self.actor, outcome=self.get_object()))

    @extend_schema(request=Verdict)
    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, **path: str) -> Response:
        """Stop a report from counting. For reviewers."""
        return self._decide(OutcomeStatus.DISMISSED)

    @extend_schema(request=Verdict)
    @action(detail=True, methods=["post"])
    def reopen(self, request: Request, **path: str) -> Response:
        """Put a report back in the pool. For reviewers."""
        return self._decide(OutcomeStatus.OPEN)

    def _decide(self, status: OutcomeStatus) -> Response:
        return self.show(
            decide_outcome(actor=self.actor, outcome=self.get_object(), status=status, **self.body(Verdict))
        )

    @extend_schema(parameters=[OutcomeFilter])
    def list(self, request: Request) -> Response:
        """The caller's own reports, and the pool for the entries that they review."""
        return self.show_page(self.get_queryset().filter(**self.query(OutcomeFilter)))
