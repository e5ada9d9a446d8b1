from typing import cast

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance.actions.cli_login import approve_login, find_login, refuse_login
from governance.actors import AGENT_SCOPES, Actor
from governance.errors import NotFound, Refusal
from governance.forms import show_refusals_on
from governance.forms.keys import SCOPE_MEANINGS, ApprovalForm
from governance.models import User, Via, memberships_of
from governance.models.memberships import why_in_none
from governance.views.base import posted, refusal_page


@login_required
def approve(request: HttpRequest, ticket: str) -> HttpResponse:
    try:
        return _ask(request, cast(User, request.user), ticket)
    except Refusal as refusal:
        return refusal_page(request, refusal)


def _ask(request: HttpRequest, user: User, ticket: str) -> HttpResponse:
    login = find_login(ticket)
    if "refuse" in request.POST:
        refuse_login(user=user, ticket=ticket)
        return render(request, "governance/login_answered.html", {"approved": False})
    memberships = memberships_of(user)
    if not memberships:
        raise NotFound(why_in_none(user))
    form = ApprovalForm(posted(request), memberships)
    if form.is_valid():
        with show_refusals_on(form):
            actor = Actor.of(form.cleaned_data["workspace"], via=Via.CONSOLE)
            approve_login(actor=actor, ticket=ticket, code=form.cleaned_data["code"])
            return render(request, "governance/login_answered.html", {"approved": True})
    page = {
        "form": form,
        "machine": login.machine,
        "scopes": [(scope, SCOPE_MEANINGS[scope]) for scope in login.scopes],
        "is_strong": not AGENT_SCOPES.issuperset(login.scopes),
    }
    return render(request, "governance/approve_login.html", page)
