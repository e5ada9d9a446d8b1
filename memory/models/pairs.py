from typing import ClassVar, Self

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.models import Member, Record, TenantManager, TenantQuerySet
from memory.models.memories import Memory
from search.similarity.same_or_opposite import Likeness


class PairStatus(models.TextChoices):
    OPEN = "open", _("open")
    DISMISSED = "dismissed", _("dismissed")
    SETTLED = "settled", _("settled")


class PairQuerySet(TenantQuerySet["Pair"]):
    def visible_to(self, actor: Actor) -> Self:
        """It holds the words of memories that may be out of recall, so no agent sees it."""
        return self.filter(owner=actor.member) if actor.is_person else self.none()

    def involving(self, memory: Memory) -> Self:
        return self.filter(Q(first=memory) | Q(second=memory))

    def waiting(self) -> Self:
        return self.filter(status=PairStatus.OPEN, first__archived_at=None, second__archived_at=None)


PairManager = TenantManager.from_queryset(PairQuerySet)


class Pair(Record):
    """Two memories of one audience that seem to say the same, or the opposite. Only their owner decides."""

    owner = models.ForeignKey(Member, models.CASCADE, related_name="+")
    first = models.ForeignKey(Memory, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=16, choices=Likeness)
    status = models.CharField(max_length=16, choices=PairStatus, default=PairStatus.OPEN)

    objects: ClassVar = PairManager()

    class Meta:
        verbose_name = _("pair")
        constraints = [
            models.UniqueConstraint(name="one_pair_each", fields=["workspace", "first", "second"]),
            models.CheckConstraint(name="pair_in_order", condition=Q(first__lt=F("second"))),
        ]

    @property
    def sides(self) -> list[Memory]:
        """The earlier first."""
        return sorted([self.first, self.second], key=lambda memory: memory.created_at)
