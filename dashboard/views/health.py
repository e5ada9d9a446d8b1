from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from dashboard.health.charts import bars, percent, ring
from dashboard.health.counts import DEFAULT_PERIOD, PERIODS, Period
from dashboard.health.lists import listing_of
from dashboard.health.report import health_of
from governance.actors import Actor
from governance.views.base import console_view, page_of

# A weekly schedule has then missed a turn.
OLD_SNAPSHOT = timedelta(days=8)


@console_view
def health_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    health = health_of(actor, _days(request))
    promotions, ranked = list(health.promotions.values()), [*health.most_used, *health.least_used]
    uses = list(zip(ranked, bars(each.packs for each in ranked), strict=True))
    loads = bars(count for load in health.reviewers for count in (load.assigned, load.signed))
    median, snapshot = health.median_review_time, health.last_verified_snapshot
    age = timezone.now() - snapshot.created_at if snapshot else None
    context = {
        "health": health,
        "periods": PERIODS,
        "served": ring(health.served.values()),
        "in_term": percent(health.share_in_term),
        "recalls": ring(health.recalls.values()),
        "found_nothing": percent(health.share_found_nothing),
        "memories": bars(health.memories.values()),
        "stages": bars(promotions[:3]),
        "unpublished": promotions[3:],
        "review_time": bars(health.review_time.values()),
        "median": median is not None and (_in_words(median) or _("Under a minute")),
        "loads": list(zip(health.reviewers, loads[::2], loads[1::2], strict=True)),
        "expiries": [(mark, health.today + timedelta(weeks=n)) for n, mark in enumerate(bars(health.expiries))],
        "expiring": sum(week.count for week in health.expiries),
        "unused": [health.unused],
        "snapshot_age": _in_words(age, depth=1),
        "snapshot_is_old": age is None or age > OLD_SNAPSHOT,
        "most_used": uses[: len(health.most_used)],
        "least_used": uses[len(health.most_used) :],
    }
    return render(request, "dashboard/health.html", context)


@console_view
def list_page(request: HttpRequest, actor: Actor, figure: str, part: str) -> HttpResponse:
    period = Period(actor, _days(request))
    listing = listing_of(period, figure, part)
    page = page_of(request, listing.rows)
    context = {
        "listing": listing,
        "days": period.days,
        "page": page,
        "total": listing.counted.count() if listing.part.is_private else page.paginator.count,
        "rows": [] if listing.part.is_private else listing.described(list(page)),
    }
    return render(request, "dashboard/health_list.html", context)


def _days(request: HttpRequest) -> int:
    return next((days for days in PERIODS if str(days) == request.GET.get("days")), DEFAULT_PERIOD)


def _in_words(span: timedelta | None, depth: int = 2) -> str:
    if span is None or span < timedelta(minutes=1):
        return ""
    now = timezone.now()
    return timesince(now - span, now, depth=depth)
