"""Memories as the REST routes show them."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from governance.api.fields import Context, Named
from governance.api.jobs import JobSerializer
from memory.actions.erase import MAX_AT_ONCE
from memory.models import EarlierWording, Memory, Sighting, Status, SweepWarning
from memory.statistics import Statistics


class SightingCounts(serializers.Serializer[Memory]):
    total = serializers.IntegerField(source="sighting_count")
    independent = serializers.IntegerField(source="independent_count")
    places = serializers.IntegerField(source="place_count")


class MemorySerializer(serializers.ModelSerializer[Memory]):
    title = serializers.CharField(allow_null=True)
    text = serializers.CharField(allow_null=True)
    quote = serializers.CharField(allow_null=True)
    said = serializers.ListField(
        source="words_said", child=serializers.CharField(), help_text="What the person said around it."
    )
    status = serializers.ChoiceField(Status.values)
    agent = Named(allow_null=True)
    open = serializers.BooleanField(source="is_open")
    context = Context(required=True)  # type: ignore[assignment]
    sightings = SightingCounts(source="*")
    events = serializers.ListField(
        source="event_ids", child=serializers.UUIDField(), help_text="It was captured from these."
    )

    class Meta:
        model = Memory
        exclude = [
            "workspace",
            "owner",
            "audience",
            "text_digest",
            "terms_digest",
            "facets",
            "partition",
            "layer_is_chosen",
            "lent_tags",
            "is_compared",
        ]


class WrittenMemory(MemorySerializer):
    notice = serializers.SerializerMethodField(help_text="If it is still in the archive, how to bring it back.")

    def get_notice(self, memory: Memory) -> str | None:
        if not memory.survivor.archived_at:
            return None
        return _(
            "It stays in the archive: repeating what was recalled or imported does not bring it back. "
            "Its owner can, with “seconded memory unarchive %(id)s”."
        ) % {"id": memory.survivor.pk}


class SightingSerializer(serializers.ModelSerializer[Sighting]):
    echo = serializers.BooleanField(source="is_echo")
    superseded = serializers.BooleanField(source="is_superseded", help_text="Of what it said before a rewrite.")

    class Meta:
        model = Sighting
        fields = [
            "id",
            "echo",
            "superseded",
            "occurred_at",
            "session",
            "context",
            "place",
            "quote",
            "evidence",
            "created_at",
        ]


class EarlierWordingSerializer(serializers.ModelSerializer[EarlierWording]):
    replaced_at = serializers.DateTimeField(source="created_at")

    class Meta:
        model = EarlierWording
        fields = ["text", "quote", "applies_when", "not_when", "replaced_at"]


class DueMemory(serializers.ModelSerializer[SweepWarning]):
    id = serializers.UUIDField(source="memory_id", help_text="The memory's.")
    title = serializers.CharField(source="memory.title")
    deleted = serializers.BooleanField(source="is_of_deletion", help_text="It is to be deleted, and not archived.")

    class Meta:
        model = SweepWarning
        fields = ["id", "title", "deleted", "cause", "not_before"]


class Kept(serializers.Serializer[Any]):
    kept = serializers.IntegerField()


class MemoryBatch(serializers.Serializer[Any]):
    results = WrittenMemory(many=True)


class Forgotten(serializers.Serializer[Any]):
    preview = serializers.BooleanField()
    count = serializers.IntegerField()
    results = MemorySerializer(many=True, help_text=f"In a preview, the newest {MAX_AT_ONCE}.")
    job = JobSerializer(allow_null=True, help_text="The memories are gone. This takes their words out of older rows.")


def _counts() -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField())


class StatisticsSerializer(serializers.Serializer[Statistics]):
    memories = serializers.IntegerField()
    pinned = serializers.IntegerField()
    temporary = serializers.IntegerField()
    captured = serializers.IntegerField(help_text="Those that are linked to events which are still kept.")
    served = serializers.IntegerField(help_text="Those that have ever been recalled.")
    sessions = serializers.IntegerField()
    events = serializers.IntegerField()
    by_status = _counts()
    by_kind = _counts()
    by_layer = _counts()
    by_agent = _counts()
    by_project = _counts()
