from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db.models import DurationField, Exists, ExpressionWrapper, F, OuterRef, QuerySet, Subquery, Sum, Value
from django.db.models.functions import Coalesce, Least
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.actors import SystemActor
from governance.models import NoticeKind
from governance.notices.inbox import was_notified
from governance.sweeps.rules import Chore, days_ago, declare, retention_rule, sweep_rule
from governance.sweeps.secrets import holds_text, overwrite
from knowledge.actions.entries import disable
from knowledge.models import Content, Entry, Version
from knowledge.models import Status as EntryStatus
from memory import decay
from recall.models import Exposure
from reviews import dedup, models, notices, revisions
from reviews.actions.re_review import open_re_review
from reviews.checks.run import check
from reviews.models import OPEN, Promotion, ReReview, ReviewPolicy, Revision, Source, Status

CHASE_DAYS = 3
# Drafts that waited beside it go on using them for a while.
ANSWER_DAYS = 30

decay.under_review.append(lambda: Source.objects.filter(promotion__status__in=OPEN).values("memory"))
decay.cited.append(lambda: Source.objects.values("memory"))


def about_to_expire() -> QuerySet[Entry]:
    """Most used first. The notice is at most half a term, or a short term would be renewed without end."""
    days = Least(F("collection__term_days") / 2, ReviewPolicy.objects.get().notice_days)
    notice = ExpressionWrapper(days * Value(timedelta(days=1)), DurationField())
    under_way = Promotion.objects.filter(entry=OuterRef("pk"), status=Status.IN_REVIEW).exclude(re_review="")
    uses = Exposure.objects.filter(version__entry=OuterRef("pk")).values("version__entry").annotate(n=Sum("times"))
    entries = Entry.objects.live().filter(status=EntryStatus.ACTIVE, current__expires_at__lte=timezone.now() + notice)
    return entries.exclude(Exists(under_way)).order_by(Coalesce(Subquery(uses.values("n")), 0).desc())


@sweep_rule("open_renewals", _("Open re-reviews of entries about to expire"), due=about_to_expire, routine=True)
def open_renewal(actor: SystemActor, entry: Entry) -> None:
    open_re_review(actor=actor, entry=entry, why=ReReview.EXPIRING)


declare(
    Chore(
        name="look_for_conflicts",
        label=_("Compare new entries, for duplicates and conflicts"),
        count=lambda: dedup.not_yet_compared().count(),
        run=dedup.compare_new_entries,
        is_routine=True,
    )
)
retention_rule(
    "drop_answers",
    _("Delete the entailment model's answers for decided promotions"),
    due=lambda: models.Answer.objects.filter(promotion__decided_at__lt=days_ago(ANSWER_DAYS)),
)


def overdue_reviews() -> QuerySet[Promotion]:
    overdue = Promotion.objects.filter(status=Status.IN_REVIEW, due_at__lt=timezone.now())
    return overdue.exclude(was_notified(NoticeKind.REVIEW_OVERDUE, days_ago(CHASE_DAYS - 1)))


sweep_rule("chase_reviews", _("Chase overdue reviews"), due=overdue_reviews)(notices.remind_of_review)


def stop_serving(actor: SystemActor, version: Version, masked: Mapping[str, Any]) -> None:
    """What people signed cannot be edited. So it leaves service, until they have signed the masked text."""
    if version.entry.current == version and version.entry.is_live:
        disable(actor, version.entry)
        open_re_review(actor=actor, entry=version.entry, why=ReReview.SECRET_FOUND)


def mask_revision(actor: SystemActor, revision: Revision, masked: Mapping[str, Any]) -> None:
    overwrite(actor, revision, masked)
    promotion = revision.promotion
    if promotion.current == revision and promotion.status in (Status.DRAFT, Status.IN_REVIEW):
        # What was signed is no longer what would be published.
        revisions.make_current(promotion, revisions.next_revision(promotion, author=None))
        check(promotion)


holds_text(Version, *Content.FIELDS, mend=stop_serving)
holds_text(Source, "excerpt", "quote", "said", "also_learned_in", "context", "applies_when", "not_when")
holds_text(Revision, *Content.FIELDS, mend=mask_revision)
holds_text(models.Artifact, "data")
holds_text(models.Doubt, "words", "note", "resolution")
holds_text(models.Comment, "text", "quoted")
holds_text(models.SignOff, "comment")
holds_text(models.Reproduction, "context", "evidence")
holds_text(models.Waiver, "reason")
