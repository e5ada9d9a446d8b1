"""Putting an entry's own text before its reviewers again."""

from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, AnyActor, SystemActor, team_action
from governance.errors import Conflict, Forbidden
from governance.models import Right, Scope
from knowledge.actions.entries import owner_or_manager_of
from knowledge.models import Entry
from knowledge.models import Status as EntryStatus
from recall.delivery.exposure import use_of
from reviews import notices, revisions
from reviews.actions.clear_sign_offs import clear_signoffs
from reviews.actions.permissions import leave_comment
from reviews.actions.queue import close, enter_review
from reviews.checks.run import check
from reviews.models import ROUTINE, CommentKind, Promotion, ReReview, Source, Status
from reviews.verbs import Verb


@team_action
def open_re_review(*, actor: AnyActor, entry: Entry, why: ReReview) -> Promotion:
    """An entry has one re-review at a time, in the name of whoever looks after it."""
    if under_way := re_review_of(entry):
        return _add_reason(actor, under_way, why)
    steward = owner_or_manager_of(entry)
    promotion = Promotion(proposer=steward, entry=entry, re_review=why, status=Status.DRAFT, uses=use_of(entry).times)
    promotion.assignee = None if steward.removed_at else steward
    revisions.make_current(promotion, revisions.change_to(entry, promotion, entry.current))
    enter_review(promotion)
    if why == ReReview.EXPIRING:
        promotion.due_at = entry.current.expires_at
        promotion.save()
    check(promotion)
    _carry_reasons(entry, promotion)
    audit.record(actor, Verb.OPENED, promotion, entry=entry.pk, re_review=why)
    notices.ask_for_review(actor, promotion)
    return promotion


@team_action
def ask_to_enable(*, actor: Actor, entry: Entry) -> Promotion:
    """Taking an entry out of service took one reviewer. Putting it back takes the rule."""
    entry = Entry.objects.visible_to(actor).find(entry.pk)
    actor.require_person()
    actor.require(Scope.PROPOSE)
    if not entry.allows(actor.member, Right.PROPOSE if entry.owner == actor.member else Right.REVIEW):
        raise Forbidden(_("Only its owner or a reviewer can ask for it back."))
    if entry.status == EntryStatus.RETRACTED:
        raise Conflict(_("A retracted text cannot be put back as it is. Propose a change."), code="retracted")
    if entry.is_live:
        raise Conflict(_("This entry is already in service."), code="in_service")
    tainted = Source.objects.filter(promotion__entry=entry, is_struck=False, memory__flagged_for__isnull=False)
    why = ReReview.SOURCE_RETRACTED if tainted.exists() else ReReview.ENABLING
    return re_review_of(entry) or open_re_review(actor=actor, entry=entry, why=why)


def re_review_of(entry: Entry) -> Promotion | None:
    return entry.promotions.filter(status=Status.IN_REVIEW).exclude(re_review="").first()


def close_re_review(actor: AnyActor, entry: Entry, why: CommentKind) -> None:
    if promotion := re_review_of(entry):
        system = SystemActor(actor.workspace, "reviews")
        leave_comment(system, promotion, why)
        close(system, promotion, Status.WITHDRAWN, Verb.WITHDRAWN)


def reassign_re_review(actor: AnyActor, promotion: Promotion) -> None:
    """A re-review follows its entry to a new owner, or to a manager when the owner has left."""
    steward = owner_or_manager_of(promotion.entry) if promotion.entry else promotion.proposer
    if steward.removed_at:
        if promotion.assignee and promotion.assignee.removed_at:
            promotion.assignee = None
            promotion.save()
            audit.record(actor, Verb.ASSIGNED, promotion, assignee=None)
    elif steward != promotion.proposer:
        promotion.proposer = promotion.assignee = steward
        promotion.save()
        audit.record(actor, Verb.ASSIGNED, promotion, assignee=steward.pk)
        notices.tell_assignee(actor, promotion)


def _add_reason(actor: AnyActor, promotion: Promotion, why: ReReview) -> Promotion:
    if why != promotion.re_review and (why not in ROUTINE or promotion.re_review in ROUTINE):
        if why not in ROUTINE:
            clear_signoffs(actor, promotion)  # They were given by people who did not know this.
        promotion.re_review = why
        promotion.save()
        audit.record(actor, Verb.REASON_ADDED, promotion, re_review=why)
        notices.ask_for_review(actor, promotion)
    return promotion


def _carry_reasons(entry: Entry, promotion: Promotion) -> None:
    """A doubt that a person answered when this very text was published does not need answering again."""
    for earlier in entry.promotions.filter(version=entry.current):
        for answered in earlier.doubts.exclude(resolved_by=None):
            same = promotion.doubts.filter(key=answered.key)
            same.update(resolved_in=1, resolved_by=answered.resolved_by, resolution=answered.resolution)
