"""Doubts, comments, and people's own evidence."""

from collections.abc import Mapping
from uuid import UUID

from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, team_action
from governance.errors import Conflict, Forbidden, Invalid
from governance.inputs.text import clean_context, clean_text
from governance.models import Scope
from memory.lessons import place_of
from reviews import notices
from reviews.actions.permissions import (
    MAX_COMMENT,
    clean_comment,
    is_proposer,
    leave_comment,
    reload,
    require_participant,
    require_reviewer,
)
from reviews.actions.policy import require_browser_if_policy_does
from reviews.actions.publish import publish_if_ready
from reviews.checks.findings import Finding, Reason
from reviews.checks.store_doubts import new_doubt
from reviews.models import CommentKind, Doubt, Promotion, Reproduction, Status, Waiver
from reviews.readiness import Readiness
from reviews.statements import split
from reviews.verbs import Verb


@team_action
def comment_on(*, actor: Actor, promotion: Promotion, comment: str, revision: int | None = None) -> Promotion:
    promotion = reload(actor, promotion)
    require_participant(actor, promotion)
    promotion.require_status(*(status for status in Status if status != Status.DRAFTING))
    promotion.require_revision(revision)
    left = leave_comment(actor, promotion, CommentKind.COMMENT, clean_comment(comment, required=True))
    audit.record(actor, Verb.COMMENTED, promotion, comment=left.pk)
    return promotion


@team_action
def raise_doubt(
    *,
    actor: Actor,
    promotion: Promotion,
    revision: int,
    comment: str,
    statement: int | None = None,
    blocking: bool = True,
) -> Promotion:
    """A reviewer's own question, about one statement or about the whole."""
    promotion = reload(actor, promotion)
    require_reviewer(actor, promotion)
    promotion.require_status(Status.IN_REVIEW)
    listed = split(promotion.require_revision(revision).body)
    if statement is not None and not 1 <= statement <= len(listed):
        raise Invalid(_("Name statements from 1 to %(last)d.") % {"last": len(listed)}, field="statement")

    words, key = (listed[statement - 1].text, listed[statement - 1].key) if statement else ("", "")
    finding = Finding(Reason.REVIEWER, words, clean_comment(comment, required=True), key)
    doubt = new_doubt(promotion, finding, blocking=blocking)
    doubt.raised_by, doubt.key = actor.member, doubt.pk.hex  # The same question can be asked again.
    doubt.save()
    audit.record(actor, Verb.DOUBT_RAISED, promotion, doubt=doubt.pk, blocking=blocking)
    return promotion


@team_action
def resolve_doubt(
    *, actor: Actor, promotion: Promotion, doubt_id: UUID | str, comment: str, revision: int | None = None
) -> Promotion:
    """Answer a doubt with a written reason, and publish if it was the last thing in the way."""
    promotion = reload(actor, promotion)
    doubt = Doubt.objects.filter(promotion=promotion).find(doubt_id)
    actor.require(Scope.REVIEW)
    (require_reviewer if doubt.needs_a_reviewer else require_participant)(actor, promotion)
    if is_proposer(actor, promotion) and doubt.raised_by_id not in (None, actor.member.pk):
        raise Forbidden(_("A reviewer raised this doubt, so another reviewer has to resolve it."))
    promotion.require_status(Status.DRAFT, Status.IN_REVIEW)
    promotion.require_revision(revision)
    if doubt.is_resolved:
        raise Conflict(_("This doubt is already resolved."), code="already_resolved")
    if doubt.blocking:
        require_browser_if_policy_does(actor)

    doubt.resolution = clean_comment(comment, required=True)
    doubt.resolved_in, doubt.resolved_by = promotion.current.number, actor.member
    readiness = Readiness(promotion)
    doubt.is_own_answer = doubt.blocking and actor.member.pk in readiness.contributors
    doubt.save()
    audit.record(actor, Verb.DOUBT_RESOLVED, promotion, doubt=doubt.pk, revision=doubt.resolved_in)
    if promotion.status == Status.IN_REVIEW and doubt in readiness.unseconded:
        notices.ask_to_read_an_answer(actor, promotion)
    return publish_if_ready(actor=actor, promotion=promotion)


@team_action
def confirm_reproduction(*, actor: Actor, promotion: Promotion, context: Mapping[str, str], evidence: str) -> Promotion:
    """Say, with evidence, that the lesson held in a place. It counts towards the rule's places."""
    promotion = reload(actor, promotion)
    actor.require(Scope.REVIEW)
    require_participant(actor, promotion)
    require_browser_if_policy_does(actor)
    promotion.require_status(Status.DRAFT, Status.IN_REVIEW)
    context = clean_context(context)
    if not (place := place_of(context, actor.workspace)):
        raise Invalid(_("Say where: the context needs an “instance” or an “env”."), field="context")

    evidence = clean_text(evidence, field="evidence", limit=MAX_COMMENT, required=True)
    confirmed = Reproduction.objects.create(
        promotion=promotion, member=actor.member, place=place, context=context, evidence=evidence
    )
    audit.record(actor, Verb.REPRODUCED, promotion, reproduction=confirmed.pk)
    return publish_if_ready(actor=actor, promotion=promotion)


@team_action
def waive_places(*, actor: Actor, promotion: Promotion, revision: int, comment: str) -> Promotion:
    """An admin who did not contribute sets aside the count of places, and nothing else."""
    promotion = reload(actor, promotion)
    actor.require(Scope.ADMIN)
    require_browser_if_policy_does(actor)
    promotion.require_status(Status.IN_REVIEW)
    current, readiness = promotion.require_revision(revision), Readiness(promotion)
    if actor.member.pk in readiness.contributors:
        raise Forbidden(_("You contributed to this, so another admin has to waive it."))
    if not readiness.places_missing:
        raise Conflict(_("No place is missing, and nothing else can be waived."), code="nothing_to_waive")

    Waiver.objects.create(revision=current, member=actor.member, reason=clean_comment(comment, required=True))
    audit.record(actor, Verb.WAIVED, promotion, revision=revision)
    return publish_if_ready(actor=actor, promotion=promotion)
