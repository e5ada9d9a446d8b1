from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from governance.actors import Actor
from governance.models import Schedule, Scheduled, Scope, Snapshot
from governance.snapshots.actions import start_restore, start_snapshot, start_verifying
from governance.views.base import console_view, go_to, page_of


@console_view
def snapshots(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    if request.method == "POST":
        return go_to(actor, "job", start_snapshot(actor=actor).pk)
    context = {
        "next_run": Schedule.objects.get(name=Scheduled.SNAPSHOT).next_run(actor.workspace.zone),
        "page": page_of(request, Snapshot.objects.visible_to(actor).order_by("-created_at")),
    }
    return render(request, "governance/snapshots.html", context)


@require_POST
@console_view
def verify(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    return go_to(actor, "job", start_verifying(actor=actor, snapshot=Snapshot.objects.visible_to(actor).find(pk)).pk)


@require_POST
@console_view
def restore(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    snapshot = Snapshot.objects.visible_to(actor).find(pk)
    return go_to(actor, "job", start_restore(actor=actor, snapshot=snapshot, preview="confirm" not in request.POST).pk)
