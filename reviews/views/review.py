"""The review page, and the buttons on it."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import date
from functools import partial
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from governance.actors import Actor
from governance.admission import urgent
from governance.errors import Refusal
from governance.forms import ConsoleForm, refusals_on
from governance.links import page_path
from governance.models import Member, Right
from governance.views.base import console_view, go_to, page_of
from knowledge.models import Entry
from reviews import forms
from reviews.actions import decide, discuss, edit, propose, queue
from reviews.actions.access import is_proposer, is_reviewer
from reviews.dossier import Dossier
from reviews.models import ModelCheck, Promotion, Status
from reviews.views.queue import TABS

REVISIONS_OFFERED = 20


def _assign(*, actor: Actor, assignee: UUID | None, **rest: Any) -> Promotion:
    member = Member.objects.visible_to(actor).find(assignee) if assignee else None
    return queue.assign(actor=actor, assignee=member, **rest)


def _revise_instead(*, actor: Actor, entry: UUID, **rest: Any) -> Promotion:
    return edit.edit_draft(actor=actor, entry=Entry.objects.visible_to(actor).find(entry), **rest)


def _trim(*, memory: UUID, said: list[str], **rest: Any) -> Promotion:
    return edit.edit_draft(said={memory: said}, **rest)


def _extend_trial(*, promotion: Promotion, until: date, **rest: Any) -> Promotion:
    terms = asdict(promotion.current.trial) if promotion.current.trial else {}
    return edit.edit_draft(promotion=promotion, trial=terms | {"until": until}, **rest)


BUTTONS: dict[str, tuple[type[ConsoleForm], Callable[..., Promotion]]] = {
    "submit": (forms.DecisionForm, decide.submit),
    "sign-off": (forms.SignOffForm, decide.sign_off),
    "request-changes": (forms.DecisionForm, decide.request_changes),
    "reject": (forms.DecisionForm, decide.reject),
    "withdraw": (forms.DecisionForm, decide.withdraw),
    "retry": (ConsoleForm, propose.retry_drafting),
    "strike": (forms.StrikeForm, edit.strike),
    "revise-instead": (forms.AimForm, _revise_instead),
    "trim": (forms.TrimForm, _trim),
    "widen": (forms.RevisionForm, partial(edit.edit_draft, trial=None)),
    "extend": (forms.ExtendForm, _extend_trial),
    "comment": (forms.CommentForm, discuss.comment_on),
    "doubt": (forms.DoubtForm, discuss.raise_doubt),
    "resolve": (forms.ResolveForm, discuss.resolve_doubt),
    "reproduce": (forms.ReproductionForm, discuss.confirm_reproduction),
    "waive": (forms.DecisionForm, discuss.waive_places),
    "claim": (ConsoleForm, queue.claim),
    "assign": (forms.AssignmentForm, _assign),
}


@console_view
def review(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    return _page(request, actor, Promotion.objects.visible_to(actor).find(pk))


@console_view
def wait_for_draft(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    is_drafting = Promotion.objects.visible_to(actor).find(pk).status == Status.DRAFTING
    return HttpResponse(status=204) if is_drafting else HttpResponseClientRefresh()


@console_view
def wait_for_check(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    """It offers a reload and does not force one, since the reader may be typing."""
    if Promotion.objects.visible_to(actor).find(pk).model_check == ModelCheck.PENDING:
        return HttpResponse(status=204)
    return render(request, "reviews/parts/checked.html", {"pk": pk})


@require_POST
@console_view
@urgent
def press(request: HttpRequest, actor: Actor, pk: UUID, button: str) -> HttpResponse:
    if button not in BUTTONS:
        raise Http404
    promotion = Promotion.objects.visible_to(actor).find(pk)
    shape, act = BUTTONS[button]
    form = shape(request.POST)
    if form.is_valid():
        with refusals_on(form):
            after = act(actor=actor, promotion=promotion, **form.cleaned_data)
            if after.status == Status.PUBLISHED != promotion.status:
                messages.success(request, _("Published. Agents can recall it now."))
            if (tab := request.POST.get("back")) in TABS:
                return redirect(f"{page_path(actor, 'queue')}?tab={tab}")
            stays = Promotion.objects.visible_to(actor).filter(pk=pk).exists()
            return go_to(actor, "promotion", pk) if stays else go_to(actor, "queue")
    errors = [message for problems in form.errors.values() for message in problems]
    typed = {button.replace("-", "_"): request.POST, "numbers": request.POST.getlist("numbers")}
    return _page(request, actor, promotion, status=400, errors=errors, typed=typed)


def _page(request: HttpRequest, actor: Actor, promotion: Promotion, status: int = 200, **more: object) -> HttpResponse:
    dossier = Dossier(actor, promotion)
    standing, unseen_since = dossier.standing, dossier.look()
    asked = request.GET.get("since", "")
    since = int(asked) if asked.isdecimal() and len(asked) < 9 else unseen_since
    bar: Refusal | None = standing.bar_to_signing(actor) if promotion.status == Status.IN_REVIEW else None
    is_editable = promotion.status in (Status.DRAFT, Status.IN_REVIEW)
    earlier = dossier.revisions.filter(number__lt=promotion.current.number)
    context = {
        "dossier": dossier,
        "promotion": promotion,
        "revision": promotion.current,
        "standing": standing,
        "is_proposer": is_proposer(actor, promotion),
        "is_reviewer": is_reviewer(actor, promotion),
        "is_contributor": actor.member.pk in standing.contributors,
        "is_editable": is_editable,
        "may_strike": is_editable and len(dossier.claims) > 1,
        "has_signed": standing.has_signed(actor.member) and not standing.could_second(actor.member),
        "bar": bar,
        "since": since,
        "is_since_last_look": since is not None and not asked,
        "diff": dossier.diff(since),
        # The first page is the latest, which is the part that a reviewer has not read.
        "discussion": page_of(request, dossier.comments.order_by("-created_at", "-pk")),
        "earlier_revisions": earlier.order_by("-number").values("number", "author__name")[:REVISIONS_OFFERED],
        "reviewers": Member.objects.active().filter(promotion.target.holders_of(Right.REVIEW)).order_by("name"),
    }
    return render(request, "reviews/review.html", context | more, status=status)
