"""What people, and the checks, say about a promotion."""

from typing import ClassVar

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from governance.models import Member, Record, TenantManager, TenantModel, TenantQuerySet, Via
from knowledge.models import Entry
from reviews.checks.findings import DoubtKind, Reason
from reviews.models.promotions import Promotion, Revision, Source


class SignOff(Record):
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="signoffs", db_index=False)
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    via = models.CharField(max_length=16, choices=Via)
    comment = models.TextField()
    answers = ArrayField(
        models.UUIDField(), default=list, help_text="The answered doubts that the signer had before them."
    )

    counts: bool  # Set by `PromotionDetail`.

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(name="one_signoff_per_person", fields=["workspace", "revision", "member"]),
        ]


DoubtManager = TenantManager.from_queryset(TenantQuerySet)


class Doubt(Record):
    promotion = models.ForeignKey(Promotion, models.CASCADE, related_name="doubts")
    key = models.CharField(max_length=64, help_text="Knows the same doubt again in a later revision.")
    kind = models.CharField(max_length=32, choices=DoubtKind)
    reason = models.CharField(max_length=32, choices=Reason, help_text="Worded when shown, in the reader's language.")
    blocking = models.BooleanField()
    words = models.TextField(help_text="What raised it, exactly as the draft or the source has it.")
    note = models.TextField(help_text="The critic's or reviewer's own words, or the other side of a comparison.")
    statement = models.CharField(max_length=32, help_text="The key of the statement that it points at.")
    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="+")
    entry = models.ForeignKey(Entry, models.PROTECT, null=True, related_name="+")
    rival = models.ForeignKey(Promotion, models.CASCADE, null=True, related_name="+", help_text="The other draft.")
    needs_model = models.BooleanField(default=False, help_text="The word lists would not have found it.")
    raised_in = models.PositiveIntegerField(default=0, help_text="The revision.")
    raised_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    is_submitted = models.BooleanField(default=False, help_text="Reviewers never see what was mended in private.")

    resolved_in = models.PositiveIntegerField(null=True, help_text="The revision.")
    resolved_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", help_text="Null for an edit.")
    resolution = models.TextField(default="")
    is_own_answer = models.BooleanField(default=False, help_text="It blocks, and a contributor answered it.")

    # Set by `PromotionDetail`.
    statement_number: int | None
    awaits_second: bool

    objects: ClassVar = DoubtManager()

    class Meta:
        verbose_name = _("doubt")
        ordering = ["created_at"]
        constraints = [models.UniqueConstraint(name="one_doubt_per_key", fields=["workspace", "promotion", "key"])]

    @property
    def is_resolved(self) -> bool:
        return self.resolved_in is not None

    @property
    def needs_a_reviewer(self) -> bool:
        """A proposer can answer the checks, but cannot wave away what a reviewer asked or retracted."""
        return self.raised_by_id is not None or Reason(self.reason).always_blocks

    @property
    def was_edited_away(self) -> bool:
        return self.is_resolved and self.resolved_by_id is None

    @property
    def message(self) -> str:
        return Reason(self.reason).label % {"words": self.words, "note": self.note}


class CommentKind(models.TextChoices):
    COMMENT = "comment", _("commented")
    SUBMITTED = "submitted", _("submitted it")
    SIGNED = "signed", _("signed it, and that sign-off no longer stands")
    STRUCK = "struck", _("struck a statement")
    CHANGES_REQUESTED = "changes_requested", _("asked for changes")
    REJECTED = "rejected", _("rejected it")
    WITHDRAWN = "withdrawn", _("withdrew it")
    SUPERSEDED = "superseded", _("closed it, because a newer version was published")
    OUT_OF_SERVICE = "out_of_service", _("closed it, because its entry was taken out of service")
    SOURCE_ERASED = "source_erased", _("removed what came from an erased memory")
    RESTORED = "restored", _("opened it, because a restored snapshot had the entry like this")
    SIGNED_ELSEWHERE = (
        "signed_elsewhere",
        _("imported it. The file names these sign-offs, which count for nothing here"),
    )


class Comment(Record):
    promotion = models.ForeignKey(Promotion, models.CASCADE, related_name="comments")
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", help_text="Null for the system.")
    kind = models.CharField(max_length=32, choices=CommentKind)
    revision = models.PositiveIntegerField()
    text = models.TextField(default="")
    quoted = models.TextField(default="", help_text="The statement that was struck.")

    class Meta:
        ordering = ["created_at"]


class Reproduction(Record):
    """A person's word, with evidence, that the lesson held in a place."""

    promotion = models.ForeignKey(Promotion, models.CASCADE, related_name="reproductions")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    place = models.TextField()
    context = models.JSONField()
    evidence = models.TextField()

    class Meta:
        ordering = ["created_at"]


class Waiver(Record):
    """Sets aside the rule's count of places, for one revision."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="waivers")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    reason = models.TextField()


class Visit(TenantModel):
    """The revision that a member last had before their eyes."""

    promotion = models.ForeignKey(Promotion, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    revision = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_visit_each", fields=["workspace", "promotion", "member"])]
