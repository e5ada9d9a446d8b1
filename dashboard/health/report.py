"""All the figures at once. The page and the route both show this."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from uuid import UUID

from django.db.models import Aggregate, DurationField, Q

from dashboard.health.counts import DEFAULT_PERIOD, Count, Period
from dashboard.health.figures import Figures
from governance.actors import Actor
from governance.models import Member, Right, Role, Scope, Snapshot
from knowledge.models import Entry

MOST_REVIEWERS = 10
RANKED_ENTRIES = 5


class Median(Aggregate):
    function = "percentile_cont"
    template = "%(function)s(0.5) within group (order by %(expressions)s)"


@dataclass(frozen=True)
class Load:
    member: Member
    assigned: Count
    signed: Count


@dataclass(frozen=True)
class Use:
    """Of an entry that this admin cannot read, only the collection is named."""

    id: UUID | None
    title: str | None
    collection: str
    packs: Count


@dataclass(frozen=True, kw_only=True)
class Health:
    days: int
    since: datetime
    today: date
    served: dict[str, Count]
    memories: dict[str, Count]
    promotions: dict[str, Count]
    review_time: dict[str, Count]
    median_review_time: timedelta | None
    queue: dict[str, Count]
    reviewers: list[Load]
    expiries: list[Count]
    most_used: list[Use]
    least_used: list[Use]
    unused: Count
    recalls: dict[str, Count]
    conflicts: dict[str, Count]
    undelivered_retractions: Count
    failed_jobs: Count
    last_verified_snapshot: Snapshot | None

    @property
    def median_review_seconds(self) -> float | None:
        return None if self.median_review_time is None else self.median_review_time.total_seconds()

    @property
    def share_in_term(self) -> float | None:
        return _share(self.served["in_term"], self.served.values())

    @property
    def share_found_nothing(self) -> float | None:
        return _share(self.recalls["found_nothing"], self.recalls.values())


def health_of(actor: Actor, days: int = DEFAULT_PERIOD) -> Health:
    actor.require(Scope.ADMIN)
    period = Period(actor, days)
    figures = Figures(period)
    most_used, least_used = _ranked_by_use(figures)
    median = Median("took", output_field=DurationField())
    return Health(
        days=days,
        since=period.since,
        today=period.today,
        served=figures.served.counts(period),
        memories=figures.memories.counts(period),
        promotions=figures.promotions.counts(period),
        review_time=figures.review_time.counts(period),
        median_review_time=figures.review_time.rows.aggregate(median=median)["median"],
        queue=figures.queue.counts(period),
        reviewers=_loads(figures),
        expiries=list(figures.expiries.counts(period).values()),
        most_used=most_used,
        least_used=least_used,
        unused=figures.in_service.counts(period)["unused"],
        recalls=figures.recalls.counts(period),
        conflicts=figures.conflicts.counts(period),
        undelivered_retractions=figures.retractions.counts(period)["undelivered"],
        failed_jobs=figures.jobs.counts(period)["failed"],
        last_verified_snapshot=Snapshot.objects.visible_to(actor).verified().order_by("created_at").last(),
    )


def _share(part: Count, whole: Iterable[Count]) -> float | None:
    total = sum(each.count for each in whole)
    return part.count / total if total else None


def _loads(figures: Figures) -> list[Load]:
    """The busiest first. A reviewer with nothing to do is shown too, as someone to hand work to."""
    assigned, signed, period = figures.assigned, figures.signed, figures.period
    has_load = Q(pk__in={*assigned.totals, *signed.totals})
    members = Member.objects.filter(has_load | Q(is_active=True, role__in=[Role.ADMIN, Role.REVIEWER])).order_by("name")
    loads = [Load(member, assigned.count(period, member.pk), signed.count(period, member.pk)) for member in members]
    return sorted(loads, key=lambda load: -load.assigned.count - load.signed.count)[:MOST_REVIEWERS]


def _ranked_by_use(figures: Figures) -> tuple[list[Use], list[Use]]:
    """Among entries that are used alike, the oldest has had the longest to be found, and counts as the least used."""
    actor, totals = figures.period.actor, figures.uses.totals
    oldest_first = Entry.objects.live().order_by("created_at").values_list("pk", flat=True)
    ranked = sorted(oldest_first, key=lambda pk: totals.get(pk, 0))
    most = [pk for pk in reversed(ranked[-RANKED_ENTRIES:]) if pk in totals]
    least = [pk for pk in ranked[:RANKED_ENTRIES] if pk not in most]
    shown = Entry.objects.filter(pk__in=[*most, *least])
    collections, titles = dict(shown.values_list("pk", "collection__name")), shown.visible_to(actor).titles()
    reviewed = shown.where(actor.member, may=Right.REVIEW).titles()

    def use(pk: UUID) -> Use:
        packs = figures.uses.count(figures.period, pk)
        # Who had an entry is for its reviewers to know.
        packs = packs if pk in reviewed else replace(packs, path=None)
        return Use(pk if pk in titles else None, titles.get(pk), collections[pk], packs)

    return [*map(use, most)], [*map(use, least)]
