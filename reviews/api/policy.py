"""Review policy, auto-publishing and its calibration, and suggestions."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet, unpaged_list
from governance.api.fields import Input
from governance.models import Scope
from knowledge.actions.collections import collection_called
from memory.api.serializers import MemorySerializer
from memory.models import Memory
from memory.reads import read_memories
from reviews.actions.auto_publishing import set_auto_publishing
from reviews.actions.policy import MAX_FAILURE_LIMIT, MAX_REVIEW_DAYS, change_review_policy
from reviews.actions.suggestions import dismiss_suggestion
from reviews.calibration import Calibration, Decision, calibrate
from reviews.checks.findings import DoubtKind
from reviews.models import AutoPublishing, Mode, ReviewPolicy, auto_publishing_of
from reviews.suggestions import suggestions_for


class ReviewPolicySerializer(Input):
    blocking_kinds = serializers.ListField(child=serializers.ChoiceField(DoubtKind.values), required=False)
    browser_only = serializers.BooleanField(required=False, help_text="Only the browser can turn this off again.")
    review_days = serializers.IntegerField(required=False, min_value=1, max_value=MAX_REVIEW_DAYS)
    notice_days = serializers.IntegerField(required=False, min_value=1, max_value=MAX_REVIEW_DAYS)
    failure_limit = serializers.IntegerField(required=False, min_value=1, max_value=MAX_FAILURE_LIMIT)


class ReviewPolicyViewSet(ApiViewSet[ReviewPolicy]):
    serializer_class = change_shape = ReviewPolicySerializer

    def get_object(self) -> ReviewPolicy:
        return ReviewPolicy.objects.get()

    def retrieve(self, request: Request) -> Response:
        """Which doubts block, whether sign-offs need the browser, and how long a review may take."""
        return self.show(self.get_object())

    def partial_update(self, request: Request) -> Response:
        """Change the review policy. For admins."""
        return self.show(change_review_policy(actor=self.actor, **self.body(ReviewPolicySerializer)))


class AutoPublishingSerializer(Input):
    low_risk = serializers.BooleanField(source="is_low_risk", required=False)
    mode = serializers.ChoiceField(Mode.values, required=False)
    threshold = serializers.FloatField(required=False, min_value=0, max_value=1)
    sample_percent = serializers.IntegerField(required=False, min_value=1, max_value=100)


class ThresholdQuery(serializers.Serializer[Any]):
    threshold = serializers.FloatField(required=False, min_value=0, max_value=1, help_text="By default, the one set.")


class DecisionSerializer(serializers.Serializer[Decision]):
    score = serializers.FloatField()
    approved = serializers.BooleanField()
    eligible = serializers.BooleanField(help_text="False if no score would have let it pass.")
    passed_in_shadow = serializers.BooleanField()


class CalibrationSerializer(serializers.Serializer[Calibration]):
    threshold = serializers.FloatField()
    approved = serializers.IntegerField()
    rejected = serializers.IntegerField()
    too_few_to_tell = serializers.BooleanField()
    rejections_let_through = serializers.IntegerField(allow_null=True)
    approvals_saved = serializers.IntegerField(allow_null=True)
    decisions = DecisionSerializer(many=True)


class AutoPublishingViewSet(ApiViewSet[AutoPublishing]):
    serializer_class = change_shape = AutoPublishingSerializer

    def get_object(self) -> AutoPublishing:
        return auto_publishing_of(collection_called(self.actor, self.kwargs["slug"]))

    def retrieve(self, request: Request, slug: str) -> Response:
        """Whether this collection publishes anything without sign-offs."""
        return self.show(self.get_object())

    def partial_update(self, request: Request, slug: str) -> Response:
        """Set up auto-publishing. For admins."""
        collection = collection_called(self.actor, slug)
        return self.show(
            set_auto_publishing(actor=self.actor, collection=collection, **self.body(AutoPublishingSerializer))
        )

    @extend_schema(parameters=[ThresholdQuery], responses=CalibrationSerializer)
    def calibration(self, request: Request, slug: str) -> Response:
        """How many of people's rejections a threshold would have let through. For admins."""
        collection = collection_called(self.actor, slug)
        threshold = self.query(ThresholdQuery).get("threshold", auto_publishing_of(collection).threshold)
        return Response(CalibrationSerializer(calibrate(self.actor, collection, threshold)).data)


class SuggestionSerializer(serializers.Serializer[Any]):
    memories = MemorySerializer(many=True)
    reasons = serializers.ListField(child=serializers.CharField())


class Dismissing(Input):
    memories = serializers.ListField(child=serializers.UUIDField(), min_length=1, max_length=100)


class SuggestionViewSet(ApiViewSet[Memory]):
    queryset = Memory.objects.all()
    serializer_class = SuggestionSerializer
    read_scope = Scope.RECALL

    @extend_schema(request=Dismissing, responses={204: None})
    @action(detail=False, methods=["post"])
    def dismiss(self, request: Request) -> Response:
        """Stop suggesting these memories until there is new evidence for them."""
        memories = [self.get_queryset().find(pk) for pk in self.body(Dismissing)["memories"]]
        dismiss_suggestion(actor=self.actor, memories=memories)
        return Response(status=204)

    def list(self, request: Request) -> Response:
        """Which of the caller's own memories are worth promoting, best first, and why."""
        suggestions = suggestions_for(self.actor)
        read_memories(self.actor, [memory for suggestion in suggestions for memory in suggestion.memories])
        return unpaged_list(SuggestionSerializer, suggestions)
