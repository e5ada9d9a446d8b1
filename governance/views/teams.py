from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from governance.actions.members import change_team, create_team, delete_team
from governance.actors import Actor
from governance.forms import show_refusals_on
from governance.forms.members import TeamForm
from governance.models import Member, Scope, Team
from governance.views.base import console_view, edits_team_data, go_to, page_of, posted

MEMBERS_NAMED = 8


@console_view
def team_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    form = TeamForm(posted(request), _members(actor))
    if form.is_valid():
        with show_refusals_on(form):
            create_team(actor=actor, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return go_to(actor, "teams")
    first_few = Prefetch("members", _members(actor)[:MEMBERS_NAMED], to_attr="first_members")
    teams = Team.objects.visible_to(actor).annotate(size=Count("members")).prefetch_related(first_few).order_by("name")
    return render(request, "governance/teams.html", {"form": form, "page": page_of(request, teams)})


@console_view
@edits_team_data
def team_page(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    actor.require(Scope.ADMIN)
    team = Team.objects.visible_to(actor).find(pk)
    current = {"name": team.name, "members": team.members.order_by("name")}
    form = TeamForm(posted(request), _members(actor), current=current)
    if form.is_valid():
        with show_refusals_on(form):
            if form.changes:
                change_team(actor=actor, team=team, **form.changes)
            messages.success(request, _("Saved."))
            return go_to(actor, "teams")
    return render(request, "governance/team.html", {"team": team, "form": form})


@require_POST
@console_view
def delete(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    delete_team(actor=actor, team=Team.objects.visible_to(actor).find(pk))
    messages.success(request, _("The team has been deleted."))
    return go_to(actor, "teams")


def _members(actor: Actor) -> QuerySet[Member]:
    return Member.objects.visible_to(actor).present().order_by("name")
