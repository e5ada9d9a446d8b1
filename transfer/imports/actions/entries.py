"""Opening the promotions that a preview listed. Nothing here can publish."""

from governance.actors import Actor, private_and_team_action
from knowledge.models import Kind
from knowledge.trials import Trial
from reviews.actions.decide import submit
from reviews.actions.edit import edit_draft
from reviews.actions.permissions import clean_comment, leave_comment
from reviews.actions.propose import propose
from reviews.models import CommentKind, Status
from transfer.imports.models import Action, Item, Trace
from transfer.imports.plans.added_conditions import with_added
from transfer.imports.plans.entries import OPTIONAL_FIELDS


@private_and_team_action
def open_promotion(*, actor: Actor, item: Item) -> None:
    """A person has seen the text in the preview, so theirs is submitted too."""
    details = item.details
    values = details | {
        "kind": Kind(details["kind"]),
        "expires_at": item.expires_at,
        "trial": vars(Trial.from_data(details["trial"])) if details["trial"] else None,
    }
    names = details["given"] if item.action == Action.UPDATE else OPTIONAL_FIELDS
    changes = {"title": item.title, "body": item.text, **{name: values[name] for name in names if name in values}}
    if details.get("added_when") and "applies_when" not in names and (changed := item.promotion or item.entry):
        changes["applies_when"] = with_added(changed.current.applies_when, details["added_when"])
    if item.promotion and item.base:
        promotion = edit_draft(actor=actor, promotion=item.promotion, revision=item.base, **changes)
    else:
        collection, entry = item.parent.collection, item.entry
        promotion = propose(
            actor=actor, collection=collection, entry=entry, base_version=item.base, origin=item.file, **changes
        )
        if details["signers"]:
            leave_comment(actor, promotion, CommentKind.SIGNED_ELSEWHERE, clean_comment("\n".join(details["signers"])))
    if actor.is_person and promotion.status == Status.DRAFT:
        promotion = submit(actor=actor, promotion=promotion, revision=promotion.current.number)
    item.promotion = promotion
    Trace.objects.create(member=actor.member, key=item.key, digest=item.digest, promotion=promotion)
