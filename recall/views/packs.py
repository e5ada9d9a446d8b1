"""The playground, and the receipts that it and every other recall leave."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from governance.actors import Actor
from governance.admission import only_reads
from governance.condition_overlap import Terms
from governance.conditions import Aliases, Context, Verdict, evaluate, value_of
from governance.forms import show_refusals_on
from governance.views.base import console_view, go_to, page_of, posted
from knowledge.models import Entry, Topic, Version
from memory.models import Memory
from recall.actions.recall import recall
from recall.delivery.corrections import note_told, pending_corrections
from recall.delivery.receipt_detail import receipt_detail
from recall.forms import PlaygroundForm
from recall.models import Channel, Receipt
from recall.pack.items import Pack, WithheldCause

SIGNALS = {
    "keyword": _("words covered"),
    "vector": _("nearness in meaning"),
    "phrase": _("phrase"),
    "passages": _("more passages"),
    "date": _("date named"),
    "time": _("says when"),
    "speaker": _("another speaker"),
    "substance": _("says little"),
    "neighbours": _("neighbours in its session"),
    "trust": _("not signed off"),
    "topic": _("topic"),
    "deep": _("deep pass"),
}
CAUSES = {
    WithheldCause.CONDITION: _("Its conditions rule it out here."),
    WithheldCause.TRIAL: _("Its trial does not reach here."),
    WithheldCause.BUDGET: _("It did not fit in the token budget."),
    WithheldCause.COPY: _("It says the same as a better item."),
}
STAGES = {
    "question": _("The question and corrections"),
    "permissions": _("Permissions"),
    "topic": _("Guessing the topic"),
    "search": _("Embedding, search and ranking"),
    "deep": _("Deep pass"),
    "conditions": _("Conditions and conflicts"),
    "packing": _("Packing and the receipt"),
}


@console_view
@only_reads
def playground(request: HttpRequest, actor: Actor) -> HttpResponse:
    """A POST, because a question is private and an address ends up in histories and logs."""
    form, pack = PlaygroundForm(posted(request), Topic.objects.visible_to(actor).order_by("name")), None
    if form.is_valid():
        with show_refusals_on(form):
            pack = recall(actor=actor, **form.cleaned_data)
    explained = _explained(actor, pack, form.cleaned_data["context"]) if pack else {}
    return render(request, "recall/playground.html", {"form": form, **explained})


@console_view
def receipts(request: HttpRequest, actor: Actor) -> HttpResponse:
    packs = Receipt.objects.visible_to(actor).filter(channel=Channel.PACK).select_related("agent")
    page = page_of(request, packs.prefetch_related("deliveries").order_by("-created_at"))
    return render(request, "recall/receipts.html", {"page": page})


@console_view
def receipt_page(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    return render(request, "recall/receipt.html", {"showing": receipt_detail(actor, pk)})


@require_POST
@console_view
def acknowledge_receipt(request: HttpRequest, actor: Actor) -> HttpResponse:
    """A person who read an entry's page may never ask for a pack, so the console tells them."""
    shown = request.POST.getlist("version")
    note_told(actor, [each.version_id for each in pending_corrections(actor) if str(each.version_id) in shown])
    return go_to(actor, "overview")


def _explained(actor: Actor, pack: Pack, context: Context) -> dict[str, object]:
    return {
        "pack": pack,
        "items": [
            (item, [(SIGNALS[name], value) for name, value in item.source["signals"].items()]) for item in pack.items
        ],
        "withheld": _withheld(actor, pack, context),
        "timings": [(STAGES[stage], milliseconds) for stage, milliseconds in pack.timings.items()],
        "total": sum(pack.timings.values()),
    }


def _withheld(actor: Actor, pack: Pack, context: Context) -> list[dict[str, object]]:
    """A pack's own reasons are a format that agents read, so the page explains each from its row."""
    ids = [each.id for each in pack.withheld]
    entries = Entry.objects.visible_to(actor).select_related("current").in_bulk(ids)
    rows = {pk: entry.current for pk, entry in entries.items()} | Memory.objects.visible_to(actor).in_bulk(ids)
    return [
        {"title": row.title, "cause": CAUSES[each.cause], **_grounds(each.cause, row, context, actor.workspace.aliases)}
        for each in pack.withheld
        if (row := rows.get(each.id))
    ]


def _grounds(cause: WithheldCause, row: Version | Memory, context: Context, aliases: Aliases) -> dict[str, object]:
    if cause == WithheldCause.TRIAL and isinstance(row, Version):
        return {"trial": row.trial}
    if cause != WithheldCause.CONDITION:
        return {}
    deciding = Terms(
        applies_when=[line for line in row.applies_when if evaluate(line, context, aliases) == Verdict.FAILS],
        not_when=[line for line in row.not_when if evaluate(line, context, aliases) == Verdict.HOLDS],
    )
    if isinstance(row, Memory) and row.temporary:
        return {"deciding": deciding, "is_one_off": True, "env": value_of("env", row.context, aliases)}
    return {"deciding": deciding}
