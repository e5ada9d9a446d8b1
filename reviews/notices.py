"""Who hears what about a promotion."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Q

from governance.actors import Actor, AnyActor
from governance.console.links import page_path
from governance.models import Member, NoticeKind, Right
from governance.notices.inbox import close_notices, notify
from reviews.models import ROUTINE, Promotion

_ASKING = (NoticeKind.REVIEW_NEEDED, NoticeKind.REVIEW_OVERDUE, NoticeKind.EXPIRING)


def ask_for_review(actor: AnyActor, promotion: Promotion) -> None:
    """Tell its reviewers. Its proposer is told only of a re-review, which they did not open themselves."""
    reviewers = promotion.target.holders_of(Right.REVIEW)
    to = reviewers | Q(pk=promotion.proposer_id) if promotion.re_review else reviewers & ~Q(pk=promotion.proposer_id)
    _notify(actor, NoticeKind.EXPIRING if promotion.re_review in ROUTINE else NoticeKind.REVIEW_NEEDED, promotion, to)


def ask_to_read_an_answer(actor: Actor, promotion: Promotion) -> None:
    """Those who have signed would not come back by themselves."""
    signers = promotion.current.signoffs.exclude(member=actor.member).values("member")
    _notify(actor, NoticeKind.REVIEW_NEEDED, promotion, Q(pk__in=signers))


def tell_signers(actor: AnyActor, promotion: Promotion, signers: Collection[UUID]) -> None:
    """Not by the promotion's own page, which is closed to them for as long as it is back with its proposer."""
    path = page_path(actor, "cleared-sign-off", promotion.pk)
    notify(actor, NoticeKind.SIGNOFF_CLEARED, promotion, path=path, to=Q(pk__in=signers), is_public=False)


def stop_asking_signer(promotion: Promotion, signer: Member) -> None:
    close_notices(promotion, [*_ASKING, NoticeKind.SIGNOFF_CLEARED], Q(member=signer))


def tell_assignee(actor: AnyActor, promotion: Promotion) -> None:
    path = page_path(actor, "promotion", promotion.pk)
    notify(actor, NoticeKind.REVIEW_NEEDED, promotion, path=path, to=Q(pk=promotion.assignee_id), is_public=False)


def remind_of_review(actor: AnyActor, promotion: Promotion) -> None:
    """Remind its proposer and its assignee, or if the assignee has signed or cannot, each reviewer who has not."""
    signed = set(promotion.current.signoffs.values_list("member", flat=True))
    to = promotion.target.holders_of(Right.REVIEW) & ~Q(pk__in=signed)
    if (
        (assignee := promotion.assignee)
        and assignee.pk not in signed
        and promotion.target.allows(assignee, Right.REVIEW)
    ):
        to = Q(pk=assignee.pk)
    _notify(actor, NoticeKind.REVIEW_OVERDUE, promotion, to | Q(pk=promotion.proposer_id))


def tell_decision(actor: AnyActor, promotion: Promotion, kind: NoticeKind) -> None:
    stop_asking(promotion)
    _notify(actor, kind, promotion, Q(pk=promotion.proposer_id))


def stop_asking(promotion: Promotion) -> None:
    close_notices(promotion, _ASKING)


def _notify(actor: AnyActor, kind: NoticeKind, promotion: Promotion, to: Q) -> None:
    is_public = not any(collection.is_restricted for collection in promotion.collections)
    notify(actor, kind, promotion, path=page_path(actor, "promotion", promotion.pk), to=to, is_public=is_public)
