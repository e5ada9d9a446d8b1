from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from governance import admission
from governance.actors import Actor
from governance.console import double_submit, time_zones
from governance.console.closed_workspace import disable_refused_forms
from governance.console.links import page_path
from governance.console.typed_text import typed_in
from governance.db import locks
from governance.errors import Forbidden, Refusal, TryLater, Unavailable
from governance.forms import EditForm
from governance.models import User, Via, memberships_of
from governance.tenancy import workspace_scope

P = ParamSpec("P")
View = Callable[Concatenate[HttpRequest, Actor, P], HttpResponseBase]

PAGE_SIZE = 50
LAST_WORKSPACE = "workspace"


def console_view(view: View[P]) -> Callable[..., HttpResponseBase]:
    """Run a page in the workspace that its path names, as the signed-in person's membership there."""

    @_signed_in
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def page(request: Any, workspace: str, **kwargs: Any) -> HttpResponseBase:
        request.memberships = memberships_of(cast(User, request.user))
        member = next((each for each in request.memberships if each.workspace.slug == workspace), None)
        if member is None:
            if answer := double_submit.earlier_redirect(request):
                return answer
            raise Http404
        if len(request.memberships) > 1 and request.session.get(LAST_WORKSPACE) != workspace:
            request.session[LAST_WORKSPACE] = workspace
        request.actor = actor = Actor.of(member, via=Via.CONSOLE)
        _choose_language(request, actor)
        with time_zones.use_time_zones(actor.workspace, time_zones.viewers_zone(request, member.user, actor.workspace)):
            try:
                with _unsaid_if_undone(request):
                    response = _in_its_turn(view, request, actor, kwargs)
            except Refusal as refusal:
                return refusal_page(request, refusal)
        if actor.workspace.delete_at:
            disable_refused_forms(request, response)
        return response

    return page


@contextmanager
def _unsaid_if_undone(request: HttpRequest) -> Iterator[None]:
    """A transaction can be refused as it ends, after its view has said “Saved”."""
    try:
        yield
    except Exception:
        if request.method == "POST":
            list(messages.get_messages(request))  # Reading them discards them.
        raise


def _in_its_turn(view: Any, request: HttpRequest, actor: Actor, path: dict[str, Any]) -> HttpResponseBase:
    urgency, is_stepwise = admission.urgency_of(view, request.method), admission.has_own_transactions(view)
    admission.await_turn(urgency, workspace=actor.workspace.pk, caller=actor.member.pk)
    respond: Callable[[], HttpResponseBase] = partial(view, request, actor, **path)
    if urgency is not admission.Urgency.READ and double_submit.token_of(request):
        return double_submit.answer_once(request, actor, respond, is_stepwise=is_stepwise)
    with nullcontext() if is_stepwise else workspace_scope(actor.workspace.pk):
        return respond()


def _signed_in(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Like `login_required`, whose redirect would drop what someone typed before their session ended."""
    redirecting = login_required(view)

    @wraps(view)
    def page(request: HttpRequest, **path: Any) -> HttpResponseBase:
        if request.user.is_authenticated or not (double_submit.token_of(request) and typed_in(request)):
            return redirecting(request, **path)
        detail = _("You have been signed out, so nothing was changed. Sign in, then come back to this page.")
        context = {"detail": detail, "sign_in": reverse("sign-in"), "may_resend": True}
        return render(request, "refusal.html", context, status=Forbidden.status)

    return page


def edits_team_data(view: View[P]) -> View[P]:
    """For a view with an `EditForm`. A POST takes its action's lock first, so nothing that it reads can change."""

    def lock(actor: Actor) -> None:
        locks.lock_team()
        actor.workspace.refresh_from_db()

    return _locking(view, lock)


def edits_private_data(view: View[P]) -> View[P]:
    """The same for the member's own data. Where a view needs both, this goes above."""
    return _locking(view, lambda actor: locks.lock_private(actor.member.pk))


def _locking(view: View[P], lock: Callable[[Actor], None]) -> View[P]:
    @wraps(view)
    def locked(request: HttpRequest, actor: Actor, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        if request.method == "POST":
            lock(actor)
        return view(request, actor, *args, **kwargs)

    return locked


def refusal_page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    context = {
        "detail": refusal.detail,
        "may_resend": isinstance(refusal, TryLater | Unavailable | double_submit.OldPage),
    }
    response = render(request, "refusal.html", context, status=refusal.status)
    for name, value in refusal.headers.items():
        response[name] = value
    return response


def mention_merge(request: HttpRequest, form: EditForm) -> None:
    """For a text, which nobody has yet read as it now stands."""
    if form.has_changed_meanwhile():
        messages.info(request, _("It was changed while you were editing it. Both sets of changes are in it now."))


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
