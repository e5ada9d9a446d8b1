"""Grants on a collection or an entry, and what comes of them."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.admission import urgent
from governance.forms import show_refusals_on
from governance.forms.access import GivingBackForm
from governance.forms.members import MemberFilterForm
from governance.grants import grantees_of, grants_on
from governance.models import Member, Right, Team
from governance.views.base import console_view, edits_team_data, go_to, page_of, posted
from knowledge import explain_access
from knowledge.actions.collections import (
    change_collection,
    collection_called,
    grant,
    is_manager,
    require_manager,
    restrict,
)
from knowledge.forms.access import GrantForm, RestrictForm
from knowledge.models import Collection, Entry
from knowledge.verbs import Verb


@console_view
@urgent
@edits_team_data
def grants(request: HttpRequest, actor: Actor, slug: str = "", pk: UUID | None = None) -> HttpResponse:
    target = _managed(actor, slug, pk)
    held = sorted(grants_on(target), key=lambda each: (each.team is None, each.grantee.name.casefold()))
    members = Member.objects.visible_to(actor).present().order_by("name")
    form = GrantForm(posted(request), held, list(members), list(Team.objects.visible_to(actor).order_by("name")))
    if form.is_valid():
        with show_refusals_on(form):
            grantee, right = form.cleaned_data["grantee"], form.cleaned_data["right"]
            right = None if "take_away" in request.POST else right
            grant(actor=actor, target=target, grantee=grantee, right=right)
            message = _("%(name)s is granted “%(right)s”.") if right else _("%(name)s has no grant here now.")
            messages.success(request, message % {"name": grantee.name, "right": right and right.label})
            return redirect(request.get_full_path()) if _still_manages(actor, target) else go_to(actor, "collections")
    page = page_of(request, held)
    rows = [(each, GrantForm(None, [each])) for each in page]
    context = {"form": form, "page": page, "rows": rows, "rights": list(Right)}
    context["is_unattended"] = bool(slug) and not Member.objects.filter(target.holders_of(Right.REVIEW))
    return render(request, "knowledge/grants.html", _about(target) | context)


@console_view
def readers(request: HttpRequest, actor: Actor, slug: str = "", pk: UUID | None = None) -> HttpResponse:
    target, form = _managed(actor, slug, pk), MemberFilterForm(request.GET)
    wanted = {name: form.cleaned_data[name] for name in ("q", "role")} if form.is_valid() else {}
    members = explain_access.readers_of(actor, target).filter(pk__in=Member.objects.matching(**wanted))
    page = page_of(request, members.order_by("name", "pk"))
    agents = explain_access.agents_of(actor, list(page))
    rows = [(each, agents[each.member.pk]) for each in explain_access.explain(list(page), [target])]
    context = {"form": form, "is_filtered": any(wanted.values()), "page": page, "rows": rows}
    return render(request, "knowledge/readers.html", _about(target) | context)


@console_view
def granted_entries(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    collection = collection_called(actor, slug)
    page = page_of(request, explain_access.granted_entries_in(actor, collection).order_by("-created_at", "pk"))
    return render(request, "knowledge/granted_entries.html", {"collection": collection, "page": page})


@console_view
@urgent
@edits_team_data
def restriction(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    """The button says which way, so that a page left open cannot undo what a colleague did meanwhile."""
    collection = collection_called(actor, slug)
    is_lifting = "lift" in request.POST if request.method == "POST" else collection.is_restricted
    form = GivingBackForm(posted(request), collection, Verb.RESTRICTED) if is_lifting else RestrictForm(posted(request))
    affected = explain_access.relying_on_role(actor, collection)
    if form.is_valid():
        with show_refusals_on(form):
            if is_lifting:
                change_collection(actor=actor, collection=collection, is_restricted=False)
                messages.success(request, _("Roles give their rights here again."))
            else:
                restrict(actor=actor, collection=collection, **form.cleaned_data)
                messages.success(request, _("Restricted. Only grants count here now."))
            return go_to(actor, "collection-grants", slug)
    page = page_of(request, affected.order_by("name", "pk"))
    context = {
        "collection": collection,
        "form": form,
        "page": page,
        "shifts": explain_access.changes_if_toggled(list(page), collection),
        "is_affected": affected.filter(pk=actor.member.pk).exists(),
        "has_reviewers": Member.objects.active().filter(grantees_of(collection, Right.REVIEW)).exists(),
    }
    return render(request, "knowledge/restriction.html", context)


@console_view
def member_access(request: HttpRequest, actor: Actor, pk: UUID, single_entries: bool = False) -> HttpResponse:
    member = explain_access.member_in_question(actor, pk)
    entries = explain_access.entries_granted_to(actor, member).order_by("-created_at", "pk")
    page = page_of(request, entries if single_entries else Collection.objects.visible_to(actor).order_by("name", "pk"))
    context = {
        "frame": "governance/admin.html" if actor.is_admin else "knowledge/base.html",
        "member": member,
        "agents": explain_access.agents_of(actor, [member])[member.pk],
        "single_entries": single_entries,
        "entry_count": entries.count(),
        "page": page,
        "rows": explain_access.explain([member], list(page)),
    }
    return render(request, "knowledge/member_access.html", context)


def _managed(actor: Actor, slug: str, pk: UUID | None) -> explain_access.Target:
    entries = Entry.objects.visible_to(actor).select_related("current", "collection")
    target = entries.find(pk) if pk else collection_called(actor, slug)
    require_manager(actor, target)
    return target


def _still_manages(actor: Actor, target: explain_access.Target) -> bool:
    """They may have just given up their own grant."""
    actor.member.known_grants.clear()
    return type(target).objects.visible_to(actor).filter(pk=target.pk).exists() and is_manager(actor, target)


def _about(target: explain_access.Target) -> dict[str, Any]:
    if isinstance(target, Entry):
        return {"frame": "recall/base.html", "entry": target, "collection": target.collection}
    return {"frame": "knowledge/base.html", "collection": target}
