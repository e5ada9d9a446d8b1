from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from dashboard.forms import SECTIONS
from governance.actors import Actor
from governance.console.links import page_path
from governance.forms import show_refusals_on
from governance.models import Scope
from governance.tenancy import workspace_scope
from governance.views.base import console_view, edits_team_data, page_of
from knowledge.models import Collection


@console_view
@edits_team_data
def policy(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    sections = [each(request.POST if request.POST.get("section") == each.name else None, actor) for each in SECTIONS]
    for section in sections:
        if section.is_valid():
            with show_refusals_on(section), workspace_scope(actor.workspace.pk):
                if section.changes:
                    section.save(actor)
                messages.success(request, _("Saved."), extra_tags=section.name)
                return redirect(f"{page_path(actor, 'policy')}#{section.name}")
    collections = page_of(request, Collection.objects.visible_to(actor).order_by("name"))
    return render(request, "dashboard/policy.html", {"sections": sections, "page": collections})
