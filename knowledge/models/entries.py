"""Entries, their immutable versions, and retractions."""

from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, Self
from uuid import UUID

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.condition_overlap import Terms
from governance.models import Member, MemberGrant, Record, Right, TeamGrant, TenantManager, TenantQuerySet
from governance.sweeps.secrets import remasked
from knowledge.models import rights
from knowledge.models.collections import Collection
from knowledge.trials import Trial
from search.index import Document


class Kind(models.TextChoices):
    STANDARD = "standard", _("standard")
    CASE = "case", _("case")
    PROFILE = "profile", _("profile")
    PROCEDURE = "procedure", _("procedure")


class Status(models.TextChoices):
    ACTIVE = "active", _("active")
    TRIAL = "trial", _("on trial")
    EXPIRED = "expired", _("expired")
    DISABLED = "disabled", _("disabled")
    RETRACTED = "retracted", _("retracted")


IN_SERVICE = (Status.ACTIVE, Status.TRIAL)


class EntryQuerySet(TenantQuerySet["Entry"]):
    def where(self, member: Member, may: Right) -> Self:
        return rights.filter_entries(self, member, may, Collection.objects.all())

    def visible_to(self, actor: Actor) -> Self:
        return self.where(actor.member, may=Right.VIEW)

    def live(self) -> Self:
        """The clock decides, not the sweep, so expiry holds with every worker stopped."""
        return self.filter(status__in=IN_SERVICE, current__expires_at__gt=timezone.now())

    def overdue(self) -> Self:
        """Expired, and not yet marked so."""
        return self.filter(status__in=IN_SERVICE, current__expires_at__lte=timezone.now())

    def titles(self) -> dict[UUID, str]:
        return dict(self.values_list("pk", "current__title"))

    shared_titles = titles

    def matching(
        self,
        *,
        status: str = "",
        collection: str = "",
        kind: str = "",
        tag: str = "",
        owner: UUID | None = None,
        expires_after: datetime | None = None,
        expires_before: datetime | None = None,
    ) -> Self:
        lookups = {
            "collection__slug": collection,
            "current__kind": kind,
            "current__tags__contains": tag and [tag],
            "owner": owner,
            "current__expires_at__gte": expires_after,
            "current__expires_at__lte": expires_before,
        }
        entries = self.filter(**{lookup: value for lookup, value in lookups.items() if value})
        if status == Status.EXPIRED:
            return entries.overdue() | entries.filter(status=status)
        entries = entries.live() if status in IN_SERVICE else entries
        return entries.filter(status=status) if status else entries


EntryManager = TenantManager.from_queryset(EntryQuerySet)


class Entry(Record):
    collection = models.ForeignKey(Collection, models.PROTECT, related_name="entries")
    owner = models.ForeignKey(Member, models.PROTECT, related_name="+")
    current = models.ForeignKey("Version", models.PROTECT, related_name="+")
    status = models.CharField(max_length=16, choices=Status, default=Status.ACTIVE)

    objects: ClassVar = EntryManager()

    class Meta:
        verbose_name = _("entry")
        default_permissions = Right.values

    @property
    def status_now(self) -> Status:
        overdue = self.status in IN_SERVICE and self.current.expires_at <= timezone.now()
        return Status.EXPIRED if overdue else Status(self.status)

    @property
    def is_live(self) -> bool:
        return self.status_now in IN_SERVICE

    def holders_of(self, right: Right, *, even_if_suspended: bool = False) -> Q:
        return rights.holders_of(right, self.collection, self, even_if_suspended=even_if_suspended)

    def allows(self, member: Member, right: Right) -> bool:
        return rights.allows(member, right, self.collection, self)


class Content(Record):
    """What people sign. A promotion's revision has it, and the version that it becomes."""

    FIELDS = ("kind", "title", "body", "tags", "applies_when", "not_when", "triggers", "ask_first")

    kind = models.CharField(max_length=16, choices=Kind)
    title = models.TextField()
    body = models.TextField()
    tags = ArrayField(models.TextField())
    applies_when = ArrayField(models.TextField())
    not_when = ArrayField(models.TextField())
    triggers = ArrayField(models.TextField(), default=list)
    ask_first = models.BooleanField(default=False)
    trial_data = models.JSONField(null=True)

    class Meta:
        abstract = True

    @property
    def content(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*self.FIELDS, "trial_data")}

    @property
    def masked_content(self) -> dict[str, Any]:
        """A version is never edited, so it may hold a secret that the patterns of its day did not know."""
        return self.content | {name: remasked(getattr(self, name)) for name in self.FIELDS}

    @property
    def trial(self) -> Trial | None:
        return Trial.from_data(self.trial_data) if self.trial_data else None

    @property
    def terms(self) -> Terms:
        """Where it is served: its own conditions, narrowed by its trial's."""
        on_trial = self.trial.applies_when if self.trial else ()
        return Terms(applies_when=[*self.applies_when, *on_trial], not_when=self.not_when)


class Version(Content):
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    expires_at = models.DateTimeField()
    signers = models.JSONField(help_text="A copy, as they were then: id, name, via and at.")
    evidence = models.JSONField(help_text="Ids and counts only, because a version cannot be edited to erase a quote.")

    class Meta:
        verbose_name = _("version")
        constraints = [models.UniqueConstraint(name="one_version_per_number", fields=["workspace", "entry", "number"])]
        indexes = [models.Index(name="versions_by_expiry", fields=["workspace", "expires_at"])]
        triggers = [
            pgtrigger.Protect(name="kept", operation=pgtrigger.Delete),
            pgtrigger.ReadOnly(name="signed", fields=["entry", "number", "expires_at", "signers", "evidence"]),
            # A purge is the one change that a version's text can have.
            pgtrigger.Protect(name="immutable", operation=pgtrigger.Update, condition=~pgtrigger.Q(new__body="")),
        ]

    def as_document(self) -> Document:
        return Document(
            self.pk, self.entry.collection_id, self.body, title=self.title, keywords=self.tags, kind=self.kind
        )

    def hide_secrets(self) -> None:
        """Mask this instance, for showing. Its row stays as it was signed."""
        vars(self).update(self.masked_content)

    @property
    def is_purged(self) -> bool:
        return not self.body

    @cached_property
    def retraction(self) -> "Retraction | None":
        return next(iter(self.retractions.all()), None)

    @property
    def is_auto_published(self) -> bool:
        return not self.signers


class Retraction(Record):
    """A version turned out to be wrong. Everyone who was served it is told."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="retractions", db_index=False)
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    reason = models.TextField()
    replacement = models.ForeignKey(Entry, models.PROTECT, null=True, related_name="+")
    text_digest = models.CharField(max_length=64, help_text="Knows the text again even after it has been purged.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_retraction_per_version", fields=["workspace", "version"])]

    def replacement_for(self, actor: Actor) -> Entry | None:
        return self.replacement if self.replacement and self.replacement.allows(actor.member, Right.VIEW) else None


class EntryMemberGrant(MemberGrant):
    content_object = models.ForeignKey(Entry, models.CASCADE)


class EntryTeamGrant(TeamGrant):
    content_object = models.ForeignKey(Entry, models.CASCADE)
