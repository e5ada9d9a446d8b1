from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Exists, F, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST

from governance.actors import Actor
from governance.admission import own_transactions, urgent_batch
from governance.errors import Invalid
from governance.models import Right
from governance.views.base import console_view, go_to, page_of
from knowledge.models import Collection
from reviews.actions.decide import sign_off_all
from reviews.models import OPEN, Doubt, Promotion, SignOff, Status
from reviews.models.promotions import PromotionQuerySet

TABS = {
    "waiting": gettext_lazy("Waiting for you"),
    "renewals": gettext_lazy("Re-reviews"),
    "assigned": gettext_lazy("Assigned to you"),
    "open": gettext_lazy("All in review"),
    "mine": gettext_lazy("Your proposals"),
    "decided": gettext_lazy("Decided"),
}


def promotions_in(tab: str, actor: Actor) -> PromotionQuerySet:
    signed = Exists(SignOff.objects.filter(revision=OuterRef("current"), member=actor.member))
    seconding = SignOff.objects.filter(revision=OuterRef(OuterRef("current")), answers__contains=[OuterRef("pk")])
    answered = Doubt.objects.filter(promotion=OuterRef("pk"), is_own_answer=True).exclude(resolved_by=actor.member)
    to_read = Exists(answered.exclude(Exists(seconding.exclude(member=OuterRef("resolved_by")))))
    in_review, own = Q(status=Status.IN_REVIEW), Q(proposer=actor.member)
    cannot_count = own & Q(current__collection__rule_data__contributors_count=False)
    conditions = {
        "waiting": (in_review & (Q(signed_by_me=False) | Q(has_answer_to_read=True)) & ~cannot_count)
        | (own & Q(status__in=[Status.DRAFT, Status.FAILED])),
        "renewals": in_review & ~Q(re_review=""),
        "assigned": in_review & Q(assignee=actor.member),
        "open": in_review,
        "mine": own & Q(status__in=OPEN),
        "decided": ~Q(status__in=OPEN),
    }
    visible = Promotion.objects.visible_to(actor)
    marked = visible.annotate(signed_by_me=signed, has_answer_to_read=to_read)  # type: ignore[no-redef]
    return marked.filter(conditions[tab])


@console_view
def queue(request: HttpRequest, actor: Actor) -> HttpResponse:
    tab = request.GET.get("tab", "")
    tab = tab if tab in TABS else "waiting"
    soonest: list[Any] = [F("due_at").asc(nulls_last=True), "created_at"]
    order = {"decided": ["-decided_at"], "renewals": ["-uses", *soonest]}.get(tab, soonest)
    rows = promotions_in(tab, actor).with_counts().defer("current__body", "entry__current__body").order_by(*order)
    tabs = [(name, label, promotions_in(name, actor).count()) for name, label in TABS.items()]
    reviewable = set(Collection.objects.where(actor.member, may=Right.REVIEW).values_list("pk", flat=True))
    context = {"tab": tab, "tabs": tabs, "page": page_of(request, rows), "reviewable": reviewable}
    return render(request, "reviews/queue.html", context)


@require_POST
@console_view
@own_transactions
@urgent_batch
def sign_batch(request: HttpRequest, actor: Actor) -> HttpResponse:
    try:
        pairs = [value.split("@") for value in request.POST.getlist("promotion")]
        results = sign_off_all(actor=actor, revisions={UUID(pk): int(revision) for pk, revision in pairs})
    except ValueError:
        raise Invalid(_("The selection could not be read. Reload the page and try again.")) from None
    if not results:
        messages.error(request, _("Tick the promotions to sign."))
    if signed := [each.promotion for each in results if each.promotion]:
        published = sum(promotion.status == Status.PUBLISHED for promotion in signed)
        messages.success(
            request,
            _("Signed: %(signed)d. Published: %(published)d.") % {"signed": len(signed), "published": published},
        )
    skipped = [each.skipped.detail for each in results if each.skipped]
    for detail in dict.fromkeys(skipped):
        count = skipped.count(detail)
        message = ngettext("Skipped %(count)d promotion. %(why)s", "Skipped %(count)d promotions. %(why)s", count)
        messages.warning(request, message % {"count": count, "why": detail})
    return go_to(actor, "queue")
