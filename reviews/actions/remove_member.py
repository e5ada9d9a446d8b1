"""What becomes of promotions when a member is removed."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from governance import audit
from governance.actors import Actor
from governance.events import MemberErased, MemberRemoved
from governance.models import Member, NoticeKind, Right
from governance.succession import Stranded
from knowledge.models import Collection, Entry
from knowledge.notices import ask_admins_to_grant
from knowledge.succession import stranded_at
from memory.remarks import ERASED
from reviews import notices
from reviews.erasure.purge import blank_promotions, blank_revisions
from reviews.models import Artifact, Promotion, Revision, Stage, Status
from reviews.verbs import Verb


def stranded_reviews(actor: Actor, member: Member, successor: Member | None) -> Iterator[Stranded]:
    """Those that the member proposed, was given or could review, and that nobody else can review."""
    for promotion, target, reviewers in _in_restricted_collections():
        is_theirs = member.pk in {promotion.proposer_id, promotion.assignee_id, *reviewers}
        if is_theirs and not any(is_active for pk, is_active in reviewers.items() if pk != member.pk):
            yield stranded_at(target, actor, member, reviews=1)


def hand_over_their_reviews(event: MemberRemoved) -> None:
    """The successor gets those assigned to them, and their own unassigned ones. Re-reviews follow their entries."""
    granted = [each.pk for each in event.granted]
    unassigned = Q(proposer=event.member) | Q(current__collection__in=granted) | Q(entry__in=granted)
    theirs = Q(assignee=event.member) | Q(unassigned, assignee=None)
    for promotion in Promotion.objects.filter(theirs, status=Status.IN_REVIEW, re_review=""):
        can_review = event.successor and promotion.target.allows(event.successor, Right.REVIEW)
        promotion.assignee = event.successor if can_review else None
        promotion.save()
        audit.record(event.actor, Verb.ASSIGNED, promotion, assignee=promotion.assignee_id)
        if promotion.assignee:
            notices.tell_assignee(event.actor, promotion)
    stuck = (target for _promotion, target, reviewers in _in_restricted_collections() if not any(reviewers.values()))
    for collection in {target.collection if isinstance(target, Entry) else target for target in stuck}:
        ask_admins_to_grant(event.actor, NoticeKind.REVIEW_NEEDED, collection)


def _in_restricted_collections() -> Iterator[tuple[Promotion, Collection | Entry, dict[UUID, bool]]]:
    """Each review with what it needs reviewers of, and whether each of those is active. Elsewhere admins can review."""
    restricted = Q(current__collection__is_restricted=True) | Q(entry__collection__is_restricted=True)
    waiting = Promotion.objects.filter(restricted, status=Status.IN_REVIEW)
    reviewers: dict[Collection | Entry, dict[UUID, bool]] = {}
    for promotion in waiting.select_related("current__collection", "entry__collection"):
        for target in dict.fromkeys(target for _rule, target in promotion.binding_rules):
            if target not in reviewers:
                holders = Member.objects.filter(target.holders_of(Right.REVIEW, even_if_suspended=True))
                reviewers[target] = dict(holders.values_list("pk", "is_active"))
            yield promotion, target, reviewers[target]


def erase_their_drafts(event: MemberErased) -> None:
    """What they submitted is the team's. The drafts that came before it, and those never submitted, were theirs."""
    theirs = Promotion.objects.filter(proposer=event.member, re_review="")
    blank_promotions(event.actor, theirs.filter(submitted_at=None), title=ERASED)
    private = Revision.objects.filter(promotion__in=theirs, is_submitted=False)
    blank_revisions(private, title=ERASED)
    of_one = Exists(private.filter(promotion=OuterRef("promotion"), number=OuterRef("revision")))
    Artifact.objects.filter(of_one, stage=Stage.DRAFT).delete()
