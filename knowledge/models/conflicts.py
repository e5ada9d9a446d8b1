from typing import ClassVar, Self

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.models import Member, Record, TenantManager, TenantQuerySet
from knowledge.models.entries import Entry
from search.similarity.same_or_opposite import Likeness


class ConflictStatus(models.TextChoices):
    SUGGESTED = "suggested", _("suggested")
    OPEN = "open", _("open")
    SETTLED = "settled", _("settled")


class Settlement(models.TextChoices):
    NARROW = "narrow", _("Their conditions no longer overlap")
    KEEP_BOTH = "keep_both", _("Both were kept")
    RETIRE = "retire", _("One was taken out of service")


class ConflictQuerySet(TenantQuerySet["Conflict"]):
    def visible_to(self, actor: Actor) -> Self:
        """Someone who can read only one side does not learn that there is another."""
        readable = Entry.objects.visible_to(actor)
        return self.filter(first__in=readable, second__in=readable)

    def involving(self, *entries: object) -> Self:
        return self.filter(Q(first__in=entries) | Q(second__in=entries))

    def unsettled(self) -> Self:
        return self.exclude(status=ConflictStatus.SETTLED)


ConflictManager = TenantManager.from_queryset(ConflictQuerySet)


class Conflict(Record):
    """Two entries that disagree. While it is open, wherever both apply they are served together."""

    first = models.ForeignKey(Entry, models.PROTECT, related_name="+")
    second = models.ForeignKey(Entry, models.PROTECT, related_name="+")
    kind = models.CharField(
        max_length=16, choices=Likeness, default=Likeness.CONFLICT, help_text="A sweep also suggests duplicates."
    )
    status = models.CharField(max_length=16, choices=ConflictStatus)
    marked_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    note = models.TextField(default="")
    settlement = models.CharField(max_length=16, choices=Settlement, default="")
    settled_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    comment = models.TextField(default="")

    objects: ClassVar = ConflictManager()

    class Meta:
        verbose_name = _("conflict")
        constraints = [
            models.UniqueConstraint(name="one_conflict_per_pair", fields=["workspace", "first", "second"]),
            models.CheckConstraint(name="sides_in_order", condition=Q(first__lt=F("second"))),
        ]

    @property
    def sides(self) -> list[Entry]:
        return [self.first, self.second]
