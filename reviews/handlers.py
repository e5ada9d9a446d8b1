from django.utils.translation import gettext as _

from governance.actions.jobs import NothingToRetry
from governance.actors import AnyActor, SystemActor
from governance.db import locks
from governance.events import JobRetried, MemberErased, MemberRemoved, RightsChanged, WorkspaceCreated, handles
from governance.succession import finds_stranded
from knowledge.events import EntryDisabled, EntryExpired, EntryHandedOver, EntryPurged, EntryRetracted, TemplateChanged
from knowledge.models import Entry
from knowledge.models import Status as EntryStatus
from memory.events import MemoriesErased, MemoriesFlagged, RemarksErased, WordsKept
from recall.events import FailureReported
from recall.library.track_record import track_record
from recall.models import Outcome
from reviews.actions.clear_sign_offs import clear_signoffs
from reviews.actions.edit import add_later_words
from reviews.actions.publish import publish_if_ready
from reviews.actions.re_review import close_re_review, open_re_review, re_review_of, reassign_re_review
from reviews.actions.remove_member import erase_their_drafts, hand_over_their_reviews, stranded_reviews
from reviews.checks.drafts_in_review import keep_indexed
from reviews.checks.run import check, check_sections
from reviews.drafts import pipeline
from reviews.erasure.copies import erase_from_promotions, erase_remarks_from_sources
from reviews.erasure.purge import purge_from_promotions
from reviews.events import LeftReview, Rechecked
from reviews.models import CommentKind, Doubt, Promotion, ReReview, ReviewPolicy, SignOff, Source, Status

handles(MemoriesErased)(erase_from_promotions)
handles(RemarksErased)(erase_remarks_from_sources)
handles(WordsKept)(add_later_words)
handles(EntryPurged)(purge_from_promotions)
finds_stranded(stranded_reviews)
handles(MemberRemoved)(hand_over_their_reviews)
handles(MemberErased)(erase_their_drafts)


@handles(WorkspaceCreated)
def add_review_policy(event: WorkspaceCreated) -> None:
    ReviewPolicy.objects.create()


@handles(LeftReview)
def check_its_rivals_again(event: LeftReview) -> None:
    """They clash with live knowledge now, or with nothing."""
    keep_indexed(event.promotion)
    for pk in set(Doubt.objects.filter(rival=event.promotion).values_list("promotion", flat=True)):
        if rival := Promotion.objects.filter(pk=pk, status=Status.IN_REVIEW).first():
            check(rival, is_unchanged=True)
            publish_if_ready(actor=event.actor, promotion=rival)


@handles(Rechecked)
def publish_if_nothing_is_left(event: Rechecked) -> None:
    publish_if_ready(actor=event.actor, promotion=event.promotion)


@handles(TemplateChanged)
def check_sections_again(event: TemplateChanged) -> None:
    waiting = Promotion.objects.filter(
        current__collection=event.collection, status__in=[Status.DRAFT, Status.IN_REVIEW]
    )
    for promotion in waiting.select_related("current__collection"):
        check_sections(promotion)


@handles(EntryExpired)
def re_review_expired_entry(event: EntryExpired) -> None:
    why = ReReview.TRIAL_ENDED if event.entry.current.trial else ReReview.EXPIRED
    open_re_review(actor=event.actor, entry=event.entry, why=why)


@handles(EntryDisabled)
def start_afresh_after_disabling(event: EntryDisabled) -> None:
    _start_afresh(event.actor, event.entry)


@handles(EntryRetracted)
def doubt_changes_to_retracted_entry(event: EntryRetracted) -> None:
    if event.entry.current in event.versions:
        _start_afresh(event.actor, event.entry)
    for promotion in event.entry.promotions.filter(status__in=[Status.DRAFT, Status.IN_REVIEW]):
        check(promotion)


def _start_afresh(actor: AnyActor, entry: Entry) -> None:
    """Sign-offs from before an entry was taken out of service must not put it straight back."""
    close_re_review(actor, entry, CommentKind.OUT_OF_SERVICE)
    for promotion in entry.promotions.filter(status=Status.IN_REVIEW):
        clear_signoffs(actor, promotion)


@handles(MemoriesFlagged)
def re_review_what_was_drawn_from_them(event: MemoriesFlagged) -> None:
    drawn = Promotion.objects.filter(
        pk__in=Source.objects.filter(memory__in=event.memories, is_struck=False).values("promotion")
    )
    if not drawn.exists():
        return
    locks.lock_team()
    for promotion in drawn.filter(status__in=[Status.DRAFT, Status.IN_REVIEW]):
        check(promotion)
    # An expired one too, or it would come back as a routine renewal.
    could_serve = Entry.objects.exclude(status__in=[EntryStatus.DISABLED, EntryStatus.RETRACTED])
    for entry in could_serve.filter(pk__in=drawn.filter(status=Status.PUBLISHED).values("entry")):
        open_re_review(actor=event.actor, entry=entry, why=ReReview.SOURCE_RETRACTED)


@handles(FailureReported)
def re_review_what_keeps_failing(event: FailureReported) -> None:
    """Only this version's reports count, so that a renewal answers the failures that came before it."""
    entry = event.version.entry
    failures = track_record(Outcome.objects.current().filter(version=event.version)).failures
    if entry.is_live and event.version == entry.current and failures >= ReviewPolicy.objects.get().failure_limit:
        open_re_review(actor=SystemActor(event.actor.workspace, "outcomes"), entry=entry, why=ReReview.FAILURES)


@handles(EntryHandedOver)
def send_re_review_to_new_owner(event: EntryHandedOver) -> None:
    if promotion := re_review_of(event.entry):
        reassign_re_review(event.actor, promotion)


@handles(RightsChanged)
def catch_up_with_rights(event: RightsChanged) -> None:
    """A sign-off that had stopped counting may count again, and a promotion publishes the moment its rule is met."""
    in_review = Promotion.objects.filter(status=Status.IN_REVIEW).order_by("submitted_at")
    for promotion in in_review.exclude(re_review=""):
        reassign_re_review(event.actor, promotion)
    for pk in in_review.filter(current__in=SignOff.objects.values("revision")).values_list("pk", flat=True):
        # Read afresh: publishing one may have superseded the next, or left it needing a rebase.
        publish_if_ready(actor=event.actor, promotion=Promotion.objects.get(pk=pk))


@handles(JobRetried)
def require_a_promotion_to_draft(event: JobRetried) -> None:
    undrafted = Promotion.objects.filter(status__in=(Status.DRAFTING, Status.FAILED))
    if event.job.kind == pipeline.JOB_KIND and not undrafted.filter(pk=event.job.arguments["promotion"]).exists():
        raise NothingToRetry(_("This promotion no longer waits for a draft."))
