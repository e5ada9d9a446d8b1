from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from governance.actions.close_workspace import GRACE, close_workspace, reopen_workspace
from governance.actions.workspaces import change_workspace, create_workspace_as_admin
from governance.actors import Actor
from governance.forms import show_refusals_on
from governance.forms.workspace import ClosingForm, WorkspaceForm
from governance.models import Scope
from governance.views.base import console_view, edits_team_data, go_to, posted


@console_view
@edits_team_data
def workspace_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    form = WorkspaceForm(posted(request), current=vars(actor.workspace))
    if form.is_valid():
        with show_refusals_on(form):
            if form.changes:
                change_workspace(actor=actor, **form.changes)
            messages.success(request, _("Saved."))
            return go_to(actor, "workspace")
    context = {"form": form, "days": GRACE.days, "may_found": settings.SECONDED_ADMINS_MAKE_WORKSPACES}
    return render(request, "governance/workspace.html", context)


@console_view
def new_workspace(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    form = WorkspaceForm(posted(request), initial=vars(actor.workspace) | {"name": ""})
    if form.is_valid():
        with show_refusals_on(form):
            return redirect("overview", create_workspace_as_admin(actor=actor, **form.cleaned_data).workspace.slug)
    return render(request, "governance/new_workspace.html", {"form": form})


@console_view
def close(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    form = ClosingForm(posted(request))
    if form.is_valid():
        with show_refusals_on(form):
            close_workspace(actor=actor, **form.cleaned_data)
            return go_to(actor, "workspace")
    return render(request, "governance/close_workspace.html", {"form": form, "days": GRACE.days})


@require_POST
@console_view
def reopen(request: HttpRequest, actor: Actor) -> HttpResponse:
    reopen_workspace(actor=actor)
    messages.success(request, _("The workspace is open again, and will not be deleted."))
    return go_to(actor, "workspace")
