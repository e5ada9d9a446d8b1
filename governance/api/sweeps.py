"""Sweeps, what they changed, and the policy that they go by."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet, unpaged_list
from governance.api.fields import Input, Lines, Text
from governance.api.jobs import JobSerializer, job_accepted
from governance.console.titles import titles_of
from governance.models import ChangeState, Job, Scope, SweepChange, UpkeepPolicy
from governance.sweeps import rules, runner, undo
from governance.sweeps.policy import BOUNDS, change_upkeep_policy


class SomeRules(Input):
    rules = Lines(source="only", help_text="Only these. `GET /sweeps/rules` lists them.")


class NewSweep(SomeRules):
    preview = serializers.BooleanField(help_text="True lists what would change, and changes nothing.")
    following = serializers.UUIDField(required=False, help_text="A preview. No row that it did not list is changed.")
    layer = Text(help_text="Only memories of this layer. Any filter leaves out the rules that are not about memories.")
    agent = Text(help_text="Only memories written by agents of this name.")
    source = Text(help_text="Only memories that came this way.")  # type: ignore[assignment]


class SweepRuleSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    routine = serializers.BooleanField(source="is_routine", help_text="It also runs by itself, as soon as it is due.")
    undoable = serializers.SerializerMethodField()

    def get_undoable(self, rule: Any) -> bool:
        return bool(getattr(rule, "undo", None))


class SweepViewSet(ListModelMixin, RetrieveModelMixin, ApiViewSet[Job]):
    queryset = Job.objects.filter(kind=runner.JOB_KIND)
    serializer_class = JobSerializer
    read_scope = Scope.ADMIN
    idempotent_actions = ("create", "undo")

    @extend_schema(request=NewSweep, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Preview or run a sweep. For admins. Its result counts each rule's rows."""
        self.actor.require(Scope.ADMIN)
        body = self.body(NewSweep)
        if "following" in body:
            body["following"] = self.get_queryset().find(body["following"])
        return job_accepted(self, lambda: runner.start_sweep(actor=self.actor, **body))

    @extend_schema(request=SomeRules, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, **path: str) -> Response:
        """Take back a sweep's archiving, merging and moving. For admins."""
        sweep, body = self.get_object(), self.body(SomeRules)
        return job_accepted(self, lambda: undo.start_undoing(actor=self.actor, sweep=sweep, **body))

    @extend_schema(responses=SweepRuleSerializer(many=True))
    @action(detail=False, url_path="rules")
    def known_rules(self, request: Request) -> Response:
        """What a sweep does."""
        return unpaged_list(SweepRuleSerializer, [*rules.rules.values(), *rules.chores.values()])


class ChangeSerializer(serializers.ModelSerializer[SweepChange]):
    sweep = serializers.UUIDField(source="job_id")
    type = serializers.SerializerMethodField()
    target = serializers.UUIDField(source="target_id")
    title = serializers.SerializerMethodField(help_text="Null if it is gone, or the caller may not read it.")
    undoable = serializers.SerializerMethodField()

    class Meta:
        model = SweepChange
        fields = ["id", "sweep", "rule", "state", "type", "target", "title", "undoable", "created_at"]

    def get_type(self, change: SweepChange) -> str:
        return change.target_type.partition(".")[2]

    def get_title(self, change: SweepChange) -> str | None:
        return self.context["titles"].get(change.target_id)  # type: ignore[no-any-return]

    def get_undoable(self, change: SweepChange) -> bool:
        return undo.can_be_undone(change)


class ChangeFilter(serializers.Serializer[Any]):
    sweep = serializers.UUIDField(source="job", required=False)
    rule = Text()
    state = serializers.ChoiceField(ChangeState.values, required=False, help_text="A preview's are all `planned`.")


class ChangeViewSet(ApiViewSet[SweepChange]):
    queryset = SweepChange.objects.all()
    serializer_class = ChangeSerializer
    read_scope = Scope.RECALL

    def render(self, rows: list[SweepChange]) -> list[Any]:
        return list(ChangeSerializer(rows, many=True, context={"titles": titles_of(self.actor, rows)}).data)

    @extend_schema(parameters=[ChangeFilter])
    def list(self, request: Request) -> Response:
        """What sweeps did, or would do, to the caller's own memories. An admin also sees what is not private."""
        return self.show_page(self.get_queryset().filter(**self.query(ChangeFilter)))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, **path: str) -> Response:
        """Take back one change. For the memory's owner."""
        return self.show(undo.undo_change(actor=self.actor, change=self.get_object()))


class UpkeepPolicySerializer(Input, serializers.ModelSerializer[UpkeepPolicy]):
    class Meta:
        model = UpkeepPolicy
        fields = list(BOUNDS)


class UpkeepPolicyViewSet(ApiViewSet[UpkeepPolicy]):
    serializer_class = change_shape = UpkeepPolicySerializer

    def get_object(self) -> UpkeepPolicy:
        return UpkeepPolicy.objects.get()

    def retrieve(self, request: Request) -> Response:
        """When memories are archived, and how many snapshots are kept."""
        return self.show(self.get_object())

    def partial_update(self, request: Request) -> Response:
        """Change it. For admins."""
        return self.show(change_upkeep_policy(actor=self.actor, **self.body(UpkeepPolicySerializer)))
