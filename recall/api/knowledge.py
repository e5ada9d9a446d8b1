from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from governance.admission import urgent
from governance.api.base import ApiViewSet, unpaged_list
from governance.api.fields import Input, Text, TimeOrDate
from governance.models import Member, Scope
from knowledge import help as builtin
from knowledge.actions.entries import disable_entry, hand_over
from knowledge.actions.retract import purge_entry, retract_entry
from knowledge.api.collections import GrantRoutes
from knowledge.models import ConflictStatus, Entry, Kind, Status, Version
from recall.api.serializers import (
    ArticleSerializer,
    EntryLife,
    EntrySerializer,
    FullEntry,
    ReaderSerializer,
    VersionSerializer,
)
from recall.delivery.exposure import exposure_of
from recall.delivery.reads import read_versions
from recall.library.entry_detail import EntryDetail


class EntryFilter(serializers.Serializer[Any]):
    collection = Text()
    kind = serializers.ChoiceField(Kind.values, required=False)
    tag = Text()
    status = serializers.ChoiceField(Status.values, required=False, help_text="For an agent, active by default.")
    owner = serializers.UUIDField(required=False)
    expires_after = TimeOrDate()
    expires_before = TimeOrDate()
    text = serializers.BooleanField(default=True, help_text="False leaves out each body, and so leaves no receipt.")


class Retracting(Input):
    reason = Text(required=True, help_text="Everyone who was served it reads this.")
    version = serializers.IntegerField(required=False, help_text="By default, every version.")
    replacement = serializers.CharField(required=False, help_text="The id of an entry to use instead.")


class HandingOver(Input):
    owner = serializers.UUIDField(help_text="A member's id.")


class VersionDiffQuery(serializers.Serializer[Any]):
    version = serializers.IntegerField(required=False, help_text="By default, the current one.")
    since = serializers.IntegerField(required=False, help_text="By default, the one before.")


class VersionDiff(serializers.Serializer[Any]):
    diff = serializers.CharField(help_text="Unified.")


class KnowledgeViewSet(GrantRoutes):
    queryset = Entry.objects.select_related("current", "collection", "owner").prefetch_related(
        "current__retractions__member", "current__retractions__replacement__collection"
    )
    serializer_class = EntrySerializer
    read_scope = Scope.RECALL

    def render(self, rows: list[Entry]) -> list[Any]:
        """For the answer to a change. It leaves out the body, or making the change would count as being served."""
        return self._shaped([_current(entry) for entry in rows], EntrySerializer, readable=set())

    def _shaped(self, versions: list[Version], shape: type[VersionSerializer], readable: set[Any]) -> list[Any]:
        return list(shape(versions, many=True, context={"readable": readable, "actor": self.actor}).data)

    @extend_schema(responses=FullEntry)
    def retrieve(self, request: Request, **path: str) -> Response:
        """An entry, with its current version and how it has fared. Reading leaves a receipt."""
        if article := builtin.article_or_none(path["id"]):
            return Response(ArticleSerializer(article).data)
        entry = self.get_object()
        detail = EntryDetail(self.actor, entry)
        [shown] = self._shaped([_current(entry)], EntrySerializer, detail.reading.versions)
        more = {
            "receipt": detail.reading.receipt.pk if detail.reading.receipt else None,
            "use": detail.use,
            "outcomes": detail.track_record,
            "corrections": detail.retractions,
            "conflicts": [conflict.pk for conflict in detail.conflicts if conflict.status == ConflictStatus.OPEN],
        }
        return Response({**shown, **EntryLife(more, context={"actor": self.actor}).data})

    @extend_schema(responses=VersionSerializer(many=True))
    @action(detail=True)
    def versions(self, request: Request, **path: str) -> Response:
        """Every version of an entry, newest first."""
        related = ("retractions__member", "retractions__replacement__collection")
        page = list(self.paginate_queryset(self.get_object().versions.prefetch_related(*related)) or [])
        readable = read_versions(self.actor, page).versions
        return self.get_paginated_response(self._shaped(page, VersionSerializer, readable))

    @extend_schema(parameters=[VersionDiffQuery], responses=VersionDiff)
    @action(detail=True)
    def diff(self, request: Request, **path: str) -> Response:
        """What changed between two versions. For people."""
        entry, wanted = self.get_object(), self.query(VersionDiffQuery)
        self.actor.require_person()
        diff = EntryDetail(self.actor, entry, wanted.get("version")).diff(wanted.get("since"))
        return Response({"diff": diff.unified if diff else ""})

    @extend_schema(responses=ReaderSerializer(many=True))
    @action(detail=True)
    def exposure(self, request: Request, **path: str) -> Response:
        """Who was served it, when, and whether they have been told of a retraction. For its reviewers."""
        return self.show_computed(exposure_of(self.actor, self.get_object()), ReaderSerializer)

    @extend_schema(request=Retracting)
    @action(detail=True, methods=["post"])
    @urgent
    def retract(self, request: Request, **path: str) -> Response:
        """Withdraw an entry or one version of it, at once. Everyone who was served it gets a correction."""
        entry, body = self.get_object(), self.body(Retracting)
        if "replacement" in body:
            body["replacement"] = self.get_queryset().find(body["replacement"])
        return self.show(retract_entry(actor=self.actor, entry=entry, **body))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    @urgent
    def disable(self, request: Request, **path: str) -> Response:
        """Stop serving an entry, with no correction sent. For its reviewers."""
        return self.show(disable_entry(actor=self.actor, entry=self.get_object()))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def purge(self, request: Request, **path: str) -> Response:
        """Remove a retracted entry's text for good. For admins."""
        return self.show(purge_entry(actor=self.actor, entry=self.get_object()))

    @extend_schema(request=HandingOver)
    @action(detail=True, methods=["post"], url_path="hand-over")
    def hand_over(self, request: Request, **path: str) -> Response:
        """Give an entry a new owner. For its owner, or whoever manages it."""
        entry, owner = self.get_object(), Member.objects.find(self.body(HandingOver)["owner"])
        return self.show(hand_over(actor=self.actor, entry=entry, owner=owner))

    @extend_schema(parameters=[EntryFilter])
    def list(self, request: Request) -> Response:
        """The entries that the caller may read. Listing their text leaves a receipt."""
        wanted = self.query(EntryFilter)
        with_text = wanted.pop("text")
        wanted.setdefault("status", Status.ACTIVE if self.actor.agent else "")
        entries = self.paginate_queryset(self.queryset.visible_to(self.actor).matching(**wanted))
        page = [_current(entry) for entry in entries or []]
        readable = read_versions(self.actor, page).versions if with_text else set()
        return self.get_paginated_response(self._shaped(page, EntrySerializer, readable))


class HelpViewSet(ApiViewSet[Any]):
    serializer_class = ArticleSerializer

    def list(self, request: Request) -> Response:
        """The built-in help, in every language. Copy an article into a promotion with its `help` field."""
        return unpaged_list(ArticleSerializer, builtin.articles())


def _current(entry: Entry) -> Version:
    entry.current.entry = entry  # Or the serializer would fetch it again for each row.
    return entry.current
