from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from reviews.checks.findings import DoubtKind
from reviews.models import Mode, ReReview


class Verb(TextChoices):
    OPENED = "promotion.opened", _("%(who)s opened the promotion %(what)s")
    DRAFTED = "promotion.drafted", _("%(who)s drafted the promotion %(what)s")
    DRAFTING_FAILED = "promotion.drafting_failed", _("%(who)s failed to draft the promotion %(what)s")
    RETRIED = "promotion.retried", _("%(who)s retried drafting the promotion %(what)s")
    EDITED = "promotion.edited", _("%(who)s edited the promotion %(what)s")
    CHECKED = "promotion.checked", _("%(who)s checked revision %(revision)s of the promotion %(what)s")
    STRUCK = "promotion.struck", _("%(who)s struck statements from the promotion %(what)s")
    SUBMITTED = "promotion.submitted", _("%(who)s submitted the promotion %(what)s")
    SIGNED_OFF = "promotion.signed_off", _("%(who)s signed off revision %(revision)s of the promotion %(what)s")
    CHANGES_REQUESTED = "promotion.changes_requested", _("%(who)s asked for changes to the promotion %(what)s")
    REJECTED = "promotion.rejected", _("%(who)s rejected the promotion %(what)s")
    WITHDRAWN = "promotion.withdrawn", _("%(who)s withdrew the promotion %(what)s")
    PUBLISHED = "promotion.published", _("%(who)s published the promotion %(what)s")
    REASON_ADDED = "promotion.reason_added", _("%(who)s added a reason to the re-review %(what)s")
    COMMENTED = "promotion.commented", _("%(who)s commented on the promotion %(what)s")
    ASSIGNED = "promotion.assigned", _("%(who)s changed the assignment of the promotion %(what)s")
    DOUBT_RAISED = "promotion.doubt_raised", _("%(who)s raised a doubt on the promotion %(what)s")
    DOUBT_RESOLVED = "promotion.doubt_resolved", _("%(who)s resolved a doubt on the promotion %(what)s")
    REPRODUCED = "promotion.reproduced", _("%(who)s confirmed a reproduction for the promotion %(what)s")
    WAIVED = "promotion.places_waived", _("%(who)s waived the count of places for the promotion %(what)s")
    SOURCE_ERASED = "promotion.source_erased", _("%(who)s erased a source from the promotion %(what)s")
    SUGGESTION_DISMISSED = "suggestion.dismissed", _("%(who)s chose not to promote the memory %(what)s")
    POLICY_CHANGED = "review_policy.changed", _("%(who)s changed the review policy")
    AUTO_PUBLISHING_CHANGED = "auto_publishing.changed", _("%(who)s changed a collection's auto-publishing")


WORDS = {
    "suggestion": _("suggestion"),
    "drafting": _("drafting"),
    "erasure": _("erasure"),
    "reviews": _("reviews"),
    "assignee": _("assignee"),
    "by_model": _("with the entailment model"),
    "blocking": _("blocking"),
    "comment": _("comment"),
    "due_at": _("due"),
    "low_risk": _("low-risk"),
    "mode": _("mode"),
    "re_review": _("re-review"),
    "reproduction": _("reproduction"),
    "restores": _("restores version"),
    "sources": _("sources"),
    "statements": _("statements"),
    "blocking_kinds": _("Doubts that block publishing"),
    "browser_only": _("Sign-offs must come from the browser"),
    "failure_limit": _("Failures that open a re-review"),
    "notice_days": _("Days of notice before a term ends"),
    "review_days": _("Days until a review is due"),
    "sample_percent": _("Percent sent to people afterwards"),
    "threshold_percent": _("Threshold, in percent"),
}
CHOICES = {"blocking_kinds": DoubtKind.choices, "mode": Mode.choices, "re_review": ReReview.choices}
