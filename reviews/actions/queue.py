"""Entering and leaving the queue, and who has a promotion while it is there."""

from datetime import date, datetime, timedelta
from typing import TypedDict, Unpack

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, AnyActor, team_action
from governance.errors import Conflict, Invalid
from governance.events import announce
from governance.inputs.dates import as_moment
from governance.models import Member, NoticeKind, Right
from reviews import notices
from reviews.actions.permissions import reload, require_participant, require_reviewer
from reviews.events import LeftReview
from reviews.models import Promotion, ReviewPolicy, Status
from reviews.verbs import Verb


class Assignment(TypedDict, total=False):
    assignee: Member | None
    due_at: datetime | date | None


@team_action
def assign(*, actor: Actor, promotion: Promotion, **changes: Unpack[Assignment]) -> Promotion:
    """Ask one reviewer to look, or set by when. It stops nobody else from signing."""
    promotion = reload(actor, promotion)
    require_participant(actor, promotion)
    promotion.require_status(Status.IN_REVIEW)
    if (assignee := changes.get("assignee")) and not promotion.target.allows(assignee, Right.REVIEW):
        raise Invalid(_("%(name)s cannot review this.") % {"name": assignee.name}, field="assignee")
    is_newly_assigned = assignee and assignee != promotion.assignee
    promotion.assignee = changes.get("assignee", promotion.assignee)
    due_at = changes.get("due_at", promotion.due_at)
    promotion.due_at = due_at and as_moment(due_at, actor.workspace.zone, field="due_at")
    promotion.save()
    audit.record(actor, Verb.ASSIGNED, promotion, assignee=promotion.assignee_id, due_at=promotion.due_at)
    if is_newly_assigned:
        notices.tell_assignee(actor, promotion)
    return promotion


@team_action
def claim(*, actor: Actor, promotion: Promotion) -> Promotion:
    """Take a promotion that nobody has."""
    promotion = reload(actor, promotion)
    require_reviewer(actor, promotion)
    if promotion.assignee and promotion.assignee != actor.member:
        raise Conflict(_("%(name)s already has it.") % {"name": promotion.assignee.name}, code="claimed")
    return assign(actor=actor, promotion=promotion, assignee=actor.member)


def enter_review(promotion: Promotion) -> None:
    promotion.status, promotion.submitted_at = Status.IN_REVIEW, timezone.now()
    promotion.due_at = timezone.now() + timedelta(days=ReviewPolicy.objects.get().review_days)
    promotion.submitted_rules = []
    for collection in promotion.collections:
        promotion.bind_to_rule_of(collection)
    promotion.current.is_submitted = True
    promotion.save()
    promotion.current.save()


def close(actor: AnyActor, promotion: Promotion, status: Status, verb: Verb) -> None:
    promotion.status, promotion.decided_at = status, timezone.now()
    promotion.save()
    audit.record(actor, verb, promotion, revision=promotion.current.number)
    announce(LeftReview(actor, promotion))
    if status == Status.WITHDRAWN:
        notices.stop_asking(promotion)
    else:
        notices.tell_decision(actor, promotion, NoticeKind(status.value))
