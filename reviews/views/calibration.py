from collections import Counter
from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from governance.actors import Actor, require_admin
from governance.forms import show_refusals_on
from governance.views.base import console_view, edits_team_data, go_to, posted
from knowledge.actions.collections import collection_called
from reviews.actions.auto_publishing import set_auto_publishing
from reviews.calibration import ENOUGH_DECISIONS, ENOUGH_REJECTIONS, Calibration, calibrate
from reviews.forms import AutoPublishingForm, ThresholdForm
from reviews.models import auto_publishing_of

# In the units of the plot in the template.
BINS, BIN_WIDTH, AXIS, TALLEST_BAR = 20, 20, 80, 70


@console_view
@edits_team_data
def calibration_page(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    collection = collection_called(actor, slug)
    require_admin(actor)
    auto = auto_publishing_of(collection)
    form = AutoPublishingForm(posted(request), current=vars(auto), prefix="auto")
    if form.is_valid():
        with show_refusals_on(form):
            if form.changes:
                set_auto_publishing(actor=actor, collection=collection, **form.changes)
            messages.success(request, _("Saved."))
            return go_to(actor, "calibration", slug)
    trial = ThresholdForm({"threshold": request.GET.get("threshold", auto.threshold)})
    calibration = calibrate(actor, collection, trial.cleaned_data["threshold"] if trial.is_valid() else auto.threshold)
    context = {
        "collection": collection,
        "form": form,
        "trial": trial,
        "calibration": calibration,
        "bars": _bars(calibration),
        "enough": {"decisions": ENOUGH_DECISIONS, "rejections": ENOUGH_REJECTIONS},
    }
    return render(request, "reviews/calibration.html", context)


@dataclass(frozen=True)
class Bar:
    approved: bool
    count: int
    x: int
    y: int
    height: int


def _bars(calibration: Calibration) -> list[Bar]:
    """A histogram with approvals above its axis and rejections below."""
    counts = Counter((min(round(d.score * 100) * BINS // 100, BINS - 1), d.approved) for d in calibration.decisions)
    tallest = max(counts.values(), default=1)
    bars = []
    for (index, approved), count in sorted(counts.items()):
        height = max(round(count / tallest * TALLEST_BAR), 2)
        bars.append(Bar(approved, count, index * BIN_WIDTH + 1, AXIS - height if approved else AXIS, height))
    return bars
