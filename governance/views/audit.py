from typing import NamedTuple

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from governance.actions.audit import JOB_KIND, start_verification
from governance.actors import Actor
from governance.audit import chain
from governance.audit.export import Format, start_export
from governance.audit.filters import records_for
from governance.audit.sentences import Sentence, as_sentences, names_of
from governance.console.links import page_path
from governance.errors import Invalid
from governance.files.downloads import download
from governance.forms import show_refusals_on
from governance.forms.audit import AuditFilterForm, VerifyForm
from governance.models import AuditHead, AuditRecord, Job, Scope
from governance.views.base import PAGE_SIZE, console_view

VERIFIED_IN_A_PAGE = 5_000


class AuditPage(NamedTuple):
    """A page that is found by sequence number, so that new records do not move it and old ones cost no more."""

    rows: list[Sentence]
    newer: int | None = None
    older: int | None = None


@console_view
def log(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    form = AuditFilterForm(request.GET, actor)
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        with show_refusals_on(form):
            wanted = form.wanted
            context |= {"is_filtered": bool(wanted), "page": _stretch(request, actor, records_for(actor, **wanted))}
            if target := form.cleaned_data["target"]:
                context["subject"] = names_of(actor, {target}).get(str(target)) or str(target)[:8]
    return render(request, "governance/audit.html", context)


@require_POST
@console_view
def export(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    actor.require(Scope.ADMIN)
    form = AuditFilterForm(request.GET, actor)
    if not form.is_valid():
        raise Invalid(" ".join(str(error) for errors in form.errors.values() for error in errors))
    file_format = Format.CSV if Format.CSV in request.POST else Format.JSONL
    return download(start_export(actor=actor, file_format=file_format, **form.wanted))


@console_view
def verify(request: HttpRequest, actor: Actor) -> HttpResponse:
    """A short log is verified as the page is drawn. A long one shows its latest job, and the button starts one."""
    actor.require(Scope.ADMIN)
    is_long = AuditHead.objects.get().sequence > VERIFIED_IN_A_PAGE
    form = VerifyForm(request.POST if request.method == "POST" else request.GET)
    context: dict[str, object] = {"form": form, "is_long": is_long}
    if form.is_valid():
        with show_refusals_on(form):
            kept_head = chain.clean_head(form.cleaned_data["kept_head"])
            alike = Job.objects.visible_to(actor).filter(kind=JOB_KIND, arguments__kept_head=kept_head)
            if request.method == "POST":
                if is_long and not alike.unfinished().exists():
                    start_verification(actor=actor, kept_head=kept_head)
                return redirect(page_path(actor, "verify-audit") + (kept_head and f"?kept_head={kept_head}"))
            if not is_long:
                context["verification"] = chain.verify(actor=actor, kept_head=kept_head)
            elif job := alike.order_by("created_at").last():
                context |= {"job": job, "verification": job.result}
    return render(request, "governance/verify_audit.html", context)


def _stretch(request: HttpRequest, actor: Actor, records: QuerySet[AuditRecord]) -> AuditPage:
    after, before = (_number(request.GET.get(name, "")) for name in ("after", "before"))
    if after:
        found = list(records.filter(sequence__gt=after).order_by("sequence")[:PAGE_SIZE])[::-1]
    else:
        found = list((records.filter(sequence__lt=before) if before else records).order_by("-sequence")[:PAGE_SIZE])
    if not found:
        return AuditPage([])
    newest, oldest = found[0].sequence, found[-1].sequence
    return AuditPage(
        as_sentences(actor, found),
        newer=newest if records.filter(sequence__gt=newest).exists() else None,
        older=oldest if records.filter(sequence__lt=oldest).exists() else None,
    )


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 19 else None
