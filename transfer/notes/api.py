from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet
from governance.api.fields import Context, Input, Text, TimeOrDate
from memory.actions.remember import MAX_BATCH
from memory.event_input import MAX_ID
from transfer.notes.actions import Synced, sync_notes
from transfer.notes.changes import ChangeInput


class AddedNote(Input):
    id = serializers.CharField(max_length=MAX_ID, help_text="Names this wording in this file, as a digest would.")
    text = serializers.CharField(help_text="Markdown: a list item or paragraph under its headings, or a whole file.")


class NoteChange(Input):
    file = serializers.CharField(help_text="As the agent would name it.")
    added = AddedNote(many=True, required=False)
    removed = serializers.ListField(child=serializers.CharField(max_length=MAX_ID), required=False)
    session = Text(help_text="The one in which it was written. Send that session's events first.")
    context = Context()  # type: ignore[assignment]
    everywhere = serializers.BooleanField(required=False, help_text="The agent reads this file in every project.")
    occurred_at = TimeOrDate()


class NoteChanges(Input):
    changes = NoteChange(many=True, max_length=MAX_BATCH)  # type: ignore[call-arg]


class SyncedNotesSerializer(serializers.Serializer[Synced]):
    added = serializers.IntegerField()
    edited = serializers.IntegerField()
    removed = serializers.IntegerField()
    paused = serializers.BooleanField(help_text="Capture is paused, so no memory was changed.")


class NoteViewSet(ApiViewSet[Any]):
    idempotent_actions = ()

    @extend_schema(request=NoteChanges, responses={200: SyncedNotesSerializer})
    def create(self, request: Request) -> Response:
        """An agent's changes to its own notes, all or none. Sending them again is safe."""
        changes = [ChangeInput(**each) for each in self.body(NoteChanges)["changes"]]
        return Response(SyncedNotesSerializer(sync_notes(actor=self.actor, changes=changes)).data)
