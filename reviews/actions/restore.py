"""A restore publishes nothing. Knowledge that differs from a snapshot's goes before its reviewers."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import QuerySet

from governance import audit
from governance.actors import SystemActor, team_action
from governance.snapshots.restore_in_place import Restore
from governance.sweeps.secrets import remasked
from governance.tenancy import workspace_scope
from knowledge.actions.entries import owner_or_manager_of
from knowledge.actions.retract import body_digest
from knowledge.models import IN_SERVICE, Content, Entry, Retraction, Version
from knowledge.models import Status as EntryStatus
from reviews import notices, revisions
from reviews.actions.permissions import leave_comment
from reviews.actions.queue import enter_review
from reviews.actions.re_review import open_re_review, re_review_of
from reviews.checks.run import check
from reviews.models import Comment, CommentKind, Promotion, ReReview, Status
from reviews.verbs import Verb


def restore_knowledge(restore: Restore) -> Iterator[float]:
    """Versions are never deleted or changed, so the snapshot has only to say which one was being served."""
    done = 0
    for entries in restore.archive.instances(Entry):
        serving = [entry.current_id for entry in entries if entry.status in IN_SERVICE]
        with workspace_scope(restore.actor.workspace.pk):
            versions = list(_versions().filter(pk__in=serving))
        # Only after an older snapshot was restored whole. Whether their sources were erased since cannot be told.
        restore.counts["entries_unknown"] += len(serving) - len(versions)
        for then in versions:
            if not _is_served(then):
                _bring_before_reviewers(actor=restore.actor, restore=restore, version=then.pk)
        yield (done := done + len(entries)) / restore.archive.count(Entry)


@team_action
def _bring_before_reviewers(*, actor: SystemActor, restore: Restore, version: UUID) -> None:
    then = _versions().get(pk=version)
    is_same = _says(then) == _says(then.entry.current)
    if _is_served(then):
        return
    if _must_stay_gone(then):
        restore.counts["entries_withheld"] += 1
    elif not (re_review_of(then.entry) if is_same else _is_proposed(then)):
        restore.counts["promotions"] += 1
        if not restore.is_preview:
            _propose(actor, then, is_same=is_same)


def _versions() -> QuerySet[Version]:
    return Version.objects.select_related("entry__current", "entry__collection")


def _is_served(then: Version) -> bool:
    is_out = then.entry.status in (EntryStatus.DISABLED, EntryStatus.RETRACTED)
    return not is_out and (then.pk == then.entry.current_id or _says(then) == _says(then.entry.current))


def _says(content: Content) -> dict[str, object]:
    return {name: remasked(getattr(content, name)) for name in Content.FIELDS}


def _must_stay_gone(version: Version) -> bool:
    drew_on_erased = Comment.objects.filter(promotion__version=version, kind=CommentKind.SOURCE_ERASED)
    retracted = Retraction.objects.filter(version__entry=version.entry, text_digest=body_digest(version.body))
    return version.is_purged or retracted.exists() or drew_on_erased.exists()


def _is_proposed(version: Version) -> bool:
    waiting = version.entry.promotions.filter(status=Status.IN_REVIEW).select_related("current")
    return any(_says(promotion.current) == _says(version) for promotion in waiting)


def _propose(actor: SystemActor, version: Version, *, is_same: bool) -> None:
    entry = version.entry
    if is_same:
        open_re_review(actor=actor, entry=entry, why=ReReview.ENABLING)
        return
    promotion = Promotion(proposer=owner_or_manager_of(entry), entry=entry, status=Status.DRAFT)
    revisions.make_current(promotion, revisions.change_to(entry, promotion, version))
    enter_review(promotion)
    check(promotion)
    leave_comment(actor, promotion, CommentKind.RESTORED)
    audit.record(actor, Verb.OPENED, promotion, entry=entry.pk, restores=version.number)
    notices.ask_for_review(actor, promotion)
