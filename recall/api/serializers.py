"""Entries, versions and their readers as the REST routes show them."""

from typing import Any

from rest_framework import serializers

from governance.api.fields import Named
from governance.models import Via
from knowledge.api.trials import TrialSerializer
from knowledge.models import Retraction, Status, Version
from recall.api.outcomes import TrackRecordSerializer
from recall.delivery.exposure import Reader, ReaderSession, Use


class SignerSerializer(Named):
    via = serializers.ChoiceField(Via.values)
    at = serializers.DateTimeField()


class RetractionSerializer(serializers.ModelSerializer[Retraction]):
    version = serializers.IntegerField(source="version.number")
    member = Named()
    replacement = serializers.SerializerMethodField(help_text="Null if there is none that the caller may read.")

    class Meta:
        model = Retraction
        fields = ["version", "reason", "member", "replacement", "created_at"]

    def get_replacement(self, retraction: Retraction) -> str | None:
        replacement = retraction.replacement_for(self.context["actor"])
        return str(replacement.pk) if replacement else None


class VersionSerializer(serializers.ModelSerializer[Version]):
    version = serializers.IntegerField(source="number")
    title = serializers.SerializerMethodField(help_text="Null for an agent whenever the body is.")
    body = serializers.SerializerMethodField(help_text="Null for an agent unless it is in service, and once purged.")
    trial = TrialSerializer(allow_null=True)
    signers = SignerSerializer(many=True)
    auto_published = serializers.BooleanField(source="is_auto_published")
    published_at = serializers.DateTimeField(source="created_at")
    retraction = RetractionSerializer(allow_null=True)

    class Meta:
        model = Version
        fields = [
            *["version", *Version.FIELDS, "trial", "signers", "auto_published", "evidence"],
            *["published_at", "expires_at", "retraction"],
        ]

    def get_title(self, version: Version) -> str | None:
        # A short lesson's title is the whole of it.
        return version.title if self.context["actor"].is_person or version.pk in self.context["readable"] else None

    def get_body(self, version: Version) -> str | None:
        return version.body or None if version.pk in self.context["readable"] else None


class EntrySerializer(VersionSerializer):
    """An entry, flattened with its current version."""

    id = serializers.UUIDField(source="entry.pk")
    status = serializers.ChoiceField(Status.values, source="entry.status_now")
    collection = serializers.CharField(source="entry.collection.slug")
    owner = Named(source="entry.owner")

    class Meta(VersionSerializer.Meta):
        fields = ["id", "status", "collection", "owner", *VersionSerializer.Meta.fields]


class UseSerializer(serializers.Serializer[Use]):
    times = serializers.IntegerField()
    readers = serializers.IntegerField()


class EntryLife(serializers.Serializer[Any]):
    receipt = serializers.UUIDField(allow_null=True, help_text="For this read. Report an outcome against it.")
    use = UseSerializer()
    outcomes = TrackRecordSerializer()
    corrections = RetractionSerializer(many=True, help_text="Every retraction that it has had.")
    conflicts = serializers.ListField(child=serializers.UUIDField(), help_text="The ids of its open conflicts.")


class FullEntry(EntrySerializer, EntryLife):
    class Meta(EntrySerializer.Meta):
        fields = [*EntrySerializer.Meta.fields, *EntryLife().fields]


class SessionSerializer(serializers.Serializer[ReaderSession]):
    session = serializers.CharField()
    last_served_at = serializers.DateTimeField()
    told = serializers.BooleanField()


class ReaderSerializer(serializers.Serializer[Any]):
    member = Named()
    agent = Named(allow_null=True)
    versions = serializers.ListField(child=serializers.IntegerField())
    sessions = SessionSerializer(many=True)
    first_served_at = serializers.DateTimeField()
    last_served_at = serializers.DateTimeField(source="latest.last_at")
    receipt = serializers.UUIDField(source="latest.receipt_id", help_text="The latest, for as long as it is kept.")
    times = serializers.IntegerField()
    memories = serializers.IntegerField(help_text="How many they wrote from it.")
    affected = serializers.SerializerMethodField(help_text="They had a version that has been retracted.")
    told = serializers.BooleanField()

    def get_affected(self, reader: Reader) -> bool:
        return bool(reader.retracted)


class ArticleSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    status = serializers.CharField(default=Status.ACTIVE)
    version = serializers.IntegerField(default=1)
    builtin = serializers.BooleanField(default=True)
    language = serializers.CharField()
    title = serializers.CharField()
    body = serializers.CharField()
