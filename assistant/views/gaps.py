from uuid import UUID

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from assistant.actions.gaps import close_gap, record_gap
from assistant.forms import ClosingForm, GapForm
from assistant.models import Gap, Run
from assistant.views.conversations import back_to
from governance.actors import Actor
from governance.forms import show_refusals_on
from governance.views.base import console_view, go_to, page_of, posted


@console_view
def gap_list(request: HttpRequest, actor: Actor, pk: UUID | None = None) -> HttpResponse:
    gaps = Gap.objects.visible_to(actor)
    gap = gaps.find(pk) if pk else None
    form = ClosingForm(posted(request) if gap else None)
    if gap and form.is_valid():
        with show_refusals_on(form):
            close_gap(actor=actor, gap=gap, **form.cleaned_data)
            return go_to(actor, "gaps")
    context = {
        "form": form,
        "closing": pk,
        "page": page_of(request, gaps.order_by(F("closed_at").desc(nulls_first=True), "-created_at")),
        "open_gaps": gaps.open().count(),
        "is_reviewer": Gap.are_reviewed_by(actor),
    }
    return render(request, "assistant/gaps.html", context)


@console_view
def record(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    run = Run.objects.visible_to(actor).find(pk)
    form = GapForm(posted(request), initial={"question": run.question})
    if form.is_valid():
        with show_refusals_on(form):
            record_gap(actor=actor, run=run, **form.cleaned_data)
            messages.success(request, _("Reviewers can now see this gap."))
            return back_to(actor, pk)
    return render(request, "assistant/record_gap.html", {"form": form, "run": run})
