"""What agents' runs leave behind: the raw material from which memories are captured."""

from collections.abc import Collection
from typing import ClassVar, Self
from uuid import UUID

import pgtrigger
from django.db import models
from django.db.models.functions import Coalesce, Left
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.models import Agent, Member, Record, TenantManager, TenantModel, TenantQuerySet
from memory.models.memories import Memory


class EventType(models.TextChoices):
    MESSAGE = "message", _("message")
    TOOL_CALL = "tool_call", _("tool call")
    TOOL_RESULT = "tool_result", _("tool result")
    STATE = "state", _("change of state")


class Speaker(models.TextChoices):
    USER = "user", _("You")
    ASSISTANT = "assistant", _("Agent")
    SYSTEM = "system", _("System")


class State(models.TextChoices):
    """The changes of state that mean something to us. A caller may log others."""

    STARTED = "started", _("started")
    STOPPED = "stopped", _("turn ended")
    COMPACTED = "compacted", _("context compacted")
    RESET = "reset", _("reset")
    ENDED = "ended", _("ended")
    TIMED_OUT = "timed_out", _("timed out")


ENDINGS = (State.RESET, State.ENDED, State.TIMED_OUT)


class SessionQuerySet(TenantQuerySet["Session"]):
    def visible_to(self, actor: Actor) -> Self:
        return self.filter(caller=actor.caller_id) if actor.agent else self.filter(owner=actor.member)

    def called(self, names: Collection[str], *, of: UUID) -> Self:
        """A member's, or any of their agents'."""
        agents = Agent.objects.filter(owner=of).values_list("pk", flat=True) if names else ()
        return self.filter(caller__in=[of, *agents], name__in=names)

    def open(self) -> Self:
        return self.filter(ended_at=None)

    def with_summary(self) -> Self:
        """Adds `opening`, the start of the first thing that the person said, and `memory_count`."""
        here = models.OuterRef("pk")
        said = Event.objects.filter(session=here, role=Speaker.USER).exclude(text="").order_by("sequence")
        derived = Derivation.objects.filter(event__session=here).values("event__session")
        return self.annotate(
            opening=models.Subquery(said.values(start=Left("text", 200))[:1]),
            memory_count=Coalesce(
                models.Subquery(derived.annotate(n=models.Count("memory", distinct=True)).values("n")), 0
            ),
        )


SessionManager = TenantManager.from_queryset(SessionQuerySet)


class Session(Record):
    """One run of an agent."""

    owner = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")
    caller = models.UUIDField(help_text="The agent, or else the owner.")
    name = models.TextField(help_text="What its caller calls it.")
    context = models.JSONField(default=dict, help_text="Of its latest event.")
    active_at = models.DateTimeField(help_text="When an event last arrived.")
    ended_at = models.DateTimeField(null=True)
    ending = models.CharField(max_length=16, choices=State, default="")
    length = models.PositiveIntegerField(default=0, help_text="The sequence number of its last event.")
    captured = models.PositiveIntegerField(default=0, help_text="How far capture has read.")
    reminder_at = models.PositiveIntegerField(
        default=0, db_default=0, help_text="The last message after which its agent was to be asked to remember."
    )
    reminders = models.PositiveSmallIntegerField(default=0, db_default=0, help_text="How often that has been so.")
    is_quoted = models.BooleanField(default=False, help_text="A memory keeps words of it, which erasing it erases.")

    objects: ClassVar = SessionManager()

    opening: str | None
    memory_count: int

    class Meta:
        verbose_name = _("session")
        constraints = [models.UniqueConstraint(name="one_session_per_name", fields=["workspace", "caller", "name"])]
        indexes = [
            models.Index(name="sessions_by_owner", fields=["workspace", "owner", "-created_at"]),
            models.Index(name="open_sessions", fields=["workspace", "active_at"], condition=models.Q(ended_at=None)),
        ]


class EventQuerySet(TenantQuerySet["Event"]):
    def visible_to(self, actor: Actor) -> Self:
        return self.filter(session__in=Session.objects.visible_to(actor))

    def messages(self) -> Self:
        return self.filter(type=EventType.MESSAGE, role__in=[Speaker.USER, Speaker.ASSISTANT])


EventManager = TenantManager.from_queryset(EventQuerySet)


class Event(Record):
    session = models.ForeignKey(Session, models.CASCADE, related_name="events", db_index=False)
    sequence = models.PositiveIntegerField()
    key = models.CharField(max_length=64, help_text="A digest of the caller's id for it.")
    type = models.CharField(max_length=16, choices=EventType)
    role = models.CharField(max_length=16, choices=Speaker, default="")
    name = models.TextField(default="", help_text="Of the tool or the state.")
    text = models.TextField(default="")
    is_error = models.BooleanField(default=False)
    context = models.JSONField(default=dict)
    occurred_at = models.DateTimeField()
    is_one_off = models.BooleanField(
        default=False, help_text="The person said “just this once”. It outlives an erasure of the words."
    )
    is_redacted = models.BooleanField(default=False, help_text="An erasure has taken words out of it.")

    objects: ClassVar = EventManager()

    unrecognised: Collection[str] = ()  # Names that were sent with it. They are not stored here.

    class Meta:
        verbose_name = _("event")
        constraints = [
            models.UniqueConstraint(name="one_event_per_place", fields=["workspace", "session", "sequence"]),
            models.UniqueConstraint(name="one_event_per_key", fields=["workspace", "session", "key"]),
        ]
        indexes = [models.Index(name="events_by_age", fields=["workspace", "created_at"])]
        triggers = [
            pgtrigger.Protect(
                name="append_only", operation=pgtrigger.Update, condition=pgtrigger.Q(new__is_redacted=False)
            ),
            pgtrigger.ReadOnly(
                name="fixed_in_place", fields=["session", "sequence", "key", "type", "role", "occurred_at"]
            ),
        ]


class Derivation(TenantModel):
    """A memory was captured from this event, or took its qualifier from it."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="derivations", db_index=False)
    event = models.ForeignKey(Event, models.CASCADE, related_name="derivations")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_derivation_each", fields=["workspace", "memory", "event"])]


class SpentEvent(TenantModel):
    """All that remains of an erased event: enough to turn it away if it is sent again, in any session."""

    pk = models.CompositePrimaryKey("workspace", "owner", "digest")
    owner = models.ForeignKey(Member, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)


class Pause(Record):
    """A stretch in which a member's capture was off. It is kept so that what was said in it is refused later too."""

    owner = models.ForeignKey(Member, models.CASCADE, related_name="+")
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_pause_at_a_time", fields=["workspace", "owner"], condition=models.Q(ended_at=None)
            ),
        ]
