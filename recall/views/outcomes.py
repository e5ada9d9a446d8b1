from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from governance.actors import Actor
from governance.forms import show_refusals_on
from governance.models import Right
from governance.views.base import console_view, go_to, page_of, posted
from knowledge.models import Entry
from recall.actions.outcomes import confirm_outcome, decide_outcome, report_outcome
from recall.forms import OutcomeForm
from recall.models import Outcome, OutcomeStatus, Receipt


@console_view
def outcome_list(request: HttpRequest, actor: Actor, entry_id: UUID | None = None) -> HttpResponse:
    status = request.GET.get("status", "")
    status = status if status in OutcomeStatus.values else OutcomeStatus.OPEN
    entry = Entry.objects.visible_to(actor).find(entry_id) if entry_id else None
    entries = [entry] if entry else Entry.objects.visible_to(actor)
    rows = Outcome.objects.visible_to(actor).filter(status=status, version__entry__in=entries).defer("version__body")
    page = page_of(request, rows.order_by("-created_at"))
    reviewed = Entry.objects.where(actor.member, may=Right.REVIEW).filter(
        pk__in=[each.version.entry_id for each in page]
    )
    context: dict[str, Any] = {"page": page, "status": status, "statuses": OutcomeStatus.choices, "entry": entry}
    return render(request, "recall/outcomes.html", context | {"reviewed": set(reviewed.values_list("pk", flat=True))})


@console_view
def report(request: HttpRequest, actor: Actor, receipt_id: UUID, item: UUID) -> HttpResponse:
    receipt = Receipt.objects.visible_to(actor).find(receipt_id)
    form = OutcomeForm(posted(request), initial={"context": receipt.context})
    if form.is_valid():
        with show_refusals_on(form):
            outcome = report_outcome(actor=actor, receipt=receipt, item=item, **form.cleaned_data)
            messages.success(request, _("Reported."))
            return go_to(actor, "entry" if outcome.version else "memory", item)
    entry = Entry.objects.visible_to(actor).filter(pk=item).first()
    return render(request, "recall/report.html", {"form": form, "entry": entry})


@require_POST
@console_view
def outcome_action(request: HttpRequest, actor: Actor, pk: UUID, button: str) -> HttpResponse:
    outcome = Outcome.objects.visible_to(actor).find(pk)
    statuses = {"dismiss": OutcomeStatus.DISMISSED, "reopen": OutcomeStatus.OPEN}
    if button == "confirm":
        confirm_outcome(actor=actor, outcome=outcome)
    elif button in statuses:
        decide_outcome(actor=actor, outcome=outcome, status=statuses[button], comment=request.POST.get("comment", ""))
    else:
        raise Http404
    if outcome.version and "by_entry" in request.POST:
        return go_to(actor, "entry-outcomes", outcome.version.entry_id)
    return go_to(actor, "outcomes")
