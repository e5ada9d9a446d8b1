"""Who was served what: receipts, their items, and the exposure that outlives them."""

from typing import ClassVar, Self
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.models import Agent, Member, Record, Right, Scope, TenantManager, TenantModel, TenantQuerySet, Via
from knowledge.models import Entry, Version


class Channel(models.TextChoices):
    PACK = "pack", _("pack")
    READ = "read", _("read")
    REVIEW = "review", _("review")
    EXPORT = "export", _("export")


class ReceiptQuerySet(TenantQuerySet["Receipt"]):
    def visible_to(self, actor: Actor) -> Self:
        return self.filter(agent=actor.agent) if actor.agent else self.filter(member=actor.member)

    def open_to(self, actor: Actor) -> Self:
        """Also those that served an entry which the actor reviews. `receipt_detail` hides their private parts."""
        if Scope.REVIEW not in actor.scopes:
            return self.visible_to(actor)
        reviewed = Delivery.objects.filter(version__entry__in=Entry.objects.where(actor.member, may=Right.REVIEW))
        return self.visible_to(actor) | self.filter(pk__in=reviewed.values("receipt"))


ReceiptManager = TenantManager.from_queryset(ReceiptQuerySet)


class Receipt(Record):
    """Who was served, how and when. The query is its owner's private text."""

    member = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", db_index=False)
    channel = models.CharField(max_length=16, choices=Channel)
    via = models.CharField(max_length=16, choices=Via)
    session = models.TextField(default="")
    query = models.TextField(default="")
    context = models.JSONField(default=dict)
    corrected = ArrayField(models.UUIDField(), default=list, help_text="The retracted versions that it told of.")
    has_found = models.BooleanField(null=True, help_text="Even if its session had it all. Null unless it searched.")
    acknowledged_at = models.DateTimeField(null=True)

    objects: ClassVar = ReceiptManager()

    class Meta:
        verbose_name = _("receipt")
        indexes = [
            models.Index(name="receipts_by_member", fields=["workspace", "member", "-created_at"]),
            models.Index(name="receipts_by_age", fields=["workspace", "created_at"]),
        ]


class Delivery(TenantModel):
    """One item on a receipt. It points at the text and holds no copy."""

    # Ten are written on every prompt, so they have no index that they can do without.
    pk = models.CompositePrimaryKey("workspace", "receipt", "position")
    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="deliveries", db_index=False)
    position = models.PositiveSmallIntegerField()
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="deliveries", db_index=False)
    # Not a foreign key: a recall must not fail because its memory was erased a moment later.
    memory_id = models.UUIDField(null=True)
    article_id = models.UUIDField(null=True, help_text="Of the built-in help.")
    passages = ArrayField(models.IntegerField(), null=True, help_text="Their positions; null for the whole text.")

    class Meta:
        ordering = ["position"]
        indexes = [
            models.Index(
                name=f"deliveries_by_{name}", fields=[field], condition=models.Q(**{f"{field}__isnull": False})
            )
            for name, field in [("version", "version"), ("memory", "memory_id")]
        ]
        constraints = [
            models.CheckConstraint(
                name="one_thing_delivered",
                condition=models.Q(version=None, memory_id=None, article_id__isnull=False)
                | models.Q(version=None, memory_id__isnull=False, article_id=None)
                | models.Q(version__isnull=False, memory_id=None, article_id=None),
            ),
        ]

    @property
    def item_id(self) -> UUID | None:
        """Its id in a pack."""
        return self.version.entry_id if self.version else self.memory_id or self.article_id


class Exposure(TenantModel):
    """That a reader had a version, in one session. It is all that a retraction needs, and it outlives the receipts."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="exposures")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", db_index=False)
    reader = models.UUIDField(help_text="The agent, or else the member.")
    session = models.TextField()
    first_at = models.DateTimeField()
    last_at = models.DateTimeField()
    times = models.PositiveIntegerField()
    receipt_id = models.UUIDField(help_text="The latest, for as long as it is kept.")

    is_asked = models.BooleanField(db_default=False, default=False, help_text="To report how it turned out.")

    # Of the correction, once the version is retracted. The first two are the same on all of a reader's rows.
    carried = models.PositiveSmallIntegerField(db_default=0, help_text="How many packs have carried it.")
    told_at = models.DateTimeField(null=True)
    session_told_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_exposure_each", fields=["workspace", "reader", "version", "session"]),
        ]
