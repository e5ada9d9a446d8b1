from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from governance.actors import Actor, require_admin
from governance.admission import urgent
from governance.forms import ConsoleForm, show_refusals_on
from governance.models import Member, Right
from governance.views.base import console_view, edits_team_data, go_to, page_of, posted
from knowledge import help as builtin
from knowledge.actions.conflicts import mark_conflict
from knowledge.actions.entries import disable_entry, hand_over
from knowledge.actions.retract import purge_entry, retract_entry
from knowledge.models import Collection, Entry
from knowledge.models.entries import EntryQuerySet
from recall import forms
from recall.delivery.exposure import exposure_of
from recall.library.entry_detail import EntryDetail

OFFERED_ENTRIES = 500


@console_view
def knowledge(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Titles only, so there is no receipt to leave."""
    visible = Entry.objects.visible_to(actor)
    collections = Collection.objects.where(actor.member, may=Right.VIEW).order_by("name")
    form = forms.EntryFilterForm(
        request.GET, collections, Member.objects.filter(pk__in=visible.values("owner")).order_by("name")
    )
    wanted = form.cleaned_data if form.is_valid() else {}
    entries = _filtered(visible, **wanted).select_related("current", "collection", "owner").defer("current__body")
    context = {"form": form, "is_filtered": any(wanted.values()), "page": page_of(request, entries)}
    return render(request, "recall/knowledge.html", context)


def _filtered(entries: EntryQuerySet, words: str = "", **wanted: Any) -> EntryQuerySet:
    for word in words.split():
        entries = entries.filter(current__title__icontains=word)
    if not wanted.get("expires_before"):
        return entries.matching(**wanted).order_by("-current__created_at")
    # Many terms end at the same midnight, and pages must not shuffle them.
    return (entries if wanted["status"] else entries.live()).matching(**wanted).order_by("current__expires_at", "pk")


@console_view
def entry_page(request: HttpRequest, actor: Actor, pk: UUID, number: int | None = None) -> HttpResponse:
    entry = _entry(actor, pk)
    detail = EntryDetail(actor, entry, number)
    is_reviewer = entry.allows(actor.member, Right.REVIEW)
    is_owner = entry.owner == actor.member
    page = page_of(request, detail.versions)
    retractions = detail.retractions.filter(version__in=[each.pk for each in page])
    context = {
        "entry": entry,
        "detail": detail,
        "page": page,
        "version": detail.version,
        "diff": detail.diff() if "diff" in request.GET else None,
        "corrections": [(each, each.replacement_for(actor)) for each in retractions],
        "may_propose": entry.allows(actor.member, Right.PROPOSE),
        "is_reviewer": is_reviewer,
        "may_look_after": is_owner or is_reviewer,
        "may_hand_over": is_owner or actor.is_admin or entry.allows(actor.member, Right.MANAGE),
    }
    return render(request, "recall/entry.html", context)


@console_view
def exposure(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    entry = _entry(actor, pk)
    readers = exposure_of(actor, entry)
    affected = [reader for reader in readers if reader.retracted]
    context = {
        "entry": entry,
        "page": page_of(request, readers),
        "affected": len(affected),
        "told": sum(each.told for each in affected),
    }
    return render(request, "recall/exposure.html", context)


@console_view
@urgent
@edits_team_data
def retract(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    entry = _entry(actor, pk)
    form = forms.RetractForm(posted(request), entry, _others(actor, entry))
    if form.is_valid():
        with show_refusals_on(form):
            retract_entry(actor=actor, entry=entry, **form.cleaned_data)
            messages.success(request, _("Retracted. Each reader's next pack opens with the correction."))
            return go_to(actor, "exposure", pk)
    readers = len(exposure_of(actor, entry))
    return render(request, "recall/retract.html", {"entry": entry, "form": form, "readers": readers})


@console_view
def purge(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    entry, form = _entry(actor, pk), ConsoleForm(posted(request))
    require_admin(actor)
    if form.is_valid():
        with show_refusals_on(form):
            purge_entry(actor=actor, entry=entry)
            return go_to(actor, "entry", pk)
    return render(request, "recall/purge.html", {"entry": entry, "form": form})


@require_POST
@console_view
@urgent
def disable(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    disable_entry(actor=actor, entry=_entry(actor, pk))
    return go_to(actor, "entry", pk)


@console_view
@edits_team_data
def new_owner(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    entry = _entry(actor, pk)
    able = Member.objects.filter(entry.holders_of(Right.PROPOSE)).exclude(pk=entry.owner_id)
    form = forms.HandOverForm(posted(request), entry, able.order_by("name"))
    if form.is_valid():
        with show_refusals_on(form):
            if form.changes:
                hand_over(actor=actor, entry=entry, **form.changes)
            return go_to(actor, "entry", pk)
    return render(request, "recall/hand_over.html", {"entry": entry, "form": form})


@console_view
def new_conflict(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    entry = _entry(actor, pk)
    form = forms.ConflictForm(posted(request), _others(actor, entry))
    if form.is_valid():
        with show_refusals_on(form):
            sides = (entry, form.cleaned_data["other"])
            return go_to(
                actor, "conflict", mark_conflict(actor=actor, entries=sides, note=form.cleaned_data["note"]).pk
            )
    return render(request, "recall/new_conflict.html", {"entry": entry, "form": form})


@console_view
def help_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    language = "zh-hans" if get_language() == "zh-hans" else "en"
    return render(
        request, "recall/help.html", {"articles": [each for each in builtin.articles() if each.language == language]}
    )


def _entry(actor: Actor, pk: UUID) -> Entry:
    return Entry.objects.visible_to(actor).select_related("current", "collection", "owner").find(pk)


def _others(actor: Actor, entry: Entry) -> QuerySet[Entry]:
    others = Entry.objects.visible_to(actor).live().exclude(pk=entry.pk).select_related("current")
    return others.defer("current__body").order_by("-current__created_at")[:OFFERED_ENTRIES]
