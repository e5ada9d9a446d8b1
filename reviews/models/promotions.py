"""A promotion, its revisions, and what it was drawn from."""

from typing import ClassVar, Self
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.errors import Conflict
from governance.models import Agent, Member, Record, Right, Scope, TenantManager, TenantModel, TenantQuerySet
from knowledge.models import Collection, Content, Entry, Version
from knowledge.rules import Rule
from memory.models import Kind as MemoryKind
from memory.models import Memory
from memory.remarks import ERASED


class Status(models.TextChoices):
    DRAFTING = "drafting", _("drafting")
    FAILED = "failed", _("failed")
    DRAFT = "draft", _("draft")
    IN_REVIEW = "in_review", _("in review")
    PUBLISHED = "published", _("published")
    REJECTED = "rejected", _("rejected")
    WITHDRAWN = "withdrawn", _("withdrawn")


OPEN = (Status.DRAFTING, Status.FAILED, Status.DRAFT, Status.IN_REVIEW)


class ReReview(models.TextChoices):
    """Why the system, and not a person, opened a promotion."""

    EXPIRING = "expiring", _("Its term ends soon. Is it still true?")
    EXPIRED = "expired", _("Its term has ended. Is it still true?")
    TRIAL_ENDED = "trial_ended", _("Its trial has ended. Widen it, extend it or withdraw it.")
    ENABLING = "enabling", _("It is out of service, and someone has asked for it back.")
    FAILURES = "failures", _("Several reports say that it failed or is outdated.")
    SOURCE_RETRACTED = "source_retracted", _("It was drawn from a memory of something that has been retracted.")
    SOURCE_ERASED = "source_erased", _("A memory that it was drawn from has been erased. Should it stay?")
    SECRET_FOUND = "secret_found", _("It seems to hold a secret. Replace it, then retract the version that has it.")
    SAMPLE = "sample", _("It was auto-published, and picked as a sample for people to check.")


# The re-reviews that come of the calendar alone, with nothing known against the entry.
ROUTINE = (ReReview.EXPIRING, ReReview.EXPIRED, ReReview.TRIAL_ENDED)


class ModelCheck(models.TextChoices):
    """Whether the entailment model has read the current revision."""

    PENDING = "pending", _("The entailment model has not checked this revision yet, so it may gain doubts.")
    DONE = "done", _("The entailment model and the word lists have checked this revision.")
    LISTS_ONLY = (
        "lists_only",
        _("Only the word lists have checked this revision: the entailment model is turned off, or cannot be had."),
    )


class PromotionQuerySet(TenantQuerySet["Promotion"]):
    def open(self) -> Self:
        return self.filter(status__in=OPEN)

    def visible_to(self, actor: Actor) -> Self:
        """A draft is its proposer's alone. Once submitted, those who can review it see it too."""
        own = Q(agent=actor.agent) if actor.agent else Q(proposer=actor.member)
        visible = own & (Q(entry=None) | Q(entry__in=Entry.objects.visible_to(actor)))
        if Scope.REVIEW in actor.scopes:
            reviewable = Q(current__collection__in=Collection.objects.where(actor.member, may=Right.REVIEW))
            # Not what was proposed in another collection before the entry moved: its excerpts were for other people.
            is_theirs = Q(current__collection=models.F("entry__collection")) | Q(
                status=Status.IN_REVIEW, current__base_version=models.F("entry__current__number")
            )
            reviewable |= Q(entry__in=Entry.objects.where(actor.member, may=Right.REVIEW)) & is_theirs
            visible |= reviewable & Q(submitted_at__isnull=False)
        return self.filter(visible).select_related("current__collection", "entry__current", "proposer", "assignee")

    def titles(self) -> dict[UUID, str]:
        return dict(self.values_list("pk", "current__title"))

    def shared_titles(self) -> dict[UUID, str]:
        return self.filter(submitted_at__isnull=False).titles()

    def with_counts(self) -> Self:
        blocking = Q(doubts__blocking=True, doubts__resolved_in=None)
        return self.annotate(
            signoff_count=models.Count("current__signoffs", distinct=True),
            blocking_count=models.Count("doubts", filter=blocking, distinct=True),
        )


