from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from assistant.actions import tools
from assistant.forms import ToolForm
from assistant.models import AskPolicy, Tool
from assistant.token_budget import spent_today
from assistant.tools.builtin import BUILTINS
from governance.actors import Actor
from governance.forms import show_refusals_on
from governance.models import Scope, Team
from governance.views.base import console_view, edits_team_data, go_to, posted


@console_view
def tool_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    context = {
        "tools": Tool.objects.visible_to(actor).order_by("name"),
        "builtins": list(BUILTINS),
        "policy": AskPolicy.current(),
        "spent": spent_today(actor.workspace),
        "has_model": settings.SECONDED_LANGUAGE_MODEL is not None,
    }
    return render(request, "assistant/tools.html", context)


@sensitive_post_parameters("secret")
@console_view
@edits_team_data
def tool_page(request: HttpRequest, actor: Actor, pk: UUID | None = None) -> HttpResponse:
    actor.require(Scope.ADMIN)
    tool = Tool.objects.visible_to(actor).find(pk) if pk else None
    form = ToolForm(posted(request), tool, Team.objects.visible_to(actor).order_by("name"))
    if form.is_valid():
        with show_refusals_on(form):
            if tool is None:
                tools.create_tool(actor=actor, **form.tool_fields)
            elif form.tool_fields:
                tools.change_tool(actor=actor, tool=tool, **form.tool_fields)
            messages.success(request, _("Saved."))
            return go_to(actor, "tools")
    if form.data.get("secret") and "secret" not in form.errors:
        form.add_error("secret", _("Type the secret again: it is never sent back to the browser."))
    return render(request, "assistant/tool.html", {"form": form, "tool": tool})


@require_POST
@console_view
def delete(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    tools.delete_tool(actor=actor, tool=Tool.objects.visible_to(actor).find(pk))
    return go_to(actor, "tools")
