from uuid import UUID

from django.contrib import messages
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from governance.actions.keys import IssuedKey, create_key, revoke_key, rotate_key, stop_agent
from governance.actors import AGENT_SCOPES, Actor
from governance.admission import urgent
from governance.forms import show_refusals_on
from governance.forms.keys import AgentKeyForm, KeyForm, RotationForm
from governance.models import Agent, Key, Scope
from governance.models.keys import KeyQuerySet
from governance.views.base import console_view, go_to, page_of, posted


@console_view
def own_keys(request: HttpRequest, actor: Actor) -> HttpResponse:
    is_personal = "personal" in request.POST
    for_agent = AgentKeyForm(None if is_personal else posted(request), actor.scopes & AGENT_SCOPES)
    personal = KeyForm(posted(request) if is_personal else None, actor.scopes, prefix="own")
    form = personal if is_personal else for_agent
    if form.is_valid():
        with show_refusals_on(form):
            asked = dict(form.cleaned_data)
            return _show_once(
                request, create_key(actor=actor, member=actor.member, agent_name=asked.pop("agent", ""), **asked)
            )
    keys = _shown(request, Key.objects.visible_to(actor).filter(member=actor.member))
    context = {
        "for_agent": for_agent,
        "personal": personal,
        "page": page_of(request, keys.order_by(F("agent__name").asc(nulls_last=True), "-created_at")),
    }
    return render(request, "governance/keys.html", context)


@console_view
def all_keys(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    keys = _shown(request, Key.objects.visible_to(actor)).order_by("member__name", "-created_at")
    return render(request, "governance/all_keys.html", {"page": page_of(request, keys)})


@console_view
@urgent
def key_page(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    key = Key.objects.visible_to(actor).find(pk)
    form = RotationForm(posted(request))
    if form.is_valid():
        with show_refusals_on(form):
            return _show_once(request, rotate_key(actor=actor, key=key, **form.cleaned_data))
    return render(request, "governance/key.html", {"key": key, "form": form, "is_own": key.member == actor.member})


@require_POST
@console_view
@urgent
def revoke(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    key = revoke_key(actor=actor, key=Key.objects.visible_to(actor).find(pk))
    messages.success(request, _("The key ending in %(hint)s no longer works.") % {"hint": key.hint})
    return go_to(actor, "keys" if key.member == actor.member else "all-keys")


@require_POST
@console_view
@urgent
def stop_agent_keys(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    agent = stop_agent(actor=actor, agent=Agent.objects.visible_to(actor).find(pk))
    messages.success(request, _("%(name)s has no key now. Its memories are still yours.") % {"name": agent.name})
    return go_to(actor, "keys")


def _shown(request: HttpRequest, keys: KeyQuerySet) -> QuerySet[Key]:
    return keys.exclude(pk__in=keys.in_force()) if "ended" in request.GET else keys.in_force()


def _show_once(request: HttpRequest, issued: IssuedKey) -> HttpResponse:
    """Not after a redirect, for which the key would have to be stored."""
    return render(request, "governance/new_key.html", {"key": issued.key, "token": issued.token})
