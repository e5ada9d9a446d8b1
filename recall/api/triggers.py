from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from governance.admission import only_reads
from governance.api.base import ApiViewSet
from governance.api.fields import Input, Text
from recall.actions.recall import MAX_BUDGET
from recall.actions.triggers import MAX_MATCHES, Reader, Triggered, note_warnings, triggered
from recall.api.packs import BriefingRequest, PackSerializer, as_json
from recall.models import Receipt
from recall.triggers.listing import Exclusion, ListedEntry, TriggerList, trigger_list


class ExclusionSerializer(serializers.Serializer[Exclusion]):
    key = serializers.CharField()
    values = serializers.ListField(child=serializers.CharField(), help_text="In lower case, with their aliases.")
    when_among = serializers.BooleanField(help_text="Whether it excludes these values, or all others.")


class ListedEntrySerializer(serializers.Serializer[ListedEntry]):
    id = serializers.UUIDField()
    version = serializers.IntegerField()
    version_id = serializers.UUIDField()
    title = serializers.CharField()
    triggers = serializers.ListField(child=serializers.CharField())
    ask_first = serializers.BooleanField()
    expires_at = serializers.DateTimeField()
    applies_when = serializers.ListField(child=serializers.CharField())
    not_when = serializers.ListField(child=serializers.CharField())
    exclusions = ExclusionSerializer(many=True, help_text="The conditions that can be checked without the server.")


class TriggerListSerializer(serializers.Serializer[TriggerList]):
    stamp = serializers.CharField(help_text="Fetch the list again when a pack's `triggers_stamp` differs.")
    entries = ListedEntrySerializer(many=True)


class TriggeredRequest(BriefingRequest):
    entries = serializers.ListField(child=serializers.UUIDField(), max_length=MAX_MATCHES)
    triggers = serializers.ListField(child=Text(), max_length=MAX_MATCHES, help_text="Those of theirs that matched.")
    budget = serializers.IntegerField(required=False, min_value=1, max_value=MAX_BUDGET, help_text="2,000 by default.")
    reader = serializers.ChoiceField(
        Reader.values, required=False, help_text="A subagent gets no corrections, and a person only the question."
    )
    may_ask = serializers.BooleanField(required=False, help_text="The command or edit has not been run yet.")


class TriggeredSerializer(serializers.Serializer[Triggered]):
    pack = PackSerializer()
    question = serializers.CharField(help_text="The entries to show a person before going on. Empty if none asks.")


class WarningsRequest(Input):
    versions = serializers.ListField(child=serializers.UUIDField(), max_length=MAX_MATCHES)
    session = Text()


class WarningsSerializer(serializers.Serializer[None]):
    noted = serializers.BooleanField()


class TriggerViewSet(ApiViewSet[Receipt]):
    idempotent_actions = ()

    @extend_schema(request=None, responses={200: TriggerListSerializer})
    @action(detail=False, methods=["post"], url_path="list")
    @only_reads
    def listing(self, request: Request) -> Response:
        """The triggers of every entry in service that the caller may read, for a hook to match by itself."""
        return Response(asdict(trigger_list(actor=self.actor)))

    @extend_schema(request=TriggeredRequest, responses={200: TriggeredSerializer})
    @action(detail=False, methods=["post"])
    @only_reads
    def pack(self, request: Request) -> Response:
        """The entries whose triggers a hook has matched, as far as they apply in its context, with a receipt."""
        answer = triggered(actor=self.actor, **self.body(TriggeredRequest))
        return Response({"pack": as_json(answer.pack), "question": answer.question})

    @extend_schema(request=WarningsRequest, responses={200: WarningsSerializer})
    @action(detail=False, methods=["post"])
    @only_reads
    def warnings(self, request: Request) -> Response:
        """Say which titles a hook showed while the server was away, so that a retraction is told to it too."""
        note_warnings(actor=self.actor, **self.body(WarningsRequest))
        return Response({"noted": True})
