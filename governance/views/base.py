from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import wraps
from typing import Any, Concatenate, ParamSpec, cast

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import translation
from django.views.decorators.http import require_http_methods

from governance import admission, zones
from governance.actors import Actor
from governance.errors import Refusal
from governance.links import page_path
from governance.models import User, Via, memberships_of
from governance.tenancy import workspace_scope
from governance.views.closed import disable_refused_forms

P = ParamSpec("P")

PAGE_SIZE = 50
LAST_WORKSPACE = "workspace"


def console_view(
    view: Callable[Concatenate[HttpRequest, Actor, P], HttpResponseBase],
) -> Callable[..., HttpResponseBase]:
    """Run a page in the workspace that its path names, as the signed-in person's membership there."""

    @login_required
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def page(request: Any, workspace: str, **kwargs: Any) -> HttpResponseBase:
        request.memberships = memberships_of(cast(User, request.user))
        member = next((each for each in request.memberships if each.workspace.slug == workspace), None)
        if member is None:
            raise Http404
        if len(request.memberships) > 1 and request.session.get(LAST_WORKSPACE) != workspace:
            request.session[LAST_WORKSPACE] = workspace
        request.actor = actor = Actor.of(member, via=Via.CONSOLE)
        _choose_language(request, actor)
        with zones.viewing(actor.workspace, zones.viewers_zone(request, member.user, actor.workspace)):
            try:
                urgency = admission.urgency_of(view, request.method)
                admission.await_turn(urgency, workspace=actor.workspace.pk, caller=member.pk)
                with nullcontext() if admission.is_stepwise(view) else workspace_scope(actor.workspace.pk):
                    response = view(request, actor, **kwargs)  # type: ignore[call-arg]
            except Refusal as refusal:
                return render(request, "refusal.html", {"detail": refusal.detail}, status=refusal.status)
        if actor.workspace.delete_at:
            disable_refused_forms(request, response)
        return response

    return page


def _choose_language(request: HttpRequest, actor: Actor) -> None:
    """The reader's choice, in this browser or in any, comes first, then the workspace's, then the browser's."""
    if settings.LANGUAGE_COOKIE_NAME in request.COOKIES:
        return
    if actor.member.user.language or actor.workspace.language != settings.LANGUAGE_CODE:
        translation.activate(actor.member.user.language or actor.workspace.language)


def go_to(actor: Actor, name: str, *arguments: object) -> HttpResponse:
    return redirect(page_path(actor, name, *arguments))


def page_of(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any]) -> Page[Any]:
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


def posted(request: HttpRequest) -> Any:
    """What to bind a form to. `request.POST or None` would take a form with only empty fields for no form."""
    return request.POST if request.method == "POST" else None
