from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from governance.actors import Actor
from governance.console.links import page_path
from governance.views.base import PAGE_SIZE, console_view, go_to, page_of
from memory.actions.erase import erase_session, preview_losses
from memory.actions.sessions import is_paused, set_capture
from memory.models import Event, Memory, Session, State


@console_view
def sessions(request: HttpRequest, actor: Actor) -> HttpResponse:
    rows = Session.objects.visible_to(actor).select_related("agent").with_summary().order_by("-active_at")
    return render(request, "memory/sessions.html", {"page": page_of(request, rows), "is_paused": is_paused(actor)})


@require_POST
@console_view
def capture(request: HttpRequest, actor: Actor) -> HttpResponse:
    set_capture(actor=actor, paused="paused" in request.POST)
    return go_to(actor, "sessions")


@console_view
def replay(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    session = Session.objects.visible_to(actor).with_summary().find(pk)
    page = page_of(request, session.events.prefetch_related("derivations__memory").order_by("sequence"))
    states = dict(State.choices)
    captured = {each.memory: None for event in page for each in event.derivations.all()}
    context = {
        "session": session,
        "page": page,
        "events": [(event, states.get(event.name, event.name)) for event in page],
        "memories": list(captured),
    }
    return render(request, "memory/session.html", context)


@console_view
def event(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    """Go to the page of the replay that has it."""
    found = Event.objects.visible_to(actor).find(pk)
    page = Event.objects.filter(session=found.session_id, sequence__lt=found.sequence).count() // PAGE_SIZE + 1
    return redirect(f"{page_path(actor, 'session', found.session_id)}?page={page}#event-{found.sequence}")


@console_view
def erase(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    session = Session.objects.visible_to(actor).with_summary().find(pk)
    if request.method != "POST":
        losses = preview_losses(actor, list(Memory.objects.filter(derivations__event__session=session).distinct()))
        return render(request, "memory/erase_session.html", {"session": session, "losses": losses})
    erase_session(actor=actor, session=session, with_memories="memories" in request.POST)
    messages.success(request, _("Erased."))
    return go_to(actor, "sessions")
