"""How a workspace wants review to work."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from governance.models import Record, TenantModel
from knowledge.models import Collection, Version
from memory.models import Memory
from reviews.checks.findings import BLOCKING_BY_DEFAULT, DoubtKind


def default_blocking_kinds() -> list[str]:
    return [kind.value for kind in BLOCKING_BY_DEFAULT]


class ReviewPolicy(Record):
    blocking_kinds = ArrayField(models.CharField(max_length=32, choices=DoubtKind), default=default_blocking_kinds)
    browser_only = models.BooleanField(default=False, help_text="An agent with a shell can read its owner's key.")
    review_days = models.PositiveSmallIntegerField(default=7, help_text="From submission to the due date.")
    notice_days = models.PositiveSmallIntegerField(default=14, help_text="From a re-review opening to the term's end.")
    failure_limit = models.PositiveSmallIntegerField(default=3, help_text="So many failures open a re-review.")

    class Meta:
        verbose_name = _("review policy")
        constraints = [models.UniqueConstraint(name="one_review_policy", fields=["workspace"])]


class Mode(models.TextChoices):
    OFF = "off", _("Off")
    SHADOW = "shadow", _("Shadow: note what would pass, and publish nothing")
    ON = "on", _("On")


class AutoPublishing(Record):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    is_low_risk = models.BooleanField(default=False)
    mode = models.CharField(max_length=16, choices=Mode, default=Mode.OFF)
    threshold = models.FloatField(default=0.7)
    sample_percent = models.PositiveSmallIntegerField(default=20, help_text="Sent to people afterwards.")

    class Meta:
        verbose_name = _("auto-publishing")
        constraints = [
            models.UniqueConstraint(name="one_auto_publishing", fields=["workspace", "collection"]),
            models.CheckConstraint(
                name="auto_publishing_is_low_risk", condition=models.Q(is_low_risk=True) | ~models.Q(mode=Mode.ON)
            ),
        ]


def auto_publishing_of(collection: Collection) -> AutoPublishing:
    return AutoPublishing.objects.filter(collection=collection).first() or AutoPublishing(collection=collection)


class Dismissal(Record):
    """Its owner does not want this memory suggested, until it has more independent sightings than it had then."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    independent = models.PositiveIntegerField()


class ConflictScan(TenantModel):
    """A sweep has compared this version with the knowledge round it."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
