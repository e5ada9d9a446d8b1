"""The review page, and the buttons on it."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import date
from functools import partial
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from governance.actors import Actor
from governance.admission import urgent
from governance.console.links import page_path
from governance.errors import Invalid, Refusal
from governance.forms import ConsoleForm, show_refusals_on
from governance.models import Member, Notice, NoticeKind, Right
from governance.views.base import console_view, edits_team_data, go_to, page_of
from knowledge.models import Entry
from reviews import forms
from reviews.actions import decide, discuss, edit, propose, queue
from reviews.actions.permissions import is_proposer, is_reviewer
from reviews.detail import PromotionDetail
from reviews.models import CommentKind, ModelCheck, Promotion, Status
from reviews.statements import by_anchor, split
from reviews.views.queue import TABS

REVISIONS_OFFERED = 20
STATEMENT_GONE = gettext_lazy("A statement that you chose has been reworded or struck meanwhile. Choose again.")


def _numbers(promotion: Promotion, revision: int, anchors: list[str]) -> list[int]:
    listed = by_anchor(split(promotion.require_revision(revision).body))
    if not listed.keys() >= set(anchors):
        raise Invalid(STATEMENT_GONE)
    return [listed[anchor].number for anchor in anchors]


def _strike(*, promotion: Promotion, revision: int, statements: list[str], **rest: Any) -> Promotion:
    numbers = _numbers(promotion, revision, statements)
    return edit.strike(promotion=promotion, revision=revision, numbers=numbers, **rest)


def _doubt(*, promotion: Promotion, revision: int, statement: str, **rest: Any) -> Promotion:
    number = _numbers(promotion, revision, [statement])[0] if statement else None
    return discuss.raise_doubt(promotion=promotion, revision=revision, statement=number, **rest)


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
    "strike": (forms.StrikeForm, _strike),
    "revise-instead": (forms.AimForm, _revise_instead),
    "trim": (forms.TrimForm, _trim),
    "widen": (forms.RevisionForm, partial(edit.edit_draft, trial=None)),
    "extend": (forms.ExtendForm, _extend_trial),
    "comment": (forms.CommentForm, discuss.comment_on),
    "doubt": (forms.DoubtForm, _doubt),
    "resolve": (forms.ResolveForm, discuss.resolve_doubt),
    "reproduce": (forms.ReproductionForm, discuss.confirm_reproduction),
    "waive": (forms.DecisionForm, discuss.waive_places),
    "claim": (ConsoleForm, queue.claim),
}


@console_view
def review(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    return _page(request, actor, Promotion.objects.visible_to(actor).find(pk))


@console_view
def cleared(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    """Where a signer's notice leads. If the promotion is closed to them, it shows nothing from after it was."""
    if Promotion.objects.visible_to(actor).filter(pk=pk).exists():
        return go_to(actor, "promotion", pk)
    if not Notice.objects.visible_to(actor).filter(kind=NoticeKind.SIGNOFF_CLEARED, target_id=pk).exists():
        raise Http404
    promotion = Promotion.objects.find(pk)
    last = promotion.revisions.filter(is_submitted=True).last()
    is_sent_back = promotion.submitted_at is None and last and last.collection.allows(actor.member, Right.REVIEW)
    theirs = Q(kind=CommentKind.SIGNED, member=actor.member)
    if is_sent_back:
        theirs |= Q(pk__in=promotion.comments.filter(kind=CommentKind.CHANGES_REQUESTED).order_by("-created_at")[:1])
    discussion = promotion.comments.filter(theirs).select_related("member").order_by("-created_at")
    return render(request, "reviews/cleared.html", {"signed": is_sent_back and last, "discussion": discussion})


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
def promotion_action(request: HttpRequest, actor: Actor, pk: UUID, button: str) -> HttpResponse:
    if button not in BUTTONS:
        raise Http404
    promotion = Promotion.objects.visible_to(actor).find(pk)
    shape, act = BUTTONS[button]
    form = shape(request.POST)
    if form.is_valid():
        with show_refusals_on(form):
            after = act(actor=actor, promotion=promotion, **form.cleaned_data)
            if after.status == Status.PUBLISHED != promotion.status:
                messages.success(request, _("Published. Agents can recall it now."))
            if (tab := request.POST.get("back")) in TABS:
                return redirect(f"{page_path(actor, 'queue')}?tab={tab}")
            return _back_to(actor, pk)
    errors = [message for problems in form.errors.values() for message in problems]
    chosen = set(filter(None, [*request.POST.getlist("statements"), request.POST.get("statement")]))
    gone = chosen - by_anchor(split(promotion.current.body)).keys()
    if gone and str(STATEMENT_GONE) not in errors:
        errors.append(str(STATEMENT_GONE))
    name = "remark" if button in ("comment", "doubt") else button.replace("-", "_")
    typed = {name: request.POST, "statements": request.POST.getlist("statements"), "gone": gone}
    bound_to = forms.RevisionForm(request.POST)
    pressed_on = bound_to.cleaned_data["revision"] if bound_to.is_valid() else None
    return _page(request, actor, promotion, status=400, pressed_on=pressed_on, errors=errors, typed=typed)


