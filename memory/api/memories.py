from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from governance.admission import own_transactions
from governance.api.base import ApiViewSet
from governance.api.fields import Context, Input, Lines, Text, TimeOrDate, Where
from governance.api.jobs import JobSerializer
from governance.idempotency import Created
from governance.models import Scope
from memory import notice_period
from memory.actions import keep
from memory.actions.archive import archive_memory, bring_back
from memory.actions.edit import edit_memory
from memory.actions.erase import MAX_AT_ONCE, erase_memories, erase_memory, memories_to_forget
from memory.actions.flag import unflag_memory
from memory.actions.remember import MAX_BATCH, remember_all
from memory.api.serializers import (
    DueMemory,
    EarlierWordingSerializer,
    Forgotten,
    Kept,
    MemoryBatch,
    MemorySerializer,
    SightingSerializer,
    StatisticsSerializer,
    WrittenMemory,
)
from memory.lessons import Lesson
from memory.models import EarlierWording, Kind, Layer, Memory, Provenance, Sighting, Status
from memory.reads import is_in_reach, read_memories
from memory.statistics import statistics_for


class LessonFields(Input):
    text = Text()
    kind = serializers.ChoiceField(Kind.values, required=False)
    layer = serializers.ChoiceField(Layer.values, required=False)
    tags = Lines()
    context = Context(help_text="Where it was learned.")  # type: ignore[assignment]
    applies_when = Lines()
    not_when = Lines()
    quote = Text(help_text="The words that were really spoken.")
    evidence = Lines(help_text="Links, log lines or commands that back it up.")
    confidence = serializers.FloatField(required=False, min_value=0, max_value=1)
    temporary = serializers.BooleanField(
        required=False, help_text="A one-off. Also set by words like “just this once”."
    )
    session = Text()
    speaker = Text()
    occurred_at = TimeOrDate()
    expires_at = TimeOrDate()


class NewMemory(LessonFields):
    text = Text(required=True)


class NewMemories(Input):
    memories = NewMemory(many=True, max_length=MAX_BATCH)  # type: ignore[call-arg]


class MemoryChange(LessonFields):
    open = serializers.BooleanField(source="is_open", required=False, help_text="To all of the owner's agents.")
    pinned = serializers.BooleanField(required=False, help_text="Served at the start of each session.")


class _Filter(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(Kind.values, required=False)
    layer = serializers.ChoiceField(Layer.values, required=False)
    source = serializers.ChoiceField(Provenance.values, required=False)  # type: ignore[assignment]
    tag = Text()
    session = Text()
    agent = Text(help_text="The name of the agent that wrote it.")
    words = Text(help_text="Its text has all of these.")
    where = Where(help_text="It was learned under these context values: `project=kiln,env=test`.")
    pinned = serializers.BooleanField(required=False)
    temporary = serializers.BooleanField(required=False)
    occurred_after = TimeOrDate()
    occurred_before = TimeOrDate()
    expires_after = TimeOrDate()
    expires_before = TimeOrDate()
    status = serializers.ChoiceField(Status.values, required=False, help_text="For an agent's list, active by default.")


class MemoryFilter(_Filter):
    text = serializers.BooleanField(
        default=True, help_text="False leaves out the words, so an agent is not served them."
    )


class Forgetting(Input, _Filter):
    preview = serializers.BooleanField()
    ids = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        max_length=MAX_AT_ONCE,
        help_text="Give a preview's ids to erase exactly what it showed.",
    )


class MemoriesToKeep(Input):
    ids = serializers.ListField(child=serializers.UUIDField(), default=list, max_length=keep.MAX_AT_ONCE)
    all_due = serializers.BooleanField(default=False, help_text="And all that `GET /memories/due` lists.")


_UNSERVED: dict[str, Any] = {"title": None, "text": None, "quote": None, "evidence": [], "said": []}


