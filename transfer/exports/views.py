from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.files.downloads import download
from governance.forms import show_refusals_on
from governance.models import Right
from governance.views.base import console_view, posted
from knowledge.models import Collection
from transfer.exports.actions import start_export
from transfer.exports.choices import Format, Part
from transfer.exports.forms import ExportForm


@console_view
def export(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = ExportForm(posted(request), initial={"what": request.GET.getlist("what") or Part.values})
    readable = Collection.objects.where(actor.member, may=Right.VIEW).order_by("name")
    form.offer("collection", [("", _("every collection")), *readable.values_list("slug", "name")])
    if form.is_valid():
        if form.cleaned_data["file_format"] == Format.SKILLS:
            del form.cleaned_data["what"]  # The ticks are there by default, and skills can hold only one of them.
        with show_refusals_on(form):
            return download(start_export(actor=actor, **form.cleaned_data))
    return render(request, "transfer/export.html", {"form": form})
