from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet
from governance.api.fields import Context, Input, Named, Text, TimeOrDate
from governance.api.pagination import Pagination
from governance.models import Scope
from memory.actions.erase import erase_session
from memory.actions.remember import MAX_BATCH
from memory.actions.sessions import Logged, end_session, is_paused, log_events, set_capture
from memory.event_input import MAX_ID, EventInput
from memory.models import Event, EventType, Session, Speaker


class _RawText(Text):
    """A tool's output can hold anything. The action cleans it, so that one stray byte does not lose a batch."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.validators = []


class NewEvent(Input):
    id = Text(max_length=MAX_ID, help_text="An event whose id its session already has is passed over.")
    type = serializers.ChoiceField(EventType.values, required=False, help_text="A message by default.")
    role = serializers.ChoiceField(Speaker.values, required=False, help_text="Required for a message.")
    name = Text(help_text="Of the tool, or the state: started, stopped, compacted, reset, ended or any other.")
    text = _RawText()
    is_error = serializers.BooleanField(required=False)
    context = Context(help_text="On top of the batch's.")  # type: ignore[assignment]
    occurred_at = TimeOrDate()


class NewEvents(Input):
    session = Text(required=True)
    context = Context()  # type: ignore[assignment]
    events = NewEvent(many=True, max_length=MAX_BATCH)  # type: ignore[call-arg]


class LoggedSerializer(serializers.Serializer[Logged]):
    session = serializers.UUIDField(source="session.pk", allow_null=True)
    stored = serializers.IntegerField()
    duplicates = serializers.IntegerField(help_text="Those that had been sent before, erased ones included.")
    paused = serializers.BooleanField(help_text="Capture is paused, so nothing was stored.")
    job = serializers.UUIDField(source="job.pk", allow_null=True, help_text="The capture that these events set off.")


class EventSerializer(serializers.ModelSerializer[Event]):
    redacted = serializers.BooleanField(source="is_redacted")
    memories = serializers.SerializerMethodField()

    class Meta:
        model = Event
        fields = [
            "id",
            "sequence",
            "type",
            "role",
            "name",
            "text",
            "is_error",
            "context",
            "occurred_at",
            "redacted",
            "memories",
        ]

    def get_memories(self, event: Event) -> list[str]:
        return [str(each.memory_id) for each in event.derivations.all()]


class AgentSessionSerializer(serializers.ModelSerializer[Session]):
    agent = Named(allow_null=True)
    opening = serializers.CharField(allow_null=True, help_text="The start of the first thing that the person said.")
    events = serializers.IntegerField(source="length")
    memories = serializers.IntegerField(source="memory_count")

    class Meta:
        model = Session
        fields = [
            "id",
            "name",
            "agent",
            "opening",
            "context",
            "events",
            "memories",
            "created_at",
            "active_at",
            "ended_at",
            "ending",
        ]


class SessionFilter(serializers.Serializer[Any]):
    name = Text()
    agent = Text(source="agent__name")
    open = serializers.BooleanField(source="ended_at__isnull", required=False)


class SessionErasure(serializers.Serializer[Any]):
    memories = serializers.BooleanField(source="with_memories", default=False, help_text="Erase what was captured too.")


class _InOrder(Pagination):
    ordering = ("sequence",)


class EventViewSet(ApiViewSet[Event]):
    @extend_schema(request=NewEvents, responses={200: LoggedSerializer})
    def create(self, request: Request) -> Response:
        """Append up to 500 events to one of the caller's sessions, all or none. Sending them again is safe."""
        body = self.body(NewEvents)
        events = [EventInput(**each) for each in body.pop("events")]
        if key := request.headers.get("Idempotency-Key"):
            events = [each if each.id else replace(each, id=f"{key}/{at}") for at, each in enumerate(events)]
        return Response(LoggedSerializer(log_events(actor=self.actor, events=events, **body)).data)


class SessionViewSet(RetrieveModelMixin, ApiViewSet[Session]):
    """An agent's own sessions. An owner sees all of their agents'."""

    queryset = Session.objects.select_related("agent").with_summary()
    serializer_class = AgentSessionSerializer
    read_scope = Scope.RECALL

    @extend_schema(parameters=[SessionFilter])
    def list(self, request: Request) -> Response:
        """The sessions, newest first."""
        return self.show_page(self.get_queryset().filter(**self.query(SessionFilter)))

    @extend_schema(responses=EventSerializer(many=True))
    @action(detail=True, pagination_class=_InOrder)
    def events(self, request: Request, **path: str) -> Response:
        """Replay a session, oldest event first."""
        return self.show_related(self.get_object().events.prefetch_related("derivations"), EventSerializer)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def end(self, request: Request, **path: str) -> Response:
        """End a session, and capture what is left in it. A later event opens it again."""
        end_session(actor=self.actor, session=self.get_object())
        return self.show(self.get_object())

    @extend_schema(parameters=[SessionErasure])
    def destroy(self, request: Request, **path: str) -> Response:
        """Erase a session for good. Its events are turned away if they are sent again."""
        erase_session(actor=self.actor, session=self.get_object(), **self.query(SessionErasure))
        return Response(status=204)


class Capture(Input):
    paused = serializers.BooleanField()


class CaptureViewSet(ApiViewSet[Any]):
    serializer_class = change_shape = Capture
    is_private_data = True

    def get_object(self) -> SimpleNamespace:
        return SimpleNamespace(paused=is_paused(self.actor))

    def retrieve(self, request: Request) -> Response:
        """Whether the member's capture is paused."""
        return self.show(self.get_object())

    def partial_update(self, request: Request) -> Response:
        """Pause or resume capture for the member and all of their agents. Never by an agent."""
        set_capture(actor=self.actor, **self.body(Capture))
        return self.retrieve(request)