PromotionManager = TenantManager.from_queryset(PromotionQuerySet)


class Promotion(Record):
    status = models.CharField(max_length=16, choices=Status)
    proposer = models.ForeignKey(Member, models.PROTECT, related_name="+")
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", help_text="Who opened it.")
    current = models.ForeignKey("Revision", models.PROTECT, related_name="+")
    entry = models.ForeignKey(Entry, models.PROTECT, null=True, related_name="promotions")
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+", help_text="What it became.")
    re_review = models.CharField(max_length=16, choices=ReReview, default="")
    uses = models.PositiveIntegerField(default=0, help_text="How often a re-review's entry had been served.")
    origin = models.TextField(default="", help_text="The file that it was imported from.")

    model_check = models.CharField(max_length=16, choices=ModelCheck, default=ModelCheck.LISTS_ONLY)

    submitted_at = models.DateTimeField(null=True)
    submitted_rules = models.JSONField(default=list, help_text="These bind it, whatever the rule becomes.")
    assignee = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    due_at = models.DateTimeField(null=True)
    decided_at = models.DateTimeField(null=True)

    # As auto-publishing saw it when it was submitted, before any reviewer had improved it.
    submitted_score = models.FloatField(null=True)
    was_auto_eligible = models.BooleanField(default=False)
    passed_in_shadow = models.BooleanField(default=False)

    objects: ClassVar = PromotionManager()

    signoff_count: int
    blocking_count: int
    has_answer_to_read: bool

    class Meta:
        verbose_name = _("promotion")
        constraints = [
            models.UniqueConstraint(
                name="one_open_re_review",
                fields=["workspace", "entry"],
                condition=Q(status=Status.IN_REVIEW) & ~Q(re_review=""),
            ),
        ]
        indexes = [models.Index(name="promotions_by_status", fields=["workspace", "status", "-created_at"])]

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def is_renewal(self) -> bool:
        return self.re_review in (ReReview.EXPIRING, ReReview.EXPIRED)

    @property
    def is_overdue(self) -> bool:
        return self.status == Status.IN_REVIEW and self.due_at is not None and self.due_at < timezone.now()

    @property
    def is_stale(self) -> bool:
        """Its entry has gained a version since this change was based on it."""
        return self.is_open and self.entry is not None and self.entry.current.number != self.current.base_version

    @property
    def base(self) -> Version | None:
        """The version that this changes."""
        number = self.current.base_version
        return self.entry.versions.get(number=number) if self.entry and number else None

    @property
    def moves_entry(self) -> bool:
        return self.entry is not None and self.entry.collection_id != self.current.collection_id

    @property
    def target(self) -> Collection | Entry:
        """What rights on it are read from: the entry that it changes in place, or else its collection."""
        return self.current.collection if self.entry is None or self.moves_entry else self.entry

    @property
    def collections(self) -> list[Collection]:
        """Where it would publish and, for a move, where its entry is now."""
        return list(dict.fromkeys([self.current.collection, *([self.entry.collection] if self.entry else [])]))

    def bind_to_rule_of(self, collection: Collection) -> None:
        self.submitted_rules.append({**collection.rule_data, "collection": str(collection.pk)})

    @property
    def binding_rules(self) -> list[tuple[Rule, Collection | Entry]]:
        """Today's rule and those that it was submitted under, each with the target whose reviewers must meet it."""
        rules = [(self.current.collection.rule, self.target)]
        leaving = self.entry if self.moves_entry else None
        for submitted in map(dict, self.submitted_rules):
            collection = submitted.pop("collection", None)
            target = leaving if leaving and collection == str(leaving.collection_id) else self.target
            rules.append((Rule.from_data(submitted), target))
        if leaving:
            rules.append((leaving.collection.rule, leaving))
        return list(dict.fromkeys(rules))

    def require_status(self, *allowed: Status) -> None:
        if self.status not in allowed:
            message = _("This cannot be done while the promotion is “%(status)s”.")
            code = "drafting" if self.status == Status.DRAFTING else "wrong_status"
            raise Conflict(message % {"status": self.get_status_display()}, code=code)

    def require_revision(self, number: int | None) -> "Revision":
        if number is not None and number != self.current.number:
            message = _("Revision %(given)d is not the current one. Read revision %(current)d, then try again.")
            raise Conflict(message % {"given": number, "current": self.current.number}, code="stale_revision")
        return self.current


