"""Jobs, and the schedules that start them."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.actions.jobs import retry_job
from governance.actions.schedules import change_schedule
from governance.api.base import ApiViewSet, unpaged_list
from governance.api.fields import Input, Text
from governance.errors import NotFound
from governance.idempotency import Created
from governance.models import Every, Job, JobStatus, Schedule, Scheduled, Scope


class JobSerializer(serializers.ModelSerializer[Job]):
    error = serializers.SerializerMethodField(help_text="While it is queued again, why its last try failed.")
    next_try_at = serializers.DateTimeField(source="not_before", allow_null=True)

    class Meta:
        model = Job
        fields = ["id", "kind", "status", "progress", "result", "error", "tries"]
        fields += ["created_at", "started_at", "next_try_at", "finished_at"]

    def get_error(self, job: Job) -> str | None:
        return job.error or None


class JobFilter(serializers.Serializer[Any]):
    status = serializers.ChoiceField(JobStatus.values, required=False)
    kind = Text()


def job_accepted(view: ApiViewSet[Any], start: Callable[[], Job]) -> Response:
    """The answer to long work: 202 and its job, once for each Idempotency-Key."""
    [pk], status = view.once(lambda: Created([start().pk], 202))
    return Response(JobSerializer(Job.objects.find(pk)).data, status)


class JobViewSet(RetrieveModelMixin, ApiViewSet[Job]):
    queryset = Job.objects.all()
    serializer_class = JobSerializer

    @extend_schema(parameters=[JobFilter])
    def list(self, request: Request) -> Response:
        """The caller's own jobs, and for an admin the workspace's. `status=failed` is the failure list."""
        return self.show_page(self.get_queryset().filter(**self.query(JobFilter)))

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, **path: str) -> Response:
        """Try a failed job again."""
        return self.show(retry_job(actor=self.actor, job=self.get_object()), 202)


class ScheduleSerializer(serializers.ModelSerializer[Schedule]):
    at = serializers.TimeField(format="%H:%M")
    next_run_at = serializers.SerializerMethodField()

    class Meta:
        model = Schedule
        fields = ["name", "every", "at", "weekday", "next_run_at"]

    def get_next_run_at(self, schedule: Schedule) -> datetime | None:
        return schedule.next_run(schedule.workspace.zone)


class ScheduleChange(Input):
    every = serializers.ChoiceField(Every.values, required=False)
    at = serializers.TimeField(required=False, input_formats=["%H:%M"], help_text="In the workspace's time zone.")
    weekday = serializers.IntegerField(required=False, min_value=1, max_value=7, help_text="1 is Monday.")


_NAME = OpenApiParameter("name", str, "path", enum=Scheduled.values)


class ScheduleViewSet(ApiViewSet[Schedule]):
    serializer_class = ScheduleSerializer
    change_shape = ScheduleChange
    read_scope = Scope.ADMIN
    lookup_url_kwarg = "name"

    def get_object(self) -> Schedule:
        if self.kwargs["name"] not in Scheduled.values:
            raise NotFound(_("The schedules are: %(known)s.") % {"known": ", ".join(Scheduled.values)})
        return Schedule.objects.get(name=self.kwargs["name"])

    def list(self, request: Request) -> Response:
        """When the sweep, the snapshot and the email digest run. For admins."""
        return unpaged_list(ScheduleSerializer, Schedule.objects.select_related("workspace").order_by("name"))

    @extend_schema(parameters=[_NAME])
    def retrieve(self, request: Request, **path: str) -> Response:
        """One of them. For admins."""
        return self.show(self.get_object())

    @extend_schema(request=ScheduleChange, parameters=[_NAME])
    def partial_update(self, request: Request, **path: str) -> Response:
        """Change one. For admins."""
        name = Scheduled(self.get_object().name)
        return self.show(change_schedule(actor=self.actor, name=name, **self.body(ScheduleChange)))
