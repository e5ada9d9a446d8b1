"""What sweeps have done to a member's memories, and what they ask."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from governance.actors import Actor
from governance.admission import own_transactions
from governance.models import ChangeState, Job, SweepChange
from governance.sweeps import rules, runner
from governance.views.base import console_view, go_to, page_of
from governance.views.sweeps import change_rows
from memory import notice_period
from memory.actions.archive import archive_memory, bring_back
from memory.actions.keep import keep_all_that_are_due, keep_memories
from memory.actions.pairs import dismiss_pair, keep_one
from memory.forms import KeepForm
from memory.models import Memory, Pair

PAIRS_SHOWN = 20


@console_view
def tidy_up(request: HttpRequest, actor: Actor) -> HttpResponse:
    pairs = Pair.objects.visible_to(actor).waiting().select_related("first__agent", "second__agent")
    # A preview counts until the next sweep.
    latest = Job.objects.filter(kind=runner.JOB_KIND).order_by("-created_at")[:1]
    is_shown = Q(state__in=[ChangeState.DONE, ChangeState.UNDONE]) | Q(state=ChangeState.PLANNED, job__in=latest)
    changes = SweepChange.objects.visible_to(actor).filter(is_shown, target_id__in=Memory.objects.visible_to(actor))
    warnings = [rule.name for rule in rules.rules.values() if rule.warns_of]
    page = page_of(request, changes.exclude(rule__in=warnings).order_by("-created_at", "pk"))
    context = {
        "pairs": pairs.order_by("kind", "-created_at")[:PAIRS_SHOWN],
        "pair_count": pairs.count(),
        "due_count": notice_period.due_for(actor).count(),
        "page": page,
        "changes": change_rows(actor, page),
    }
    return render(request, "memory/tidy_up.html", context)


@console_view
def due(request: HttpRequest, actor: Actor) -> HttpResponse:
    warnings = notice_period.due_for(actor).select_related("memory__agent").order_by("not_before", "pk")
    return render(request, "memory/due.html", {"page": page_of(request, warnings)})


@require_POST
@console_view
@own_transactions
def keep(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = KeepForm(request.POST)
    if "all" in request.POST:
        count = keep_all_that_are_due(actor=actor)
    elif form.is_valid():
        count = keep_memories(actor=actor, ids=form.cleaned_data["memory"])
    else:
        messages.warning(request, _("Tick some memories first."))
        return go_to(actor, "due-memories")
    messages.success(request, ngettext("Kept %(count)d memory.", "Kept %(count)d memories.", count) % {"count": count})
    return go_to(actor, "due-memories")


@require_POST
@console_view
def decide(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    pair = Pair.objects.visible_to(actor).find(pk)
    if kept := request.POST.get("keep"):
        keep_one(actor=actor, pair=pair, memory=Memory.objects.visible_to(actor).find(kept))
        messages.success(request, _("The other is out of recall. Its own page can bring it back."))
    else:
        dismiss_pair(actor=actor, pair=pair)
    return go_to(actor, "tidying")


@require_POST
@console_view
def set_archived(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    act = archive_memory if "archived" in request.POST else bring_back
    act(actor=actor, memory=Memory.objects.visible_to(actor).find(pk))
    return go_to(actor, "memory", pk)
