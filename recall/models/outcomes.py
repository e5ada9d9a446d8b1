from typing import ClassVar, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from governance.actors import Actor
from governance.models import Agent, Member, Record, Right, Scope, TenantManager, TenantQuerySet
from knowledge.models import Entry, Version
from memory.models import Memory


class Result(models.TextChoices):
    HELPED = "helped", _("helped")
    FAILED = "failed", pgettext_lazy("outcome", "failed")
    OUTDATED = "outdated", _("outdated")
    CORRECTION = "correction", _("suggested a correction")


class OutcomeStatus(models.TextChoices):
    OPEN = "open", _("open")
    ACCEPTED = "accepted", _("accepted")
    DISMISSED = "dismissed", _("dismissed")


class OutcomeQuerySet(TenantQuerySet["Outcome"]):
    def visible_to(self, actor: Actor) -> Self:
        """A report is its reporter's, and its entry's reviewers'. One on a memory is as private as the memory."""
        visible = Q(agent=actor.agent) if actor.agent else Q(member=actor.member)
        if Scope.REVIEW in actor.scopes:
            visible |= Q(version__entry__in=Entry.objects.where(actor.member, may=Right.REVIEW))
        return self.filter(visible).select_related("member", "agent", "version", "confirmed_by", "decided_by")

    def current(self) -> Self:
        return self.exclude(status=OutcomeStatus.DISMISSED)


OutcomeManager = TenantManager.from_queryset(OutcomeQuerySet)


class Outcome(Record):
    """One reporter's latest word on one version or memory, in one place."""

    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", db_index=False)
    receipt_id = models.UUIDField(help_text="Not a foreign key, because a report outlives its receipt.")
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="outcomes")
    memory = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+")
    place = models.TextField()
    context = models.JSONField()
    result = models.CharField(max_length=16, choices=Result)
    comment = models.TextField()
    correction = models.TextField(help_text="What it should say instead.")
    evidence = ArrayField(models.TextField())
    confirmed_by = models.ForeignKey(
        Member, models.PROTECT, null=True, related_name="+", help_text="The person who stands behind it."
    )
    status = models.CharField(max_length=16, choices=OutcomeStatus, default=OutcomeStatus.OPEN)
    decided_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    decision = models.TextField(default="")
    promotion_id = models.UUIDField(null=True, help_text="What accepting it opened.")

    objects: ClassVar = OutcomeManager()

    class Meta:
        verbose_name = _("outcome")
        constraints = [
            models.UniqueConstraint(
                name="one_report_per_place",
                fields=["workspace", "version", "memory", "member", "agent", "place"],
                nulls_distinct=False,
            ),
            models.CheckConstraint(name="on_a_version_or_a_memory", condition=Q(version=None) ^ Q(memory=None)),
        ]