@require_POST
@console_view
@edits_team_data
def assign(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    promotion = Promotion.objects.visible_to(actor).find(pk)
    promotion.require_status(Status.IN_REVIEW)
    form = forms.AssignmentForm(request.POST, promotion, _reviewers(promotion))
    if form.is_valid():
        with show_refusals_on(form):
            if form.changes:
                queue.assign(actor=actor, promotion=promotion, **form.changes)
            return _back_to(actor, pk)
    return _page(request, actor, promotion, status=400, errors=form.non_field_errors(), assignment=form)


def _back_to(actor: Actor, pk: UUID) -> HttpResponse:
    stays = Promotion.objects.visible_to(actor).filter(pk=pk).exists()
    return go_to(actor, "promotion", pk) if stays else go_to(actor, "queue")


def _reviewers(promotion: Promotion) -> QuerySet[Member]:
    return Member.objects.filter(promotion.target.holders_of(Right.REVIEW)).order_by("name")


def _page(
    request: HttpRequest,
    actor: Actor,
    promotion: Promotion,
    status: int = 200,
    pressed_on: int | None = None,
    **more: object,
) -> HttpResponse:
    """`pressed_on` is the revision of the page whose button was refused, which may not be the current one."""
    detail = PromotionDetail(actor, promotion)
    readiness, unseen_since = detail.readiness, detail.mark_seen()
    earlier = detail.revisions.filter(number__lt=promotion.current.number)
    is_overtaken = pressed_on is not None and earlier.filter(number=pressed_on).exists()
    asked = request.GET.get("since", "")
    since = pressed_on if is_overtaken else int(asked) if asked.isdecimal() and len(asked) < 9 else unseen_since
    bar: Refusal | None = readiness.why_cannot_sign(actor) if promotion.status == Status.IN_REVIEW else None
    is_editable = promotion.status in (Status.DRAFT, Status.IN_REVIEW)
    context = {
        "detail": detail,
        "promotion": promotion,
        "revision": promotion.current,
        "readiness": readiness,
        "is_proposer": is_proposer(actor, promotion),
        "is_reviewer": is_reviewer(actor, promotion),
        "is_contributor": actor.member.pk in readiness.contributors,
        "is_editable": is_editable,
        "may_strike": is_editable and len(detail.claims) > 1,
        "has_signed": readiness.has_signed(actor.member) and not readiness.could_second(actor.member),
        "bar": bar,
        "since": since,
        "is_overtaken": is_overtaken,
        "is_since_last_look": since is not None and not asked,
        "diff": detail.diff(since),
        # The first page is the latest, which is the part that a reviewer has not read.
        "discussion": page_of(request, detail.comments.order_by("-created_at", "-pk")),
        "earlier_revisions": earlier.order_by("-number").values("number", "author__name")[:REVISIONS_OFFERED],
        "assignment": forms.AssignmentForm(None, promotion, _reviewers(promotion)),
    }
    return render(request, "reviews/review.html", context | more, status=status)
