from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dashboard.checklist import checklist_for, has_company
from dashboard.needs import Kind, needs_of
from governance.actors import Actor, require_admin
from governance.views.base import console_view, edits_team_data, go_to
from knowledge.actions.collections import change_collection, collection_called
from knowledge.rules import PRESETS, Preset


@console_view
def overview(request: HttpRequest, actor: Actor) -> HttpResponse:
    needs, checklist = needs_of(actor), checklist_for(actor)
    context = {
        "needs": needs,
        "is_clear": all(each.kind == Kind.SUGGESTIONS for each in needs),
        "checklist": checklist,
        "done": sum(step.is_done for step in checklist),
        "next_step": next((step for step in checklist if not step.is_done), None),
    }
    return render(request, "dashboard/overview.html", context)


@require_POST
@console_view
@edits_team_data
def work_alone(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_admin(actor)
    if has_company(actor):
        messages.warning(request, _("Someone has joined or been invited meanwhile, so the rule stays as it is."))
        return go_to(actor, "overview")
    change_collection(actor=actor, collection=collection_called(actor, "general"), rule=PRESETS[Preset.SINGLE])
    messages.success(request, _("One sign-off now publishes in the general collection. Change that under Collections."))
    return go_to(actor, "overview")
