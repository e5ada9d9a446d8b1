"""Records of work that was asked for: background jobs, and creates that a client may retry."""

from typing import TYPE_CHECKING, ClassVar, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.models.base import Record, TenantManager, TenantQuerySet
from governance.models.keys import Agent
from governance.models.members import Member

if TYPE_CHECKING:
    from governance.actors import Actor


class JobStatus(models.TextChoices):
    QUEUED = "queued", _("queued")
    RUNNING = "running", _("running")
    DONE = "done", _("done")
    FAILED = "failed", _("failed")


class JobQuerySet(TenantQuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(finished_at=None)

    def ready(self) -> Self:
        return self.unfinished().exclude(not_before__gt=timezone.now())

    def visible_to(self, actor: "Actor") -> Self:
        if actor.agent:
            return self.filter(agent=actor.agent)
        own = models.Q(member=actor.member)
        return self.filter(own | models.Q(is_private=False) if actor.is_admin else own)


JobManager = TenantManager.from_queryset(JobQuerySet)


class Job(Record):
    kind = models.CharField(max_length=32)
    arguments = models.JSONField(default=dict, help_text="Ids and options, never text.")
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")
    is_private = models.BooleanField(help_text="One member's own work, which admins do not see.")
    status = models.CharField(max_length=16, choices=JobStatus, default=JobStatus.QUEUED)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    result = models.JSONField(null=True)
    error = models.TextField(default="")
    tries = models.PositiveSmallIntegerField(default=0)
    not_before = models.DateTimeField(null=True, help_text="When its next try is due.")
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects: ClassVar = JobManager()

    class Meta:
        verbose_name = _("job")
        indexes = [models.Index(name="jobs_by_end", fields=["workspace", "finished_at"])]


class Reply(Record):
    """What a create with an Idempotency-Key made. It keeps ids, not the answer, so erasure has nothing to chase."""

    caller = models.UUIDField(help_text="The agent, or else the member.")
    key_digest = models.CharField(max_length=64)
    request_digest = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    made = ArrayField(models.UUIDField())

    class Meta:
        constraints = [models.UniqueConstraint(name="one_reply_per_key", fields=["workspace", "caller", "key_digest"])]
