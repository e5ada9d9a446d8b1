"""What sweeps and snapshots go by, and what they leave behind."""

from typing import TYPE_CHECKING, ClassVar, Self

from django.db import models
from django.utils.translation import gettext_lazy as _

from governance.models.base import Record, TenantManager, TenantModel, TenantQuerySet
from governance.models.jobs import Job
from governance.models.members import Member

if TYPE_CHECKING:
    from governance.actors import Actor


class UpkeepPolicy(Record):
    stale_days = models.PositiveSmallIntegerField(
        _("Days until a memory is stale"),
        default=90,
        help_text=_("An episodic memory is archived only if nobody has written or recalled it for this long."),
    )
    score_floor = models.FloatField(
        _("Score floor"), default=0.2, help_text=_("And only if it has faded below this, on a scale from 0 to 1.")
    )
    episodic_cap = models.PositiveIntegerField(
        _("Most episodic memories"), default=20_000, help_text=_("For each agent. The faintest above it are archived.")
    )
    semantic_cap = models.PositiveIntegerField(_("Most semantic memories"), default=100_000)
    skill_cap = models.PositiveIntegerField(_("Most skill memories"), default=10_000)
    archive_days = models.PositiveSmallIntegerField(
        _("Days in the archive"), default=365, help_text=_("After this, an archived or merged memory is deleted.")
    )
    unused_days = models.PositiveSmallIntegerField(
        _("Days until an entry is unused"), default=90, help_text=_("Its owner is then asked whether it is needed.")
    )
    snapshots_kept = models.PositiveSmallIntegerField(_("Latest snapshots kept"), default=7)
    snapshot_weeks = models.PositiveSmallIntegerField(
        _("Weekly snapshots kept"), default=4, help_text=_("Besides those, the last of each of this many weeks.")
    )
    masked_with = models.CharField(max_length=64, help_text="The patterns that all stored text has been through.")

    class Meta:
        verbose_name = _("upkeep policy")
        constraints = [models.UniqueConstraint(name="one_upkeep_policy", fields=["workspace"])]


class ChangeState(models.TextChoices):
    PLANNED = "planned", _("planned")
    DONE = "done", _("done")
    SKIPPED = "skipped", _("skipped")
    UNDONE = "undone", _("undone")


class SweepChangeQuerySet(TenantQuerySet["SweepChange"]):
    def visible_to(self, actor: "Actor") -> Self:
        """Of private memories, an admin gets only the counts in the sweep's result."""
        own = models.Q(owner=actor.member)
        return self.filter(own | models.Q(owner=None) if actor.is_admin else own) if actor.is_person else self.none()


SweepChangeManager = TenantManager.from_queryset(SweepChangeQuerySet)


class SweepChange(Record):
    """One row that a sweep would change, or did. It is the preview, the checkpoint and the way back."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="+", db_index=False)
    position = models.PositiveIntegerField()
    rule = models.CharField(max_length=32)
    target_type = models.CharField(max_length=64)
    target_id = models.UUIDField()
    owner = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+", help_text="Of a private target.")
    state = models.CharField(max_length=16, choices=ChangeState, default=ChangeState.PLANNED)

    objects: ClassVar = SweepChangeManager()

    class Meta:
        verbose_name = _("change")
        constraints = [
            models.UniqueConstraint(name="one_change_per_place", fields=["workspace", "job", "rule", "position"]),
            models.UniqueConstraint(name="one_change_per_target", fields=["workspace", "job", "target_id", "rule"]),
        ]


class Occasion(models.TextChoices):
    ASKED = "asked", _("on demand")
    SCHEDULE = "schedule", _("on schedule")
    IMPORT = "import", _("after an import")
    RESTORE = "restore", _("before a restore")
    FOUND = "found", _("found in the store")


class SnapshotStatus(models.TextChoices):
    UNVERIFIED = "unverified", _("not verified")
    VERIFIED = "verified", _("verified")
    DAMAGED = "damaged", _("damaged")


class SnapshotQuerySet(TenantQuerySet["Snapshot"]):
    def visible_to(self, actor: "Actor") -> Self:
        return self.stored() if actor.is_admin else self.none()

    def stored(self) -> Self:
        return self.filter(size__isnull=False)

    def verified(self) -> Self:
        return self.filter(status=SnapshotStatus.VERIFIED)


SnapshotManager = TenantManager.from_queryset(SnapshotQuerySet)


class Snapshot(Record):
    name = models.TextField(help_text="Of its file in the store. It holds the file's checksum.")
    occasion = models.CharField(max_length=16, choices=Occasion)
    size = models.BigIntegerField(null=True, help_text="In bytes. Null until it is wholly in the store.")
    manifest = models.JSONField(null=True)
    status = models.CharField(max_length=16, choices=SnapshotStatus, default=SnapshotStatus.UNVERIFIED)
    problem = models.TextField(default="")
    checked_at = models.DateTimeField(null=True)

    objects: ClassVar = SnapshotManager()

    class Meta:
        verbose_name = _("snapshot")


class LedgerLine(Record):
    """An erasure, a retraction or a loss of access that no restore may undo. Ids and digests only."""

    kind = models.CharField(max_length=32)
    data = models.JSONField()
    is_stored = models.BooleanField(default=False, help_text="A copy lies beside the snapshots.")

    is_superseded = False  # Among the lines that a restore is to apply, a later one says the same thing anew.

    class Meta:
        indexes = [models.Index(name="unstored_lines", fields=["workspace"], condition=models.Q(is_stored=False))]


class LedgerFile(TenantModel):
    """A file in the store whose lines this database all has, so that a start need not read it."""

    pk = models.CompositePrimaryKey("workspace", "name")
    name = models.TextField()
