from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from governance.actions.jobs import retry_job
from governance.actors import Actor
from governance.forms.sweeps import SweepFilterForm
from governance.models import ChangeState, Job, JobStatus, Scope, Snapshot, SweepChange
from governance.snapshots import restore_in_place
from governance.sweeps import rules, undo
from governance.sweeps.own_rules import FREQUENT_JOBS
from governance.views.base import console_view, go_to, page_of
from governance.views.sweeps import change_rows

FAILURES_SHOWN = 20


@console_view
def job_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    visible = Job.objects.visible_to(actor).select_related("member").order_by("-created_at")
    others = visible.exclude(status=JobStatus.FAILED).exclude(status=JobStatus.DONE, kind__in=FREQUENT_JOBS)
    failed = visible.filter(status=JobStatus.FAILED)
    context = {
        "failed": failed[:FAILURES_SHOWN],
        "has_more_failures": failed.count() > FAILURES_SHOWN,
        "page": page_of(request, others),
    }
    return render(request, "governance/jobs.html", context)


@console_view
def job_page(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    job = Job.objects.visible_to(actor).find(pk)
    result: dict[str, Any] = job.result or {}
    names = {**rules.labels(), **restore_in_place.labels}
    counts = result.get("rules") or result.get("counts") or {}
    changes = SweepChange.objects.visible_to(actor).filter(job=job).exclude(state=ChangeState.SKIPPED)
    page = page_of(request, changes.order_by("rule", "position"))
    shown = change_rows(actor, page)
    snapshots = Snapshot.objects.visible_to(actor)
    context = {
        "job": job,
        "narrowed_by": SweepFilterForm.in_words(job.arguments),
        "counts": [(name, label, counts[name]) for name, label in names.items() if counts.get(name)],
        "idle": [label for name, label in names.items() if counts.get(name) == 0],
        "changes": shown,
        "lists_changes": job.finished_at and (shown or page.has_other_pages()),
        "page": page,
        "can_be_undone": undo.undoable_in(job).exists(),
        "snapshot": snapshots.filter(pk=result["snapshot"]).first() if "snapshot" in result else None,
    }
    return render(request, "governance/job.html", context)


@console_view
def progress(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    job = Job.objects.visible_to(actor).find(pk)
    return HttpResponseClientRefresh() if job.finished_at else render(request, "governance/progress.html", {"job": job})


@require_POST
@console_view
def retry(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    return go_to(actor, "job", retry_job(actor=actor, job=Job.objects.visible_to(actor).find(pk)).pk)
