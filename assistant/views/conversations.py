from dataclasses import replace
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from assistant.actions import runs
from assistant.actions.erase import erase_conversation
from assistant.detail import RunDetail, run_details
from assistant.forms import QuestionForm
from assistant.models import Gap, Run
from governance.actors import Actor
from governance.console.links import page_path
from governance.errors import Conflict, TooMany
from governance.forms import show_refusals_on
from governance.views.base import console_view, go_to, page_of, posted
from recall.delivery.corrections import note_told


@console_view
def start(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = QuestionForm(posted(request))
    if asked := _ask(actor, form):
        return asked
    runs = Run.objects.visible_to(actor).latest_of_each_conversation().select_related("agent")
    context = {
        "form": form,
        "page": page_of(request, runs),
        "has_model": settings.SECONDED_LANGUAGE_MODEL is not None,
        "open_gaps": Gap.objects.visible_to(actor).open().count(),
    }
    return render(request, "assistant/ask.html", context)


@console_view
def conversation(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    """A person can read what their agent asked, and confirm its calls, but does not speak in its session."""
    run = Run.objects.visible_to(actor).select_related("agent").find(pk)
    form = QuestionForm(None if run.by_agent else posted(request), initial={"context": run.context})
    if asked := _ask(actor, form, session=run.session):
        return asked
    page = page_of(request, Run.objects.in_conversation_of(run).order_by("-created_at"))
    shown = _shown(actor, run, list(page)[::-1])
    return render(request, "assistant/conversation.html", {"run": run, "runs": shown, "page": page, "form": form})


@console_view
def progress(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    """Polled while a run is at work. With nothing new it sends nothing, so the page keeps its focus."""
    run = Run.objects.visible_to(actor).find(pk)
    [shown] = _shown(actor, run, [run])
    if request.GET.get("seen") == shown.progress:
        return HttpResponse(status=204)
    return render(request, "assistant/run.html", {"shown": shown})


@require_POST
@console_view
def decide(request: HttpRequest, actor: Actor, pk: UUID, call: UUID) -> HttpResponse:
    act = runs.confirm_call if request.POST.get("button") == "confirm" else runs.decline_call
    try:
        act(actor=actor, run=Run.objects.visible_to(actor).find(pk), call=call)
    except (Conflict, TooMany) as refusal:
        messages.warning(request, refusal.detail)
    return back_to(actor, pk)


@require_POST
@console_view
def stop(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    runs.stop(actor=actor, run=Run.objects.visible_to(actor).find(pk))
    return back_to(actor, pk)


@require_POST
@console_view
def erase(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    erase_conversation(actor=actor, run=Run.objects.visible_to(actor).find(pk))
    messages.success(request, _("The conversation has been erased."))
    return go_to(actor, "ask")


def back_to(actor: Actor, pk: UUID) -> HttpResponse:
    return redirect(f"{page_path(actor, 'conversation', pk)}#run-{pk}")


def _ask(actor: Actor, form: QuestionForm, session: str = "") -> HttpResponse | None:
    if form.is_valid():
        with show_refusals_on(form):
            return back_to(actor, runs.ask(actor=actor, session=session, **form.cleaned_data).pk)
    return None


def _shown(actor: Actor, one: Run, runs: list[Run]) -> list[RunDetail]:
    """Ask has no client to acknowledge a correction, so its owner's seeing one counts."""
    shown = run_details(actor, runs)
    if not one.by_agent and (seen := {each.version_id for run in shown for each in run.corrections}):
        note_told(replace(actor, agent=one.agent), seen)
    return shown
