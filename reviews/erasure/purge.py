"""Taking a purged entry's text out of the promotions that made it, changed it or repeated it."""

from django.db.models import Q, QuerySet

from governance.actors import AnyActor
from knowledge.actions.retract import PURGED
from knowledge.events import EntryPurged
from memory.erasure.redaction import Eraser
from reviews.actions.queue import close
from reviews.models import (
    Artifact,
    Comment,
    Doubt,
    Promotion,
    Reproduction,
    Revision,
    SignOff,
    Source,
    Stage,
    Status,
    Waiver,
)
from reviews.verbs import Verb


def purge_from_promotions(event: EntryPurged) -> None:
    bodies = list(event.entry.versions.exclude(body="").values_list("body", flat=True))
    twins = Revision.objects.filter(body__in=bodies).values("promotion")
    # A twin that was published is another entry, for people to retract.
    found = Promotion.objects.filter(Q(entry=event.entry) | Q(pk__in=twins, entry=None))
    blank_promotions(event.actor, found, title=PURGED)
    # Doubts on other promotions show why it was retracted.
    Doubt.objects.filter(entry=event.entry).exclude(note="").update(note=PURGED)
    eraser = Eraser(whole=bodies)
    eraser.blank_quotes(Comment.objects.all(), "text", "quoted")
    eraser.blank_quotes(Doubt.objects.all(), "note", "resolution")
    eraser.blank_quotes(SignOff.objects.all(), "comment")
    eraser.blank_quotes(Waiver.objects.all(), "reason")
    eraser.blank_quotes(Reproduction.objects.all(), "evidence")


def blank_promotions(actor: AnyActor, found: QuerySet[Promotion], *, title: str) -> None:
    """Who proposed, signed and decided, and when, stays. Nothing that anyone wrote does."""
    promotions = Promotion.objects.filter(pk__in=list(found.values_list("pk", flat=True)))
    for promotion in promotions.filter(decided_at=None):
        close(actor, promotion, Status.WITHDRAWN, Verb.WITHDRAWN)
    promotions.update(origin="")
    theirs = {"promotion__in": promotions}
    blank_revisions(Revision.objects.filter(**theirs), title=title)
    for model in (Doubt, Source, Reproduction):
        model.objects.filter(**theirs).delete()
    Artifact.objects.filter(**theirs, stage=Stage.DRAFT).delete()
    Comment.objects.filter(**theirs).update(text="", quoted="")
    SignOff.objects.filter(revision__promotion__in=promotions).update(comment="")
    Waiver.objects.filter(revision__promotion__in=promotions).update(reason="")


def blank_revisions(revisions: QuerySet[Revision], *, title: str) -> None:
    revisions.update(
        title=title,
        body="",
        tags=[],
        applies_when=[],
        not_when=[],
        triggers=[],
        ask_first=False,
        trial_data=None,
        citations={},
    )
