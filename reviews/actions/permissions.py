"""What every action on a promotion shares: checking who may act, and leaving a comment."""

from django.utils.translation import gettext as _

from governance.actors import Actor, AnyActor
from governance.errors import Forbidden
from governance.inputs.text import clean_text
from governance.models import Right, Scope
from reviews.models import Comment, CommentKind, Promotion

MAX_COMMENT = 5000


def reload(actor: Actor, promotion: Promotion) -> Promotion:
    """The promotion as it is now that this action has its turn, if the actor may see it."""
    return Promotion.objects.visible_to(actor).find(promotion.pk)


def is_proposer(actor: Actor, promotion: Promotion) -> bool:
    return promotion.proposer_id == actor.member.pk


def is_reviewer(actor: Actor, promotion: Promotion) -> bool:
    targets = filter(None, [promotion.current.collection, promotion.entry])
    return Scope.REVIEW in actor.scopes and any(target.allows(actor.member, Right.REVIEW) for target in targets)


def require_proposer(actor: Actor, promotion: Promotion) -> None:
    actor.require(Scope.PROPOSE)
    if not is_proposer(actor, promotion):
        raise Forbidden(_("Only its proposer can do this."))


def require_reviewer(actor: Actor, promotion: Promotion) -> None:
    actor.require(Scope.REVIEW)
    if not is_reviewer(actor, promotion):
        raise Forbidden(_("You lack the “review” right. Ask a manager of the collection for it."))


def require_participant(actor: Actor, promotion: Promotion) -> None:
    """Its proposer in person, or one of its reviewers."""
    actor.require_person()
    if not is_reviewer(actor, promotion):
        require_proposer(actor, promotion)


def clean_comment(comment: str, *, required: bool = False) -> str:
    return clean_text(comment, field="comment", limit=MAX_COMMENT, required=required)


def leave_comment(
    actor: AnyActor, promotion: Promotion, kind: CommentKind, text: str = "", quoted: str = ""
) -> Comment:
    return Comment.objects.create(
        promotion=promotion,
        member=actor.member if isinstance(actor, Actor) else None,
        kind=kind,
        revision=promotion.current.number,
        text=text,
        quoted=quoted,
    )
