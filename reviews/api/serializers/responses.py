"""A promotion as the REST routes show it."""

from typing import Any

from rest_framework import serializers

from governance.api.fields import Context, Named
from knowledge.api.collections import RuleSerializer
from knowledge.api.trials import TrialSerializer
from knowledge.models import Kind
from recall.api.outcomes import TrackRecordSerializer
from reviews.detail import PromotionDetail, StatementDetail
from reviews.evidence import Evidence
from reviews.models import Artifact, Comment, Doubt, Promotion, Reproduction, Revision, SignOff, Source, Waiver
from reviews.quality_score import Part, Score


def _strings(**kwargs: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **kwargs)


class PromotionHead(serializers.ModelSerializer[Promotion]):
    revision = serializers.IntegerField(source="current.number")
    title = serializers.CharField(source="current.title")
    kind = serializers.ChoiceField(Kind.values, source="current.kind")
    collection = serializers.CharField(source="current.collection.slug")
    proposer = Named()
    assignee = Named(allow_null=True)
    entry = serializers.UUIDField(source="entry_id", allow_null=True, help_text="The entry that it made, or changes.")
    re_review = serializers.SerializerMethodField(help_text="Why the system opened it, if it did.")

    class Meta:
        model = Promotion
        fields = [
            *["id", "status", "revision", "title", "kind", "collection", "proposer", "entry", "re_review", "origin"],
            *["uses", "model_check", "assignee", "due_at", "created_at", "submitted_at", "decided_at"],
        ]

    def get_re_review(self, promotion: Promotion) -> str | None:
        return promotion.re_review or None


class PromotionSummary(PromotionHead):
    signoff_count = serializers.IntegerField()
    blocking_count = serializers.IntegerField(help_text="Open doubts that block.")

    class Meta(PromotionHead.Meta):
        fields = [*PromotionHead.Meta.fields, "signoff_count", "blocking_count"]


class SourceSerializer(serializers.ModelSerializer[Source]):
    context = Context(required=True)  # type: ignore[assignment]
    said = _strings(source="words_said", help_text="What the person said around it.")
    trimmed = serializers.BooleanField(source="is_trimmed", help_text="Its owner has held back some of it.")
    also_learned_in = serializers.ListField(child=Context())
    struck = serializers.BooleanField(source="is_struck")
    memory = serializers.UUIDField(source="memory_id", help_text="Only its owner can read the memory itself.")

    class Meta:
        model = Source
        exclude = ["id", "workspace", "promotion", "created_at", "is_struck", "is_trimmed"]


class DoubtSerializer(serializers.ModelSerializer[Doubt]):
    message = serializers.CharField()
    resolved = serializers.BooleanField(source="is_resolved")
    statement = serializers.IntegerField(
        source="statement_number", allow_null=True, help_text="The number of the statement that it points at."
    )
    source = serializers.IntegerField(source="source.number", allow_null=True)  # type: ignore[assignment]
    entry = serializers.UUIDField(source="entry.pk", allow_null=True)
    rival = serializers.UUIDField(source="rival.pk", allow_null=True, help_text="The other promotion in review.")
    awaits_second = serializers.BooleanField(help_text="A contributor answered it, and someone else has yet to sign.")
    raised_by = Named(allow_null=True)
    resolved_by = Named(allow_null=True, help_text="Null if an edit resolved it.")

    class Meta:
        model = Doubt
        fields = [
            *["id", "kind", "blocking", "resolved", "message", "words", "statement", "source", "entry", "raised_by"],
            *["resolved_by", "resolution", "rival", "awaits_second"],
        ]


class StatementSerializer(serializers.Serializer[StatementDetail]):
    number = serializers.IntegerField(source="statement.number")
    text = serializers.CharField(source="statement.text")
    headings = _strings(source="statement.headings")
    sources = serializers.SerializerMethodField()

    def get_sources(self, claim: StatementDetail) -> list[int]:
        return [source.number for source in claim.sources]


class SignOffSerializer(serializers.ModelSerializer[SignOff]):
    member = Named()
    counts = serializers.BooleanField(help_text="False once the signer has lost the right.")

    class Meta:
        model = SignOff
        fields = ["member", "via", "comment", "counts", "created_at"]


class CommentSerializer(serializers.ModelSerializer[Comment]):
    member = Named(allow_null=True)

    class Meta:
        model = Comment
        fields = ["id", "kind", "member", "revision", "text", "quoted", "created_at"]


class ReproductionSerializer(serializers.ModelSerializer[Reproduction]):
    member = Named()

    class Meta:
        model = Reproduction
        fields = ["member", "place", "context", "evidence", "created_at"]