class MemoryViewSet(ApiViewSet[Memory]):
    queryset = Memory.objects.select_related("agent").prefetch_related("derivations").with_sightings()
    serializer_class = MemorySerializer
    change_shape = MemoryChange
    is_private_data = True
    read_scope = Scope.RECALL
    idempotent_actions = ("create", "batch")

    def render(self, rows: list[Memory]) -> list[Any]:
        if self.action in ("create", "batch"):  # The caller has just sent these very words.
            unread: dict[str, list[str]] = {} if Scope.RECALL in self.actor.scopes else {"said": []}
            return [shown | unread for shown in WrittenMemory(rows, many=True).data]
        return [
            shown if is_in_reach(self.actor, memory) else shown | _UNSERVED
            for memory, shown in zip(rows, super().render(rows), strict=True)
        ]

    def retrieve(self, request: Request, **path: str) -> Response:
        """A memory. An agent is not shown the words of one that is out of recall."""
        memory = self.get_object()
        read_memories(self.actor, [memory])
        return self.show(memory)

    @extend_schema(request=NewMemory, responses={201: WrittenMemory, 200: WrittenMemory})
    def create(self, request: Request) -> Response:
        """Remember a lesson, privately. Answers 200 and the same id if it was already known."""
        [memory], status = self.create_all_once(lambda: self._remember([self.body(NewMemory)]))
        return self.show(memory, status)

    @extend_schema(request=NewMemories, responses={201: MemoryBatch, 200: MemoryBatch})
    @action(detail=False, methods=["post"])
    def batch(self, request: Request) -> Response:
        """Remember up to 500 lessons, all or none."""
        memories, status = self.create_all_once(lambda: self._remember(self.body(NewMemories)["memories"]))
        return Response({"results": self.render(memories)}, status)

    def _remember(self, bodies: list[dict[str, Any]]) -> Created:
        results = remember_all(actor=self.actor, batch=[Lesson(**body) for body in bodies])
        return Created(
            [result.memory.pk for result in results], 201 if any(result.is_new for result in results) else 200
        )

    @extend_schema(parameters=[MemoryFilter])
    def list(self, request: Request) -> Response:
        """The memories that the caller may read, newest first. Archived and merged ones come only by `status`."""
        wanted = self.query(MemoryFilter)
        wanted.setdefault("status", "active" if self.actor.agent else "")
        with_text = wanted.pop("text")
        page = list(self.paginate_queryset(self.queryset.listed(self.actor, **wanted)) or [])
        if with_text:
            read_memories(self.actor, page)
        return self.get_paginated_response([each if with_text else each | _UNSERVED for each in self.render(page)])

    @extend_schema(request=MemoryChange)
    def partial_update(self, request: Request, **path: str) -> Response:
        """Edit a memory. Its owner keeps a one-off by setting `expires_at` to null."""
        edit_memory(actor=self.actor, memory=self.get_object(), **self.body(MemoryChange))
        return self.show(self.get_object())

    def destroy(self, request: Request, **path: str) -> Response:
        """Erase a memory and every copy of it. This cannot be undone."""
        erase_memory(actor=self.actor, memory=self.get_object())
        return Response(status=204)

    @extend_schema(request=Forgetting, responses=Forgotten)
    @action(detail=False, methods=["post"])
    def forget(self, request: Request) -> Response:
        """Erase up to 500 memories by filter, all or none, or preview which. An agent reaches only what it wrote."""
        wanted = self.as_filter(self.body(Forgetting))
        preview = wanted.pop("preview")
        matches = self.queryset.filter(pk__in=memories_to_forget(self.actor, **wanted))
        count = matches.count()
        job = None if preview else erase_memories(actor=self.actor, memories=matches)
        shown = self.render(list(matches.order_by("-created_at")[:MAX_AT_ONCE])) if preview else []
        results = [each | _UNSERVED for each in shown] if self.actor.agent else shown
        return Response(
            {"preview": preview, "count": count, "results": results, "job": job and JobSerializer(job).data}
        )

    @extend_schema(responses=DueMemory(many=True))
    @action(detail=False)
    def due(self, request: Request) -> Response:
        """The memories that a sweep will archive or delete, and when. For their owner."""
        return self.show_related(notice_period.due_for(self.actor).select_related("memory"), DueMemory)

    @extend_schema(request=MemoriesToKeep, responses=Kept)
    @action(detail=False, methods=["post"], url_path="keep")
    @own_transactions
    def keep_from_sweeps(self, request: Request) -> Response:
        """Keep memories from being archived or deleted by a sweep. For their owner. Any expiry stays."""
        body = self.body(MemoriesToKeep)
        count = keep.keep_memories(actor=self.actor, ids=body["ids"])
        return Response({"kept": count + (keep.keep_all_that_are_due(actor=self.actor) if body["all_due"] else 0)})

    @extend_schema(responses=StatisticsSerializer)
    @action(detail=False)
    def statistics(self, request: Request) -> Response:
        """Counts of the memories and sessions that the caller may read."""
        return Response(StatisticsSerializer(statistics_for(self.actor)).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def unflag(self, request: Request, **path: str) -> Response:
        """Say that a memory stands although what it was written from was retracted. For its owner."""
        unflag_memory(actor=self.actor, memory=self.get_object())
        return self.show(self.get_object())

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def archive(self, request: Request, **path: str) -> Response:
        """Take a memory out of recall, and keep it. For its owner."""
        archive_memory(actor=self.actor, memory=self.get_object())
        return self.show(self.get_object())

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def unarchive(self, request: Request, **path: str) -> Response:
        """Bring back a memory that was archived or merged. For its owner."""
        bring_back(actor=self.actor, memory=self.get_object())
        return self.show(self.get_object())

    @extend_schema(responses=SightingSerializer(many=True))
    @action(detail=True)
    def sightings(self, request: Request, **path: str) -> Response:
        """Each occasion on which the memory was written. An agent gets none for one that is out of recall."""
        sightings = Sighting.objects.filter(memory__in=read_memories(self.actor, [self.get_object()]))
        return self.show_related(sightings, SightingSerializer)

    @extend_schema(responses=EarlierWordingSerializer(many=True))
    @action(detail=True)
    def history(self, request: Request, **path: str) -> Response:
        """What the memory said before each edit. An agent gets nothing for one that is out of recall."""
        wordings = EarlierWording.objects.filter(memory__in=read_memories(self.actor, [self.get_object()]))
        return self.show_related(wordings, EarlierWordingSerializer)
