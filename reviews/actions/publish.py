"""The gate through which a promotion becomes a version."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta

from django.utils import timezone

from governance.actors import AnyActor, team_action
from knowledge.actions.publish import add_version
from reviews.actions.queue import close
from reviews.actions.re_review import close_re_review
from reviews.checks.run import check
from reviews.drafts import artifacts
from reviews.evidence import evidence_of
from reviews.models import CommentKind, Promotion, SignOff, Status
from reviews.readiness import Readiness
from reviews.verbs import Verb


@team_action
def publish_if_ready(*, actor: AnyActor, promotion: Promotion) -> Promotion:
    """The one gate: every rule met by today's people, and no blocking doubt open."""
    readiness = Readiness(promotion)
    if promotion.status != Status.IN_REVIEW or not readiness.is_ready:
        return promotion
    # While it waited, knowledge, retractions, other drafts and the template may all have changed.
    as_signed = promotion.model_check
    check(promotion)
    promotion.refresh_from_db(fields=["status"])
    if promotion.status == Status.IN_REVIEW and (readiness := Readiness(promotion)).is_ready:
        promotion.model_check = as_signed
        publish(actor, promotion, readiness.counted)
    return promotion


def publish(actor: AnyActor, promotion: Promotion, signoffs: Sequence[SignOff]) -> None:
    """Called only by the gate above, and with no sign-offs by auto-publishing, which has its own."""
    stopwatch, revision = artifacts.Stopwatch(), promotion.current
    term_ends = revision.expires_at or timezone.now() + timedelta(days=revision.term_days)
    version = add_version(
        actor=actor,
        entry=promotion.entry,
        owner=signoffs[-1].member if signoffs and promotion.proposer.removed_at else promotion.proposer,
        collection=revision.collection,
        content=revision,
        expires_at=min(term_ends, revision.trial.until) if revision.trial else term_ends,
        signers=[
            {"id": str(each.member_id), "name": each.member.name, "via": each.via, "at": each.created_at.isoformat()}
            for each in signoffs
        ],
        evidence={"promotion": str(promotion.pk), "counts": asdict(evidence_of(promotion))},
    )
    promotion.entry, promotion.version = version.entry, version
    artifacts.store(promotion, artifacts.Published(str(version.entry_id), version.number), stopwatch)
    close(actor, promotion, Status.PUBLISHED, Verb.PUBLISHED)

    close_re_review(actor, version.entry, CommentKind.SUPERSEDED)
