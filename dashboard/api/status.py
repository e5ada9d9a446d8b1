"""How far behind the workers are for a caller, and how near its limits."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance import limits
from governance.api.base import ApiViewSet
from governance.models import AuditHead, Right
from knowledge.models import Collection
from memory.models import audiences_of
from search import vectors
from search.embedder_status import current_embedder, embedder_problem


class Revisions(serializers.Serializer[AuditHead]):
    overall = serializers.IntegerField(source="sequence")
    memory = serializers.IntegerField(source="memory_revision")
    knowledge = serializers.IntegerField(source="knowledge_revision")


class UsageSerializer(serializers.Serializer[limits.Usage]):
    limit = serializers.IntegerField(help_text="The workspace's setting, or the operator's cap if that is lower.")
    used = serializers.IntegerField(allow_null=True, help_text="Null while Redis is down, when nothing is limited.")
    resets_at = serializers.DateTimeField()


class LimitsSerializer(serializers.Serializer[Any]):
    key_requests_per_minute = UsageSerializer()
    requests_per_minute = UsageSerializer()
    key_writes_per_day = UsageSerializer()
    writes_per_day = UsageSerializer()


class StatusSerializer(serializers.Serializer[Any]):
    pending_embeddings = serializers.IntegerField(help_text="The caller's passages that only keywords find so far.")
    finished_embeddings = serializers.IntegerField(help_text="The caller's passages that this embedder has embedded.")
    embedder = serializers.CharField(allow_null=True, help_text="Null when search is by keyword only.")
    embedder_problem = serializers.CharField(allow_null=True, help_text="Why the chosen embedder is not being used.")
    revisions = Revisions()
    usage = LimitsSerializer()


class StatusViewSet(ApiViewSet[AuditHead]):
    @extend_schema(responses=StatusSerializer)
    def retrieve(self, request: Request) -> Response:
        """What is still to be embedded for the caller, the workspace's revision counters, and its usage."""
        collections = Collection.objects.where(self.actor.member, may=Right.VIEW).values_list("pk", flat=True)
        embedder = current_embedder()
        progress = vectors.progress([*audiences_of(self.actor), *collections, self.actor.workspace.pk])
        status = {
            "pending_embeddings": progress.pending,
            "finished_embeddings": progress.embedded,
            "embedder": embedder and embedder.name,
            "embedder_problem": embedder_problem(),
            "revisions": AuditHead.objects.get(),
            "usage": limits.usage(self.actor),
        }
        return Response(StatusSerializer(status).data)
