"""Here and not in `knowledge`, because showing the two sides is a delivery."""

from itertools import permutations
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.errors import Invalid
from governance.forms import show_refusals_on
from governance.models import Right
from governance.views.base import console_view, edits_team_data, go_to, page_of, posted
from knowledge.actions.conflicts import mark_conflict, settle_conflict
from knowledge.models import Conflict, Settlement
from recall.delivery.reads import read_versions
from recall.forms import SettlementForm
from recall.library.track_record import outcomes_of, track_record
from search.similarity.same_or_opposite import claim_of, could_be_alike


@console_view
def conflicts(request: HttpRequest, actor: Actor) -> HttpResponse:
    rows = Conflict.objects.visible_to(actor).select_related("first__current", "second__current")
    return render(
        request, "recall/conflicts.html", {"page": page_of(request, rows.order_by("settlement", "-created_at"))}
    )


@console_view
@edits_team_data
def conflict_page(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    conflict = Conflict.objects.visible_to(actor).find(pk)
    form = SettlementForm(posted(request), conflict)
    if form.is_valid():
        with show_refusals_on(form):
            _press(actor, conflict, **form.cleaned_data)
            return go_to(actor, "conflict", pk)
    read_versions(actor, [side.current for side in conflict.sides])
    context = {
        "conflict": conflict,
        "form": form,
        "sides": [
            (side, other, track_record(outcomes_of(side.current))) for side, other in permutations(conflict.sides)
        ],
        # Where little is shared, marking the rest shows nothing.
        "are_alike": could_be_alike(*(claim_of(side.current.body) for side in conflict.sides)),
        "may_settle": all(side.allows(actor.member, Right.REVIEW) for side in conflict.sides),
    }
    return render(request, "recall/conflict.html", context)


def _press(actor: Actor, conflict: Conflict, button: str, comment: str) -> None:
    retire = next((side for side in conflict.sides if str(side.pk) == button), None)
    if button == "confirm":
        mark_conflict(actor=actor, entries=(conflict.first, conflict.second), note=comment)
    elif retire or button == Settlement.KEEP_BOTH:
        settlement = Settlement.RETIRE if retire else Settlement.KEEP_BOTH
        settle_conflict(actor=actor, conflict=conflict, settlement=settlement, retire=retire, comment=comment)
    else:
        raise Invalid(_("The selection could not be read. Reload the page and try again."))
