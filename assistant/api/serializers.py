from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from assistant.detail import Citation, CitationStatus, RunDetail, StepDetail
from assistant.models import Call, Gap, Shortfall, Status, StepKind
from governance.api.fields import Named
from governance.console.links import page_url
from recall.api.packs import CorrectionSerializer
from recall.pack.items import ItemType, Role

_WAITING_FOR = {Status.WORKING: "answer", Status.WAITING: "confirmation"}


class CitationSerializer(serializers.Serializer[Citation]):
    number = serializers.IntegerField(help_text="As in the answer's [1].")
    id = serializers.UUIDField()
    type = serializers.ChoiceField(ItemType.values)
    role = serializers.ChoiceField(Role.values)
    title = serializers.CharField(allow_null=True, help_text="Null if the caller may no longer read it.")
    version = serializers.IntegerField(allow_null=True)
    standing = serializers.ChoiceField(CitationStatus.values, help_text="Today, and not when it was cited.")
    link = serializers.CharField(allow_null=True)


class CallSerializer(serializers.ModelSerializer[Call]):
    tool = serializers.CharField(source="name")
    milliseconds = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Call
        fields = ["id", "tool", "host", "arguments", "status", "result", "milliseconds", "confirmed_at"]


class RunStepSerializer(serializers.Serializer[StepDetail]):
    number = serializers.IntegerField(source="step.number")
    kind = serializers.ChoiceField(StepKind.values, source="step.kind")
    text = serializers.CharField(help_text="The draft, the objections to it, or the fault.")
    call = CallSerializer(allow_null=True)
    milliseconds = serializers.IntegerField(source="step.milliseconds")
    prompt_tokens = serializers.IntegerField(source="step.prompt_tokens")
    completion_tokens = serializers.IntegerField(source="step.completion_tokens")
    created_at = serializers.DateTimeField(source="step.created_at")


class RunSerializer(serializers.Serializer[RunDetail]):
    id = serializers.UUIDField(source="run.pk")
    status = serializers.SerializerMethodField()
    waiting_for = serializers.SerializerMethodField()
    question = serializers.CharField(source="run.question")
    answer = serializers.CharField(source="text", help_text="Markdown, with the caveats that code added.")
    citations = CitationSerializer(many=True)
    corrections = CorrectionSerializer(many=True, help_text="Retractions of what it was served, or was owed.")
    call = CallSerializer(source="waiting_call", allow_null=True, help_text="The one that waits for confirmation.")
    shortfall = serializers.SerializerMethodField(help_text="Why it is incomplete.")
    next_question = serializers.CharField()
    gap = serializers.UUIDField(source="gap.pk", allow_null=True)
    steps = RunStepSerializer(many=True)
    tokens = serializers.IntegerField()
    session = serializers.CharField(source="run.session")
    receipt = serializers.UUIDField(source="run.receipt_id", allow_null=True)
    link = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField(source="run.created_at")
    finished_at = serializers.DateTimeField(source="run.finished_at", allow_null=True)

    @extend_schema_field(serializers.ChoiceField(["answered", "incomplete", "waiting"]))
    def get_status(self, shown: RunDetail) -> str:
        return Status.WAITING.value if shown.is_working else shown.run.status

    @extend_schema_field(serializers.ChoiceField(list(_WAITING_FOR.values()), allow_null=True))
    def get_waiting_for(self, shown: RunDetail) -> str | None:
        return _WAITING_FOR.get(Status(shown.run.status))

    @extend_schema_field(serializers.ChoiceField(Shortfall.values, allow_null=True))
    def get_shortfall(self, shown: RunDetail) -> str | None:
        return shown.run.shortfall or None

    def get_link(self, shown: RunDetail) -> str:
        return page_url(self.context["actor"], "conversation", shown.run.pk)


class GapSerializer(serializers.ModelSerializer[Gap]):
    member = Named()
    closed_by = Named(allow_null=True)

    class Meta:
        model = Gap
        fields = ["id", "question", "member", "comment", "closed_by", "closed_at", "created_at"]
