"""Which rows each figure counts."""

from datetime import timedelta
from functools import cached_property
from itertools import pairwise

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from dashboard.health.counts import Breakdown, Figure, Part, Period
from governance.models import Job, JobStatus
from knowledge.models import Conflict, ConflictStatus, Entry, Retraction
from knowledge.models import Status as EntryStatus
from knowledge.models.entries import IN_SERVICE
from memory.models import Memory
from recall.models import Channel, Delivery, Exposure, Receipt
from reviews.models import Promotion, SignOff, Source, Status

WEEKS_AHEAD = 12


def readers_not_told() -> QuerySet[Exposure]:
    """A subquery for a retraction's readers who are still to be told. A removed member will never ask again."""
    return Exposure.objects.filter(version=OuterRef("version"), told_at=None, member__removed_at=None)


class Figures:
    """Each is made when it is asked for, and is named as its list is in an address."""

    OF_THE_PERIOD = ("served", "uses", "in_service", "memories", "promotions", "review_time", "signed", "recalls")
    NAMES = (*OF_THE_PERIOD, "queue", "assigned", "expiries", "conflicts", "retractions", "jobs")

    def __init__(self, period: Period) -> None:
        self.period, self.since = period, period.since

    @cached_property
    def uses(self) -> Breakdown:
        """Packs only, or looking up an unused entry from its list would be a use of it."""
        packs = Delivery.objects.filter(receipt__channel=Channel.PACK, receipt__created_at__gte=self.since)
        return Breakdown("uses", _("Packs that carried it"), packs.filter(version__isnull=False), "version__entry")

    @property
    def served(self) -> Figure:
        in_term = Q(status__in=IN_SERVICE, current__expires_at__gt=timezone.now())
        taken_out = Q(status__in=[EntryStatus.DISABLED, EntryStatus.RETRACTED])
        parts = [
            Part("in_term", _("Still in term"), in_term),
            Part("expired", _("Expired since"), ~in_term & ~taken_out),
            Part("taken_out", _("Disabled or retracted since"), taken_out),
        ]
        return Figure("served", _("Served knowledge"), Entry.objects.filter(pk__in=self.uses.totals), parts)

    @property
    def in_service(self) -> Figure:
        unused = Part("unused", _("In no pack"), ~Q(pk__in=self.uses.totals))
        return Figure("in_service", _("Entries in service"), Entry.objects.live(), [unused])

    @property
    def memories(self) -> Figure:
        is_source = Exists(Source.objects.filter(memory=OuterRef("pk"), is_private=False))
        parts = [
            Part("written", _("Written"), Q(), is_private=True),
            Part("promoted", _("Put in a promotion"), Q(is_source), is_private=True),
        ]
        return Figure("memories", _("Memories"), Memory.objects.filter(created_at__gte=self.since), parts)

    @property
    def promotions(self) -> Figure:
        unsubmitted = Q(status__in=[Status.DRAFTING, Status.FAILED, Status.DRAFT])
        parts = [
            Part("opened", _("Opened"), Q(), is_private=True),
            Part("submitted", _("Submitted"), Q(submitted_at__isnull=False)),
            Part("published", _("Published"), Q(status=Status.PUBLISHED)),
            Part("drafts", _("Still drafts"), unsubmitted, is_private=True),
            Part("in_review", _("In review"), Q(status=Status.IN_REVIEW)),
            Part("rejected", _("Rejected"), Q(status=Status.REJECTED)),
            Part("withdrawn", _("Withdrawn"), Q(status=Status.WITHDRAWN), is_private=True),
        ]
        opened = Promotion.objects.filter(created_at__gte=self.since, re_review="")
        return Figure("promotions", _("Promotions"), opened, parts)

    @property
    def review_time(self) -> Figure:
        labels = {
            "hour": _("Under an hour"),
            "day": _("An hour to a day"),
            "three_days": _("One to three days"),
            "week": _("Three days to a week"),
            "longer": _("A week or more"),
        }
        under = [Q(took__lt=timedelta(hours=hours)) for hours in (1, 24, 3 * 24, 7 * 24)]
        bands = [under[0], *(longer & ~shorter for shorter, longer in pairwise(under)), ~under[-1]]
        decided = Promotion.objects.filter(
            Q(status=Status.REJECTED) | Q(status=Status.PUBLISHED) & ~Q(version__signers=[]),
            decided_at__gte=self.since,
        )
        parts = [Part(name, label, band) for (name, label), band in zip(labels.items(), bands, strict=True)]
        return Figure(
            "review_time", _("Time to review"), decided.annotate(took=F("decided_at") - F("submitted_at")), parts
        )

    @property
    def queue(self) -> Figure:
        parts = [
            Part("unassigned", _("Assigned to nobody"), Q(assignee=None)),
            Part("overdue", _("Overdue"), Q(due_at__lt=timezone.now())),
        ]
        return Figure("queue", _("In review"), Promotion.objects.filter(status=Status.IN_REVIEW), parts)

    @cached_property
    def assigned(self) -> Breakdown:
        return Breakdown("assigned", _("Assigned now"), self.queue.rows.exclude(assignee=None), "assignee")

    @cached_property
    def signed(self) -> Breakdown:
        own = Q(member=F("revision__promotion__proposer"), revision__promotion__re_review="")
        given = SignOff.objects.filter(created_at__gte=self.since).exclude(own)
        return Breakdown("signed", _("Sign-offs given"), given, "member")

    @property
    def expiries(self) -> Figure:
        def week(number: int) -> Part:
            start, end = self.period.midnight(7 * number), self.period.midnight(7 * number + 7)
            days = (formats.date_format(day.date(), "MONTH_DAY_FORMAT") for day in (start, end - timedelta(days=1)))
            where = Q(current__expires_at__gt=start, current__expires_at__lte=end)
            return Part(f"week_{number + 1}", " – ".join(days), where)

        return Figure("expiries", _("Expiries ahead"), Entry.objects.live(), [*map(week, range(WEEKS_AHEAD))])

    @property
    def recalls(self) -> Figure:
        parts = [
            Part("found_nothing", _("Found nothing"), Q(has_found=False), is_private=True),
            Part("found", _("Found something"), Q(has_found=True), is_private=True),
        ]
        return Figure("recalls", _("Recalls"), Receipt.objects.filter(created_at__gte=self.since), parts)

    @property
    def conflicts(self) -> Figure:
        parts = [
            Part("open", _("Open conflicts"), Q(status=ConflictStatus.OPEN)),
            Part("suggested", _("Suggested by sweeps"), Q(status=ConflictStatus.SUGGESTED)),
        ]
        return Figure("conflicts", _("Conflicts"), Conflict.objects.all(), parts)

    @property
    def retractions(self) -> Figure:
        undelivered = Part("undelivered", _("Retractions not yet delivered"), Q(Exists(readers_not_told())))
        return Figure("retractions", _("Knowledge"), Retraction.objects.all(), [undelivered])

    @property
    def jobs(self) -> Figure:
        failed = Part("failed", _("Failed jobs"), Q(status=JobStatus.FAILED))
        return Figure("jobs", _("Jobs"), Job.objects.all(), [failed])
