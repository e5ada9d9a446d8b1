"""Opening and editing a draft."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from governance.actors import Actor
from governance.admission import only_reads
from governance.forms import show_refusals_on
from governance.inputs.text import printable
from governance.models import Right, Team
from governance.views.base import console_view, edits_private_data, edits_team_data, go_to, mention_merge, posted
from knowledge.diffs import compare
from knowledge.models import Collection, Entry
from memory.models import Memory
from recall.delivery.reads import read_versions
from recall.models import Outcome
from reviews.actions.edit import edit_draft
from reviews.actions.from_existing import accept_outcome, copied_from_help, version_to_restore
from reviews.actions.propose import propose
from reviews.actions.re_review import ask_to_enable
from reviews.actions.suggestions import dismiss_suggestion
from reviews.detail import PromotionDetail
from reviews.drafts.sources import MAX_SOURCES
from reviews.forms import DraftForm, NextRevisionForm, SourcesForm
from reviews.models import Promotion, Status
from reviews.revisions import MAX_BODY
from reviews.suggestions import suggestions_for


@console_view
def promote(request: HttpRequest, actor: Actor) -> HttpResponse:
    memories = _chosen(actor, request.GET.getlist("memory"))
    form = SourcesForm(posted(request), _collections(actor), memories)
    if memories and form.is_valid():
        with show_refusals_on(form):
            collection = form.cleaned_data["collection"]
            promotion = propose(
                actor=actor, collection=collection, memories=memories, excerpts=form.excerpts, said=form.said
            )
            if not promotion.is_open:
                messages.info(request, _("These memories are already published, and have not changed since."))
            return go_to(actor, "promotion", promotion.pk)
    sources = [(memory, form[memory.pk.hex], memory.said and form[f"said-{memory.pk.hex}"]) for memory in memories]
    return render(request, "reviews/promote.html", {"form": form, "sources": sources})


@console_view
@edits_private_data
@edits_team_data
def write(request: HttpRequest, actor: Actor, entry_id: UUID | None = None) -> HttpResponse:
    entry = Entry.objects.visible_to(actor).find(entry_id) if entry_id else None
    initial: dict[str, Any] = {"collection": "general"}
    current = None
    if entry:
        asked = request.GET.get("rollback_to", "")[:6]
        start = version_to_restore(actor, entry, int(asked)) if asked.isdecimal() else entry.current
        read_versions(actor, [entry.current])
        initial, current = (DraftForm.values_of(version, entry.collection) for version in (start, entry.current))
    if "help" in request.GET:
        initial |= copied_from_help(request.GET["help"])
    collections = _collections(actor, entry.collection if entry else None)
    form = DraftForm(posted(request), collections, _teams(actor), current=current, initial=initial)
    if form.is_valid():
        with show_refusals_on(form):
            given = form.as_changes(form.cleaned_data)
            base_version = entry.current.number if entry else None
            promotion = propose(actor=actor, entry=entry, base_version=base_version, **given)
            mention_merge(request, form)
            return go_to(actor, "promotion", promotion.pk)
    return render(request, "reviews/edit.html", {"form": form, "entry": entry})


@console_view
@edits_team_data
def edit(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    promotion = Promotion.objects.visible_to(actor).find(pk)
    promotion.require_status(Status.DRAFT, Status.IN_REVIEW)
    detail, current, entry = PromotionDetail(actor, promotion), promotion.current, promotion.entry
    collections = _collections(actor, current.collection)
    form = NextRevisionForm(posted(request), collections, _teams(actor), promotion, detail.base)
    if form.is_valid():
        with show_refusals_on(form):
            based_on: dict[str, Any] = {"revision": current.number, "base_version": entry and entry.current.number}
            edit_draft(actor=actor, promotion=promotion, **based_on, **form.as_changes(form.changes))
            mention_merge(request, form)
            return go_to(actor, "promotion", pk)

    context: dict[str, Any] = {"form": form, "promotion": promotion, "detail": detail}
    if entry and detail.base and promotion.is_stale:
        read_versions(actor, [entry.current])
        context["meanwhile"] = compare(detail.base, entry.current)
    return render(request, "reviews/edit.html", context)


@require_POST
@console_view
@only_reads
def preview(request: HttpRequest, actor: Actor) -> HttpResponse:
    body, applies_when, not_when = (
        printable(request.POST.get(name, "")[:MAX_BODY]) for name in ("body", "applies_when", "not_when")
    )
    terms = {"applies_when": applies_when.strip().splitlines()[:50], "not_when": not_when.strip().splitlines()[:50]}
    return render(request, "reviews/parts/preview.html", {"body": body, "terms": terms})


@console_view
def suggestions(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method == "POST":
        dismiss_suggestion(actor=actor, memories=_chosen(actor, request.POST.getlist("memory")))
        return go_to(actor, "suggestions")
    return render(request, "reviews/suggestions.html", {"suggestions": suggestions_for(actor)})


@require_POST
@console_view
def enable(request: HttpRequest, actor: Actor, entry_id: UUID) -> HttpResponse:
    return go_to(
        actor, "promotion", ask_to_enable(actor=actor, entry=Entry.objects.visible_to(actor).find(entry_id)).pk
    )


@require_POST
@console_view
def accept(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    promotion = accept_outcome(actor=actor, outcome=Outcome.objects.visible_to(actor).find(pk))
    return go_to(actor, "promotion", promotion.pk)


def _chosen(actor: Actor, ids: list[str]) -> list[Memory]:
    return [Memory.objects.visible_to(actor).find(pk) for pk in list(dict.fromkeys(ids))[: MAX_SOURCES + 1]]


def _collections(actor: Actor, current: Collection | None = None) -> list[Collection]:
    return [*Collection.objects.where(actor.member, may=Right.PROPOSE).order_by("name"), *filter(None, [current])]


def _teams(actor: Actor) -> QuerySet[Team]:
    return Team.objects.visible_to(actor).order_by("name")
