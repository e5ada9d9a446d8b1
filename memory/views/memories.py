from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from governance.actors import Actor
from governance.forms import show_refusals_on
from governance.views.base import console_view, edits_private_data, go_to, mention_merge, page_of, posted
from memory.actions.edit import edit_memory
from memory.actions.erase import MAX_AT_ONCE, erase_memories, erase_memory, memories_to_forget, preview_losses
from memory.actions.flag import unflag_memory
from memory.actions.remember import remember
from memory.forms import ForgetForm, MemoryFilterForm, MemoryForm
from memory.lessons import Lesson
from memory.models import Event, Kind, Layer, Memory, Status
from memory.statistics import statistics_for

SIGHTINGS_SHOWN = 20
EVENTS_SHOWN = 20


@console_view
def memories(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = MemoryFilterForm(request.GET)
    wanted = form.cleaned_data if form.is_valid() else {}
    rows = Memory.objects.listed(actor, **wanted).select_related("agent").with_sightings()
    context = {
        "form": form,
        "is_filtered": any(wanted.values()),
        "page": page_of(request, rows.order_by("-created_at")),
    }
    return render(request, "memory/list.html", context)


@console_view
def new_memory(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = MemoryForm(posted(request))
    if form.is_valid():
        with show_refusals_on(form):
            memory, is_new = remember(actor=actor, lesson=Lesson(**form.cleaned_data))
            if memory.survivor.archived_at:
                messages.warning(request, _("You already had this memory. Repeating it leaves it in the archive."))
                return go_to(actor, "memory", memory.survivor.pk)  # Its page has the button that brings it back.
            messages.success(request, _("Remembered.") if is_new else _("You already had this memory."))
            return go_to(actor, "memory", memory.pk)
    return render(request, "memory/form.html", {"form": form})


@console_view
def memory_page(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    memory = Memory.objects.visible_to(actor).with_sightings().find(pk)
    events = Event.objects.filter(derivations__memory=memory).order_by("occurred_at", "sequence")
    context = {
        "memory": memory,
        "page": page_of(request, memory.history.all()),
        "sightings": memory.sightings.filter(is_superseded=False)[:SIGHTINGS_SHOWN],
        "events": events[:EVENTS_SHOWN],
    }
    return render(request, "memory/detail.html", context)


@console_view
@edits_private_data
def edit(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    memory = Memory.objects.visible_to(actor).find(pk)
    form = MemoryForm(posted(request), current=MemoryForm.values_of(memory))
    if form.is_valid():
        with show_refusals_on(form):
            edit_memory(actor=actor, memory=memory, **form.changes)
            mention_merge(request, form)
            return go_to(actor, "memory", pk)
    return render(request, "memory/form.html", {"form": form, "memory": memory})


@require_POST
@console_view
def keep(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    edit_memory(actor=actor, memory=Memory.objects.visible_to(actor).find(pk), expires_at=None)
    messages.success(request, _("Kept. It no longer expires."))
    return go_to(actor, "memory", pk)


@require_POST
@console_view
def set_audience(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    edit_memory(actor=actor, memory=Memory.objects.visible_to(actor).find(pk), is_open="open" in request.POST)
    return go_to(actor, "memory", pk)


@require_POST
@console_view
def pin(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    edit_memory(actor=actor, memory=Memory.objects.visible_to(actor).find(pk), pinned="pinned" in request.POST)
    return go_to(actor, "memory", pk)


@console_view
def forget(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Show what a filter or the ticked boxes name, and then erase exactly what was shown."""
    form = ForgetForm(request.POST if request.method == "POST" else request.GET)
    if not (form.is_valid() and any(form.cleaned_data.values())):
        messages.warning(request, _("Tick some memories first, or filter the list."))
        return go_to(actor, "memories")
    wanted = {name: value for name, value in form.cleaned_data.items() if value}
    matches = memories_to_forget(actor, ids=wanted.pop("memory", None), **wanted)
    count = matches.count()
    if request.method != "POST":
        shown = list(matches.select_related("agent").order_by("-created_at")[:MAX_AT_ONCE])
        context = {"memories": shown, "count": count, "losses": preview_losses(actor, shown)}
        return render(request, "memory/forget.html", context)
    job = erase_memories(actor=actor, memories=matches)
    messages.success(
        request, ngettext("Erased %(count)d memory.", "Erased %(count)d memories.", count) % {"count": count}
    )
    return go_to(actor, "job", job.pk) if job else go_to(actor, "memories")


@console_view
def statistics(request: HttpRequest, actor: Actor) -> HttpResponse:
    counts = statistics_for(actor)

    def rows(
        groups: Mapping[str, int], field: str, labels: Mapping[Any, Any], prefix: str = ""
    ) -> list[tuple[str, int, str]]:
        return [
            (labels.get(name, name), n, urlencode({field: prefix + name}) if name else "") for name, n in groups.items()
        ]

    groups = {
        _("Kind"): rows(counts.by_kind, "kind", dict(Kind.choices)),
        _("Project"): rows(counts.by_project, "where", {"": _("none")}, prefix="project="),
        _("Written by"): rows(counts.by_agent, "agent", {"": _("you")}),
        _("Layer"): rows(counts.by_layer, "layer", dict(Layer.choices)),
        _("Status"): rows(counts.by_status, "status", dict(Status.choices)),
    }
    return render(request, "memory/statistics.html", {"counts": counts, "groups": groups})


@console_view
def erase(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    memory = Memory.objects.visible_to(actor).find(pk)
    if request.method != "POST":
        return render(request, "memory/erase.html", {"memory": memory, "losses": preview_losses(actor, [memory])})
    erase_memory(actor=actor, memory=memory)
    messages.success(request, _("Erased."))
    return go_to(actor, "memories")


@require_POST
@console_view
def unflag(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    unflag_memory(actor=actor, memory=Memory.objects.visible_to(actor).find(pk))
    messages.success(request, _("It is back in recall."))
    return go_to(actor, "memory", pk)