class WaiverSerializer(serializers.ModelSerializer[Waiver]):
    member = Named()

    class Meta:
        model = Waiver
        fields = ["member", "reason", "created_at"]


class EvidenceSerializer(serializers.Serializer[Evidence]):
    sources = serializers.IntegerField()
    sightings = serializers.IntegerField()
    independent = serializers.IntegerField()
    places = serializers.IntegerField()
    reproduced_in = serializers.IntegerField(help_text="The places of its weakest statement, which a rule counts.")
    reproductions = serializers.IntegerField()


class PartSerializer(serializers.Serializer[Part]):
    name = serializers.CharField()
    value = serializers.FloatField()
    weight = serializers.FloatField()


class ScoreSerializer(serializers.Serializer[Score]):
    total = serializers.FloatField()
    parts = PartSerializer(many=True)


class StageSerializer(serializers.ModelSerializer[Artifact]):
    class Meta:
        model = Artifact
        fields = ["stage", "revision", "schema_version", "milliseconds", "created_at"]


class NearSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="entry.pk")
    title = serializers.CharField(source="entry.current.title")
    version = serializers.IntegerField(source="entry.current.number")
    collection = serializers.CharField(source="entry.collection.slug")
    score = serializers.FloatField()


class RevisionSerializer(serializers.ModelSerializer[Revision]):
    author = Named(allow_null=True)
    collection = serializers.CharField(source="collection.slug")
    trial = TrialSerializer(allow_null=True)

    class Meta:
        model = Revision
        fields = [
            "number",
            "author",
            *Revision.FIELDS,
            "trial",
            "collection",
            "base_version",
            "expires_at",
            "term_days",
            "created_at",
        ]


class _DetailPart(serializers.Serializer[Any]):
    """The fields that need a `PromotionDetail`, and not just the row."""

    body = serializers.SerializerMethodField(help_text="Null for an agent while the entry is out of service.")
    tags = _strings(source="revision.tags")
    applies_when = _strings(source="revision.applies_when")
    not_when = _strings(source="revision.not_when")
    triggers = _strings(source="revision.triggers")
    ask_first = serializers.BooleanField(source="revision.ask_first")
    expires_at = serializers.DateTimeField(source="revision.expires_at", allow_null=True)
    trial = TrialSerializer(source="revision.trial", allow_null=True)
    outcomes = TrackRecordSerializer(
        source="track_record", allow_null=True, help_text="Of the version that it changes."
    )
    term_days = serializers.IntegerField(source="revision.term_days")
    base_version = serializers.IntegerField(source="revision.base_version", allow_null=True)
    version = serializers.IntegerField(source="promotion.version.number", allow_null=True)
    statements = StatementSerializer(source="claims", many=True)
    sources = SourceSerializer(many=True)
    doubts = DoubtSerializer(many=True)
    signoffs = SignOffSerializer(many=True)
    rules = RuleSerializer(source="readiness.rules", many=True, help_text="Every one of them must be met.")
    needs = _strings(source="readiness.needs", help_text="What stands between it and publishing.")
    could_sign = Named(source="readiness.could_sign", many=True)
    obstacle = serializers.CharField(source="readiness.obstacle", help_text="Why today's members cannot meet the rule.")
    evidence = EvidenceSerializer(source="readiness.evidence")
    reproductions = ReproductionSerializer(source="promotion.reproductions", many=True)
    waiver = WaiverSerializer(source="readiness.waiver", allow_null=True)
    score = ScoreSerializer()
    comments = CommentSerializer(many=True)
    readers = Named(many=True, help_text="Who will be able to read it.")
    stages = StageSerializer(source="artifacts", many=True)
    drafted_by = serializers.CharField(allow_null=True, help_text="A model's name; empty for none; null if typed.")
    notices = _strings()

    def get_body(self, detail: PromotionDetail) -> str | None:
        return detail.revision.body if detail.shows_text else None


class PromotionSerializer(PromotionHead, _DetailPart):
    """A promotion, with its sources, doubts and sign-offs."""

    # This only describes to the schema what `describe` puts together.
    class Meta(PromotionHead.Meta):
        fields = [*PromotionHead.Meta.fields, *_DetailPart().fields]


# Built once, since building their fields takes longer than filling them. So they can have no context of their own.
_HEAD, _REST = PromotionHead(), _DetailPart()


def describe(detail: PromotionDetail) -> dict[str, Any]:
    return {**_HEAD.to_representation(detail.promotion), **_REST.to_representation(detail)}
