"""Moving a promotion through review."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from uuid import UUID

from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, team_action
from governance.errors import Busy, Conflict, Invalid, Refusal
from governance.events import announce
from governance.models import NoticeKind, Scope
from knowledge.actions.entries import disable_entry
from reviews import notices
from reviews.actions.auto_publishing import consider_auto_publishing
from reviews.actions.clear_sign_offs import clear_signoffs, keep_comments
from reviews.actions.permissions import clean_comment, leave_comment, reload, require_proposer, require_reviewer
from reviews.actions.propose import require_may_propose
from reviews.actions.publish import publish_if_ready
from reviews.actions.queue import close, enter_review
from reviews.checks.run import check
from reviews.drafts.sources import count_sightings
from reviews.events import LeftReview
from reviews.models import CommentKind, Promotion, SignOff, Status
from reviews.readiness import Readiness
from reviews.revisions import require_text
from reviews.verbs import Verb

MAX_BATCH = 500


@team_action
def submit(*, actor: Actor, promotion: Promotion, revision: int, comment: str = "") -> Promotion:
    """Show one revision and its excerpts to the reviewers. Submitting is not a sign-off."""
    promotion = reload(actor, promotion)
    actor.require_person()
    require_proposer(actor, promotion)
    promotion.require_status(Status.DRAFT)
    current = promotion.require_revision(revision)
    require_may_propose(actor, current.collection, promotion.entry)
    require_text(current)
    if out_of_date := Readiness(promotion).out_of_date:
        raise out_of_date

    for source in promotion.sources.select_related("memory"):
        count_sightings(source)
        source.save()
    enter_review(promotion)
    # Again, because knowledge, templates and policy may all have changed while the draft lay there.
    check(promotion)
    promotion.doubts.filter(is_submitted=False).delete()
    leave_comment(actor, promotion, CommentKind.SUBMITTED, clean_comment(comment))
    audit.record(actor, Verb.SUBMITTED, promotion, revision=revision)
    promotion = consider_auto_publishing(actor.workspace, promotion)
    if promotion.status == Status.IN_REVIEW:
        notices.ask_for_review(actor, promotion)
    return promotion


@team_action
def sign_off(
    *, actor: Actor, promotion: Promotion, revision: int, comment: str = "", answers: Collection[UUID] | None = None
) -> Promotion:
    """Add one person's approval of one revision, and publish once the rule is met.

    `answers` are the answered doubts that they were shown, by default all. Signing again adds those that are new.
    """
    promotion = reload(actor, promotion)
    actor.require(Scope.REVIEW)
    promotion.require_status(Status.IN_REVIEW)
    current = promotion.require_revision(revision)
    readiness = Readiness(promotion)
    if bar := readiness.why_cannot_sign(actor):
        raise bar

    read = {doubt.pk for doubt in readiness.doubts if doubt.is_own_answer and (answers is None or doubt.pk in answers)}
    earlier = next((each for each in readiness.accepted if each.member_id == actor.member.pk), None)
    if earlier is None or any(doubt.pk in read for doubt in readiness.could_second(actor.member)):
        # The one that it replaces may be by key, from before the browser was required.
        replaced = current.signoffs.filter(member=actor.member)
        comment = clean_comment(comment) or (earlier.comment if earlier else "")
        keep_comments(promotion, replaced.exclude(comment=comment))
        replaced.delete()
        SignOff.objects.create(
            revision=current,
            member=actor.member,
            via=actor.via,
            comment=comment,
            answers=sorted(read.union(earlier.answers if earlier else ())),
        )
        audit.record(actor, Verb.SIGNED_OFF, promotion, revision=revision)
        notices.stop_asking_signer(promotion, actor.member)
    return publish_if_ready(actor=actor, promotion=promotion)


@dataclass(frozen=True)
class BatchResult:
    id: UUID
    promotion: Promotion | None = None
    skipped: Refusal | None = None


def sign_off_all(*, actor: Actor, revisions: Mapping[UUID, int], comment: str = "") -> list[BatchResult]:
    """Sign each named revision, and skip any that needs a look of its own or cannot be signed."""
    actor.require(Scope.REVIEW)
    if len(revisions) > MAX_BATCH:
        raise Invalid(_("A batch holds at most %(limit)d promotions.") % {"limit": MAX_BATCH}, field="promotions")
    results: list[BatchResult] = []
    for pk, revision in revisions.items():
        try:
            results.append(
                BatchResult(pk, _sign_unless_doubted(actor=actor, pk=pk, revision=revision, comment=comment))
            )
        except Busy as busy:
            if not any(each.promotion for each in results):
                raise
            # Those that are signed have been committed, so the batch cannot say that it changed nothing.
            return [*results, *(BatchResult(rest, skipped=busy) for rest in list(revisions)[len(results) :])]
        except Refusal as refusal:
            results.append(BatchResult(pk, skipped=refusal))
    return results


@team_action
def _sign_unless_doubted(*, actor: Actor, pk: UUID, revision: int, comment: str) -> Promotion:
    promotion = Promotion.objects.visible_to(actor).find(pk)
    if promotion.status == Status.IN_REVIEW and (bar := Readiness(promotion).bar_to_batch):
        raise bar
    return sign_off(actor=actor, promotion=promotion, revision=revision, comment=comment, answers=())


@team_action
def request_changes(*, actor: Actor, promotion: Promotion, revision: int | None = None, comment: str) -> Promotion:
    """Hand it back to its proposer. Its sign-offs go, and it must be submitted again."""
    promotion = _under_review(actor, promotion, revision)
    _require_not_re_review(promotion)
    if promotion.proposer.removed_at:
        raise Conflict(_("Its proposer has left. Edit it yourself, or reject it."), code="proposer_left")
    leave_comment(actor, promotion, CommentKind.CHANGES_REQUESTED, clean_comment(comment, required=True))
    clear_signoffs(actor, promotion)
    promotion.status, promotion.submitted_at, promotion.due_at = Status.DRAFT, None, None
    promotion.submitted_rules = []
    promotion.save()
    announce(LeftReview(actor, promotion))
    audit.record(actor, Verb.CHANGES_REQUESTED, promotion, revision=promotion.current.number)
    notices.tell_decision(actor, promotion, NoticeKind.CHANGES_REQUESTED)
    return promotion


@team_action
def reject(*, actor: Actor, promotion: Promotion, revision: int | None = None, comment: str) -> Promotion:
    """Say no, and why. The source memories stay, private. Rejecting a re-review takes its entry out of service."""
    promotion = _under_review(actor, promotion, revision)
    leave_comment(actor, promotion, CommentKind.REJECTED, clean_comment(comment, required=True))
    close(actor, promotion, Status.REJECTED, Verb.REJECTED)
    if promotion.re_review and promotion.entry:
        promotion.entry = disable_entry(actor=actor, entry=promotion.entry)
    return promotion


@team_action
def withdraw(*, actor: Actor, promotion: Promotion, revision: int | None = None, comment: str = "") -> Promotion:
    promotion = reload(actor, promotion)
    require_proposer(actor, promotion)
    if promotion.status == Status.IN_REVIEW:
        actor.require_person()
    promotion.require_status(Status.FAILED, Status.DRAFT, Status.IN_REVIEW)
    promotion.require_revision(revision)
    _require_not_re_review(promotion)
    leave_comment(actor, promotion, CommentKind.WITHDRAWN, clean_comment(comment))
    close(actor, promotion, Status.WITHDRAWN, Verb.WITHDRAWN)
    return promotion


def _under_review(actor: Actor, promotion: Promotion, revision: int | None) -> Promotion:
    promotion = reload(actor, promotion)
    actor.require(Scope.REVIEW)
    promotion.require_status(Status.IN_REVIEW)
    require_reviewer(actor, promotion)
    promotion.require_revision(revision)
    return promotion


def _require_not_re_review(promotion: Promotion) -> None:
    if promotion.re_review:
        raise Conflict(_("A re-review stays with the reviewers until they sign or reject it. It can be edited."))
