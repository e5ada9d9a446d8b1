"""What becomes of promotions when a member is removed."""

from django.db.models import Exists, OuterRef, Q

from governance import audit
from governance.events import MemberErased, MemberRemoved
from governance.models import Right
from memory.said import ERASED
from reviews import notices
from reviews.models import Artifact, Promotion, Revision, Stage, Status
from reviews.purging import blank, blank_revisions
from reviews.verbs import Verb


def hand_over_their_reviews(event: MemberRemoved) -> None:
    """The successor gets those assigned to them, and their own unassigned ones. Re-reviews follow their entries."""
    theirs = Q(assignee=event.member) | Q(proposer=event.member, assignee=None)
    for promotion in Promotion.objects.filter(theirs, status=Status.IN_REVIEW, re_review=""):
        promotion.assignee = event.successor if promotion.target.allows(event.successor, Right.REVIEW) else None
        promotion.save()
        audit.record(event.actor, Verb.ASSIGNED, promotion, assignee=promotion.assignee_id)
        if promotion.assignee:
            notices.tell_assignee(event.actor, promotion)


def erase_their_drafts(event: MemberErased) -> None:
    """What they submitted is the team's. The drafts that came before it, and those never submitted, were theirs."""
    theirs = Promotion.objects.filter(proposer=event.member, re_review="")
    blank(event.actor, theirs.filter(submitted_at=None), title=ERASED)
    private = Revision.objects.filter(promotion__in=theirs, is_submitted=False)
    blank_revisions(private, title=ERASED)
    of_one = Exists(private.filter(promotion=OuterRef("promotion"), number=OuterRef("revision")))
    Artifact.objects.filter(of_one, stage=Stage.DRAFT).delete()
