"""A question, and everything that was done to answer it. All of it is private to whoever asked, and their owner."""

import json
from typing import ClassVar, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.models import Agent, Member, Record, TenantManager, TenantModel, TenantQuerySet, Via
from recall.pack.items import ItemType, Role


class Status(models.TextChoices):
    WORKING = "working", _("working")
    WAITING = "waiting", _("needs your confirmation")
    ANSWERED = "answered", _("answered")
    INCOMPLETE = "incomplete", _("incomplete")


class Shortfall(models.TextChoices):
    """Why a run is incomplete."""

    NO_EVIDENCE = "no_evidence", _("There is not enough evidence to answer this.")
    OUT_OF_STEPS = "out_of_steps", _("Ask used up its steps before it had an answer.")
    OUT_OF_TOKENS = "out_of_tokens", _("This workspace has used up its tokens for today.")
    MODEL_FAILED = "model_failed", _("The language model gave no usable reply.")
    UNSOUND = "unsound", _("The model's answer failed its checks, and was set aside.")
    DOUBTED = "doubted", _("The critic has doubts about this answer.")
    CALL_FAILED = "call_failed", _("A call did not go as planned.")
    RIGHTS_LOST = "rights_lost", _("Whoever asked this no longer has the right to.")
    STOPPED = "stopped", _("It was stopped.")
    INTERRUPTED = "interrupted", _("It was interrupted on the server. Ask again.")
    ERASED = "erased", _("This exchange drew on something that has been erased, and was erased with it.")


class RunQuerySet(TenantQuerySet["Run"]):
    def visible_to(self, actor: Actor) -> Self:
        own = self.filter(member=actor.member)
        return own.filter(agent=actor.agent, by_agent=True) if actor.agent else own

    def unfinished(self) -> Self:
        return self.filter(finished_at=None)

    def in_conversation_of(self, run: "Run") -> Self:
        return self.filter(agent=run.agent_id, by_agent=run.by_agent, session=run.session)

    def latest_of_each_conversation(self) -> Self:
        """Those that need confirmation first. Adds that, and `opening`: the conversation's first question."""
        same = Run.objects.filter(**{name: models.OuterRef(name) for name in ("agent", "by_agent", "session")})
        latest = self.filter(~models.Exists(same.filter(created_at__gt=models.OuterRef("created_at")))).annotate(
            opening=models.Subquery(same.exclude(question="").order_by("created_at").values("question")[:1]),
            needs_confirmation=models.Exists(same.filter(status=Status.WAITING)),
        )
        return latest.order_by("-needs_confirmation", "-created_at")


RunManager = TenantManager.from_queryset(RunQuerySet)


class Run(Record):
    member = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False, help_text="It acts as this one.")
    by_agent = models.BooleanField(help_text="That agent asked, and not the member in person.")
    key_id = models.UUIDField(null=True, help_text="The key that asked. The run ends with it.")
    scopes = ArrayField(models.CharField(max_length=16))
    via = models.CharField(max_length=16, choices=Via)
    language = models.CharField(max_length=16)
    session = models.TextField(help_text="Runs with the same agent and session are one conversation.")
    question = models.TextField()
    context = models.JSONField(default=dict)
    job_id = models.UUIDField(null=True, help_text="The one job that may move it on.")
    status = models.CharField(max_length=16, choices=Status, default=Status.WORKING)

    receipt_id = models.UUIDField(null=True, help_text="Of its first pack.")
    corrected = ArrayField(models.UUIDField(), default=list, help_text="The retracted versions that its packs told of.")
    withheld = models.PositiveSmallIntegerField(default=0, help_text="Matches whose conditions did not hold.")

    answer = models.TextField(default="")
    cited = ArrayField(models.PositiveSmallIntegerField(), default=list, help_text="Numbers of its evidence.")
    caveats = ArrayField(models.TextField(), default=list, help_text="What code adds, whatever the model said.")
    shortfall = models.CharField(max_length=16, choices=Shortfall, default="")
    next_question = models.TextField(default="")
    finished_at = models.DateTimeField(null=True)

    objects: ClassVar = RunManager()

    class Meta:
        verbose_name = _("question")
        indexes = [
            models.Index(name="runs_by_member", fields=["workspace", "member", "-created_at"]),
            models.Index(name="runs_by_conversation", fields=["workspace", "agent", "session", "created_at"]),
            models.Index(name="runs_by_age", fields=["workspace", "created_at"]),
        ]


