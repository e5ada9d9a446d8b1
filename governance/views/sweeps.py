from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_stubs_ext import StrOrPromise

from governance.actors import Actor
from governance.console.titles import titles_of
from governance.forms import show_refusals_on
from governance.forms.sweeps import SweepFilterForm
from governance.models import Job, Schedule, Scheduled, Scope, SweepChange
from governance.models.jobs import JobQuerySet
from governance.sweeps import rules, runner
from governance.sweeps.undo import can_be_undone, start_undoing, undo_change
from governance.views.base import console_view, go_to, page_of, posted


class ChangeRow(NamedTuple):
    change: SweepChange
    label: StrOrPromise
    title: str
    page: str
    can_be_undone: bool


def change_rows(actor: Actor, changes: Iterable[SweepChange]) -> list[ChangeRow]:
    """Without those whose targets are gone, or closed to the actor. A target's page is named as its model is."""
    changes, labels = list(changes), rules.labels()
    titles = titles_of(actor, changes)
    return [
        ChangeRow(
            change,
            labels.get(change.rule, change.rule),
            titles[change.target_id],
            change.target_type.partition(".")[2],
            can_be_undone(change),
        )
        for change in changes
        if change.target_id in titles
    ]


@console_view
def sweeps(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    form = SweepFilterForm(posted(request))
    if form.is_valid():
        with show_refusals_on(form):
            return go_to(actor, "job", runner.start_sweep(actor=actor, preview=True, **form.cleaned_data).pk)
    context = {
        "form": form,
        "next_run": Schedule.objects.get(name=Scheduled.SWEEP).next_run(actor.workspace.zone),
        "page": page_of(request, _sweeps(actor).select_related("member").order_by("-created_at")),
    }
    return render(request, "governance/sweeps.html", context)


@require_POST
@console_view
def run(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    preview = _sweeps(actor).find(pk)
    if not (only := request.POST.getlist("rule")):
        messages.warning(request, _("Tick at least one rule."))
        return go_to(actor, "job", pk)
    return go_to(actor, "job", runner.start_sweep(actor=actor, preview=False, only=only, following=preview).pk)


@require_POST
@console_view
def undo(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    return go_to(actor, "job", start_undoing(actor=actor, sweep=_sweeps(actor).find(pk)).pk)


@require_POST
@console_view
def undo_one(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    change = undo_change(actor=actor, change=SweepChange.objects.visible_to(actor).find(pk))
    messages.success(request, _("Undone."))
    return go_to(actor, change.target_type.partition(".")[2], change.target_id)


def _sweeps(actor: Actor) -> JobQuerySet:
    return Job.objects.visible_to(actor).filter(kind=runner.JOB_KIND)
