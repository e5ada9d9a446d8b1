from typing import ClassVar, Self

from django.db import models
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.models import Member, Record, TenantManager, TenantQuerySet
from memory.models.memories import Memory


class Cause(models.TextChoices):
    STALE = "stale", _("not written or recalled for a long time")
    OVER_CAP = "over_cap", _("among the faintest of a layer that is over its cap")
    LONG_ARCHIVED = "long_archived", _("in the archive for a long time")


class SweepWarningQuerySet(TenantQuerySet["SweepWarning"]):
    def visible_to(self, actor: Actor) -> Self:
        return self.filter(owner=actor.member) if actor.is_person else self.none()


SweepWarningManager = TenantManager.from_queryset(SweepWarningQuerySet)


class SweepWarning(Record):
    """Its owner has been told that a sweep will archive this memory, or delete it."""

    owner = models.ForeignKey(Member, models.CASCADE, related_name="+")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+", db_index=False)
    cause = models.CharField(max_length=16, choices=Cause)
    not_before = models.DateTimeField()

    objects: ClassVar = SweepWarningManager()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_warning_each", fields=["workspace", "memory"])]

    @property
    def is_of_deletion(self) -> bool:
        return self.cause == Cause.LONG_ARCHIVED
