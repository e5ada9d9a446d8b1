from typing import TYPE_CHECKING, ClassVar, Self

import pgtrigger
from django.db import models
from django.utils.translation import gettext_lazy as _

from governance.models.base import Record, TenantManager, TenantModel, TenantQuerySet

if TYPE_CHECKING:
    from governance.actors import Actor


class Via(models.TextChoices):
    """The way by which an action came in."""

    CONSOLE = "console", _("browser")
    API = "api", _("API key")
    MCP = "mcp", "MCP"
    MEM0 = "mem0", "mem0"
    DIFY = "dify", "Dify"
    JOB = "job", _("background job")
    OPERATOR = "operator", _("server command")


class AuditHead(TenantModel):
    """The end of a workspace's chain and its revision counters. A write locks this row last, just before it commits."""

    sequence = models.BigIntegerField(default=0)
    hash = models.CharField(max_length=64, default="")
    memory_revision = models.BigIntegerField(default=0)
    knowledge_revision = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_chain_per_workspace", fields=["workspace"])]


class AuditRecordQuerySet(TenantQuerySet["AuditRecord"]):
    def visible_to(self, actor: "Actor") -> Self:
        return self.all() if actor.is_admin else self.none()


AuditRecordManager = TenantManager.from_queryset(AuditRecordQuerySet)


class AuditRecord(Record):
    """One change. It names things by id, with no foreign keys, so it outlives them and holds none of their text."""

    sequence = models.BigIntegerField()
    member_id = models.UUIDField(null=True)
    agent_id = models.UUIDField(null=True)
    system = models.CharField(max_length=32, help_text="The system actor's name, when no member acted.")
    via = models.CharField(max_length=16, choices=Via)
    verb = models.CharField(max_length=64)
    target_type = models.CharField(max_length=32)
    target_id = models.UUIDField()
    details = models.JSONField()
    hash = models.CharField(max_length=64)

    objects: ClassVar = AuditRecordManager()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_record_per_link", fields=["workspace", "sequence"])]
        indexes = [models.Index(name="audit_by_target", fields=["workspace", "target_id"])]
        triggers = [
            pgtrigger.Trigger(
                name="append_only",
                level=pgtrigger.Statement,
                when=pgtrigger.Before,
                operation=pgtrigger.Update | pgtrigger.Delete | pgtrigger.Truncate,
                func="RAISE EXCEPTION 'The audit log is append-only.';",
            ),
        ]
