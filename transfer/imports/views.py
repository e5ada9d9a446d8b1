from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from governance.actors import Actor
from governance.forms import show_refusals_on
from governance.models import Right
from governance.views.base import console_view, go_to, page_of, posted
from knowledge.models import Collection
from seconded_client.cli.uploads import SUFFIXES
from transfer.imports import limits
from transfer.imports.actions.previews import confirm_import, correct_import, discard_import, preview_import
from transfer.imports.caps import caps_for, warnings_for
from transfer.imports.forms import ColumnsForm, DestinationForm, as_uploads
from transfer.imports.models import CHANGES, TO_MEMORY, Action, Import

RECENT = 10


@console_view
def new_import(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = DestinationForm(posted(request), initial={"to": request.GET.get("to")})
    collections = Collection.objects.where(actor.member, may=Right.PROPOSE).order_by("name")
    form.offer("to", [(TO_MEMORY, _("My memories")), *collections.values_list("slug", "name")])
    if form.is_valid():
        with show_refusals_on(form):
            uploads = as_uploads(request.FILES.getlist("file"), request.POST.getlist("path"))
            return go_to(actor, "import", preview_import(actor=actor, uploads=uploads, **form.cleaned_data).pk)
    recent = Import.objects.visible_to(actor).order_by("-created_at")
    context = {
        "form": form,
        "accepted": ",".join(SUFFIXES),
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "megabytes": limits.UPLOAD // limits.MEGABYTE,
        "recent": recent.select_related("collection", "job", "reader")[:RECENT],
    }
    return render(request, "transfer/import.html", context)


@console_view
def import_page(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    preview = Import.objects.visible_to(actor).find(pk)
    if not preview.is_read:
        return render(request, "transfer/unread.html", {"preview": preview, "job": preview.reader})
    form = ColumnsForm(posted(request), preview)
    if form.is_valid():
        with show_refusals_on(form):
            return go_to(actor, "import", correct_import(actor=actor, preview=preview, **form.corrections).pk)
    counts, shown = preview.counts, request.GET.get("action", "")
    items = preview.items.defer("events")
    context = {
        "preview": preview,
        "job": preview.job,
        "form": form,
        "warnings": warnings_for(preview, caps_for(actor, preview)),
        "tabs": [(action, label, counts[action]) for action, label in Action.choices if counts[action]],
        "counts": counts,
        "changes": sum(counts[action] for action in CHANGES),
        "shown": shown,
        "page": page_of(request, items.filter(action=shown) if shown in Action.values else items),
    }
    return render(request, "transfer/preview.html", context)


@require_POST
@console_view
def confirm(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    confirm_import(actor=actor, preview=Import.objects.visible_to(actor).find(pk))
    return go_to(actor, "import", pk)


@require_POST
@console_view
def discard(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    discard_import(actor=actor, preview=Import.objects.visible_to(actor).find(pk))
    return go_to(actor, "new-import")