class Revision(Content):
    """One exact text, with everything else that a sign-off binds to."""

    promotion = models.ForeignKey(Promotion, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    author = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    collection = models.ForeignKey(Collection, models.PROTECT, related_name="+")
    base_version = models.PositiveIntegerField(null=True)
    expires_at = models.DateTimeField(null=True)
    term_days = models.PositiveSmallIntegerField(help_text="Counted from publishing, when there is no fixed expiry.")
    citations = models.JSONField(default=dict, help_text="The ids of each statement's sources, by its key.")
    is_submitted = models.BooleanField(default=False, help_text="Reviewers never see the drafts that came before.")

    class Meta:
        verbose_name = _("revision")
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(name="one_revision_per_number", fields=["workspace", "promotion", "number"]),
        ]


class SourceQuerySet(TenantQuerySet["Source"]):
    def turned_down(self) -> Self:
        return self.filter(Q(is_struck=True) | Q(promotion__status=Status.REJECTED), is_private=False)


SourceManager = TenantManager.from_queryset(SourceQuerySet)


class Source(Record):
    """The part of a private memory that its owner chose to show. Reviewers read this, never the memory."""

    promotion = models.ForeignKey(Promotion, models.CASCADE, related_name="sources")
    memory = models.ForeignKey(Memory, models.PROTECT, related_name="+")
    number = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=16, choices=MemoryKind)
    excerpt = models.TextField()
    quote = models.TextField()
    said = models.JSONField(default=list, help_text="What the person said around it, as `Remark`s.")
    is_trimmed = models.BooleanField(default=False, help_text="Its owner has held back some of it.")
    context = models.JSONField()
    also_learned_in = models.JSONField(default=list, help_text="The env and project of its independent sightings.")
    applies_when = ArrayField(models.TextField(), help_text="With a one-off's env added.")
    not_when = ArrayField(models.TextField())
    temporary = models.BooleanField()
    sightings = models.PositiveIntegerField()
    independent = models.PositiveIntegerField()
    places = ArrayField(models.TextField(), help_text="Of its independent sightings.")
    is_struck = models.BooleanField(default=False)
    is_private = models.BooleanField(default=False, help_text="Struck before submission, so only erasure reads it.")

    objects: ClassVar = SourceManager()

    class Meta:
        ordering = ["number"]

    @property
    def words_said(self) -> list[str]:
        return [remark["text"] for remark in self.said]

    @property
    def quote_adds_something(self) -> bool:
        return any(line not in self.words_said for line in self.quote.splitlines())

    @property
    def has_erased_words(self) -> bool:
        return any(ERASED in words for words in self.words_said)


class Stage(models.TextChoices):
    GATHER = "gather", _("gather")
    DRAFT = "draft", _("draft")
    CHECK = "check", _("check")
    PUBLISH = "publish", _("publish")


class Artifact(Record):
    """What one stage made of one revision. `reviews.drafts.artifacts` has the types."""

    promotion = models.ForeignKey(Promotion, models.CASCADE, related_name="artifacts", db_index=False)
    revision = models.PositiveIntegerField()
    stage = models.CharField(max_length=16, choices=Stage)
    schema_version = models.PositiveSmallIntegerField()
    data = models.JSONField()
    milliseconds = models.PositiveIntegerField()

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(
                name="one_artifact_per_stage", fields=["workspace", "promotion", "revision", "stage"]
            ),
        ]


class Answer(TenantModel):
    """What the entailment model made of one pair of texts. It holds neither of them."""

    promotion = models.ForeignKey(Promotion, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    inference = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_answer_each", fields=["workspace", "promotion", "digest"])]
