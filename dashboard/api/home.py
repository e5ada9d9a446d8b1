"""Home and Health, with the same data as their pages."""

from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from dashboard.checklist import Step, checklist_for
from dashboard.health.counts import DEFAULT_PERIOD, PERIODS, Count
from dashboard.health.report import Health, Load, Use, health_of
from dashboard.needs import Kind, Need, Needs, needs_of
from governance.api.base import ApiViewSet
from governance.api.fields import Named
from governance.console import time_zones
from governance.models import Snapshot, Workspace


class PageField(serializers.URLField):
    def __init__(self, **options: Any) -> None:
        super().__init__(source="path", allow_null=True, **options)

    def to_representation(self, path: str) -> str:
        return f"{settings.SECONDED_PUBLIC_URL}{path}"


class NeedSerializer(serializers.Serializer[Need]):
    id = serializers.UUIDField(help_text="Of the promotion, entry, memory, outcome or conflict.")
    title = serializers.CharField()
    why = serializers.CharField()
    flag = serializers.CharField(help_text="A word or two if it is pressing, or else empty.")
    due_at = serializers.DateTimeField(allow_null=True)
    url = PageField(help_text="Where to deal with it.")


class NeedsSerializer(serializers.Serializer[Needs]):
    kind = serializers.ChoiceField(Kind.values)
    title = serializers.CharField(source="kind.label")
    count = serializers.IntegerField()
    items = NeedSerializer(many=True, help_text="The most pressing few.")
    url = PageField(help_text="The page that has the rest.")


class StepSerializer(serializers.Serializer[Step]):
    name = serializers.ChoiceField(["invite", "connect", "propose", "sign_off", "recall"])
    title = serializers.CharField()
    why = serializers.CharField()
    done = serializers.BooleanField(source="is_done")
    url = PageField()


class HomeSerializer(serializers.Serializer[Any]):
    checklist = StepSerializer(many=True, help_text="Empty once a recall has served signed-off knowledge.")
    needs = NeedsSerializer(many=True, help_text="Only the kinds of which there are some.")


class CountSerializer(serializers.Serializer[Count]):
    title = serializers.CharField(source="label")
    count = serializers.IntegerField()
    url = PageField(help_text="The list of what was counted.")


class LoadSerializer(serializers.Serializer[Load]):
    member = Named()
    assigned = CountSerializer()
    signed = CountSerializer()


class EntryUseSerializer(serializers.Serializer[Use]):
    id = serializers.UUIDField(allow_null=True)
    title = serializers.CharField(allow_null=True, help_text="Null, as is the id, if the caller cannot read it.")
    collection = serializers.CharField(help_text="Its name.")
    packs = CountSerializer()


class VerifiedSnapshotSerializer(serializers.ModelSerializer[Snapshot]):
    class Meta:
        model = Snapshot
        fields = ["id", "created_at", "checked_at"]


def _counts(names: str) -> serializers.DictField:
    return serializers.DictField(child=CountSerializer(), help_text=f"By name: {names}.")


class HealthSerializer(serializers.Serializer[Health]):
    days = serializers.IntegerField()
    since = serializers.DateTimeField()
    share_in_term = serializers.FloatField(allow_null=True, help_text="From 0 to 1. Null if nothing was served.")
    served = _counts("in_term, expired, taken_out")
    memories = _counts("written, promoted")
    promotions = _counts("opened, submitted, published, drafts, in_review, rejected, withdrawn")
    median_review_seconds = serializers.FloatField(allow_null=True, help_text="Null if nothing was decided.")
    review_time = _counts("hour, day, three_days, week, longer")
    queue = _counts("unassigned, overdue")
    reviewers = LoadSerializer(many=True, help_text="The ten busiest.")
    expiries = CountSerializer(many=True, help_text="Twelve weeks, of which the first starts today.")
    most_used = EntryUseSerializer(many=True)
    least_used = EntryUseSerializer(many=True)
    unused = CountSerializer()
    share_found_nothing = serializers.FloatField(allow_null=True, help_text="From 0 to 1. Null if nobody recalled.")
    recalls = _counts("found_nothing, found")
    conflicts = _counts("open, suggested")
    undelivered_retractions = CountSerializer()
    failed_jobs = CountSerializer()
    last_verified_snapshot = VerifiedSnapshotSerializer(allow_null=True)


class PeriodQuery(serializers.Serializer[Any]):
    days = serializers.ChoiceField(PERIODS, default=DEFAULT_PERIOD, help_text="How far back to count.")


class HomeViewSet(ApiViewSet[Workspace]):
    @extend_schema(responses=HomeSerializer)
    def home(self, request: Request) -> Response:
        """What needs the caller, and why. For people; other people's promotions need the `review` scope."""
        workspace = self.actor.workspace
        with time_zones.use_time_zones(workspace, workspace.zone):
            found = {"needs": needs_of(self.actor), "checklist": checklist_for(self.actor)}
        return Response(HomeSerializer(found).data)

    @extend_schema(parameters=[PeriodQuery], responses=HealthSerializer)
    def health(self, request: Request) -> Response:
        """How the workspace is doing. For admins. Private things are only counted."""
        return Response(HealthSerializer(health_of(self.actor, **self.query(PeriodQuery))).data)
