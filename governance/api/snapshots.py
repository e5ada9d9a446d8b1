"""Snapshots hold everyone's private memories, so there is no route that downloads one."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet
from governance.api.fields import Input
from governance.api.jobs import JobSerializer, job_accepted
from governance.models import Scope, Snapshot
from governance.snapshots.actions import latest_snapshot, start_restore, start_snapshot, start_verifying


class SnapshotSerializer(serializers.ModelSerializer[Snapshot]):
    class Meta:
        model = Snapshot
        fields = ["id", "name", "occasion", "status", "problem", "size", "manifest", "created_at", "checked_at"]


class Restoring(Input):
    preview = serializers.BooleanField(help_text="True counts what would come back, and changes nothing.")


class SnapshotViewSet(ListModelMixin, RetrieveModelMixin, ApiViewSet[Snapshot]):
    """For admins. In a path, `latest` stands for the newest one's id."""

    queryset = Snapshot.objects.all()
    serializer_class = SnapshotSerializer
    read_scope = Scope.ADMIN
    idempotent_actions = ("create", "verify", "restore")

    def get_object(self) -> Snapshot:
        return latest_snapshot(self.actor) if self.kwargs["id"] == "latest" else super().get_object()

    @extend_schema(request=None, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Take one. `result.snapshot` is its id, or with `result.skipped`, that of the last if nothing has changed."""
        return job_accepted(self, lambda: start_snapshot(actor=self.actor))

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def verify(self, request: Request, **path: str) -> Response:
        """Read it back from the store, and check all of it. If it is damaged, the job fails with the cause."""
        return job_accepted(self, lambda: start_verifying(actor=self.actor, snapshot=self.get_object()))

    @extend_schema(request=Restoring, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, **path: str) -> Response:
        """Put back missing and changed memories, and send knowledge that differs to review. All or nothing."""
        snapshot, body = self.get_object(), self.body(Restoring)
        return job_accepted(self, lambda: start_restore(actor=self.actor, snapshot=snapshot, **body))