class Evidence(TenantModel):
    """An item that a run was served. It holds no copy: the text is read again at each step, if it still may be."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="evidence", db_index=False)
    number = models.PositiveSmallIntegerField(help_text="What an answer cites it by.")
    type = models.CharField(max_length=16, choices=ItemType)
    role = models.CharField(max_length=16, choices=Role)
    item = models.UUIDField(help_text="The entry, the memory or the help article.")
    document = models.UUIDField(help_text="The entry's version, or else the item itself.")
    passages = ArrayField(models.IntegerField(), null=True, help_text="Their positions; null for the whole text.")
    conflicts_with = ArrayField(models.UUIDField(), default=list)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(name="one_evidence_per_number", fields=["workspace", "run", "number"])]
        indexes = [models.Index(name="evidence_by_item", fields=["workspace", "item"])]


class StepKind(models.TextChoices):
    RECALL = "recall", _("Recalled evidence")
    CALL = "call", _("Chose a tool")
    DRAFT = "draft", _("Drafted an answer")
    CHECK = "check", _("Failed the checks in code")
    CRITIC = "critic", _("The critic read it")
    FAULT = "fault", _("The model failed")


class Step(Record):
    run = models.ForeignKey(Run, models.CASCADE, related_name="steps", db_index=False)
    number = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=16, choices=StepKind)
    text = models.TextField(default="", help_text="The draft, the objections to it, or the fault.")
    milliseconds = models.PositiveIntegerField(default=0)
    prompt_tokens = models.PositiveIntegerField(default=0)
    completion_tokens = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(name="one_step_per_number", fields=["workspace", "run", "number"])]

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


class CallStatus(models.TextChoices):
    WAITING = "waiting", _("needs your confirmation")
    READY = "ready", _("about to run")
    STARTED = "started", _("running")
    SUCCEEDED = "succeeded", _("succeeded")
    FAILED = "failed", _("failed")
    UNKNOWN = "unknown", _("outcome unknown")
    DECLINED = "declined", _("declined")
    REFUSED = "refused", _("not run")


class CallQuerySet(TenantQuerySet["Call"]):
    def visible_to(self, actor: Actor) -> Self:
        return self.filter(run__in=Run.objects.visible_to(actor))


CallManager = TenantManager.from_queryset(CallQuerySet)


class Call(Record):
    """What the model asked to have run. Its arguments never change, so confirming it confirms exactly those."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="calls", db_index=False)
    step = models.PositiveSmallIntegerField(help_text="The number of the step that chose it.")
    name = models.CharField(max_length=64)
    tool_id = models.UUIDField(null=True, help_text="Null for one that is built in. The tool may be gone.")
    tool_revision = models.PositiveIntegerField(null=True)
    host = models.TextField(default="")
    arguments = models.JSONField(default=dict)
    digest = models.CharField(max_length=64, default="", help_text="Of its name and arguments. Empty if refused.")
    status = models.CharField(max_length=16, choices=CallStatus)
    result = models.TextField(default="")
    confirmed_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects: ClassVar = CallManager()

    class Meta:
        verbose_name = _("call")
        ordering = ["step"]
        constraints = [
            models.UniqueConstraint(name="one_call_per_step", fields=["workspace", "run", "step"]),
            models.UniqueConstraint(
                name="same_call_once", fields=["workspace", "run", "digest"], condition=~models.Q(digest="")
            ),
        ]

    @property
    def label(self) -> str:
        """What the model knows it by. A bare number would be taken for a citation."""
        return f"call-{self.step}"

    @property
    def milliseconds(self) -> int | None:
        if self.started_at and self.finished_at:
            return round((self.finished_at - self.started_at).total_seconds() * 1000)
        return None

    @property
    def spelled_out(self) -> str:
        """Its arguments, with every character that could hide or reorder text written as an escape."""
        text = json.dumps(self.arguments, ensure_ascii=False, indent=2)
        return "".join(each if each.isprintable() or each == "\n" else json.dumps(each)[1:-1] for each in text)
