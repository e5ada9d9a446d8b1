"""What becomes of a sign-off that no longer stands: its comment stays in the discussion, and its signer is told."""

from collections.abc import Iterable
from uuid import UUID

from governance.actors import AnyActor
from reviews import notices
from reviews.models import Comment, CommentKind, Promotion, SignOff


def clear_signoffs(actor: AnyActor, promotion: Promotion) -> None:
    """While the revision stays the same."""
    set_signoffs_aside(actor, promotion)
    promotion.current.signoffs.all().delete()


def set_signoffs_aside(actor: AnyActor, promotion: Promotion, *, by: UUID | None = None) -> None:
    """They stay with their revision, which is about to be replaced. Whoever replaces it does not need telling."""
    if signoffs := list(promotion.current.signoffs.all()):
        keep_comments(promotion, signoffs)
        notices.tell_signers(actor, promotion, {each.member_id for each in signoffs} - {by})


def keep_comments(promotion: Promotion, signoffs: Iterable[SignOff]) -> None:
    Comment.objects.bulk_create(
        Comment(
            promotion=promotion,
            member_id=each.member_id,
            kind=CommentKind.SIGNED,
            revision=promotion.current.number,
            text=each.comment,
            created_at=each.created_at,
        )
        for each in signoffs
        if each.comment
    )
