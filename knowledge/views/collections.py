from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from governance.actors import Actor, require_admin
from governance.forms import show_refusals_on
from governance.models import Right, Team
from governance.views.base import console_view, edits_team_data, go_to, page_of, posted
from knowledge.actions.collections import change_collection, collection_called, create_collection, require_manager
from knowledge.forms.collections import CollectionForm, NewCollectionForm
from knowledge.models import Collection
from knowledge.rules import PRESETS


@console_view
def collections(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = NewCollectionForm(posted(request))
    if form.is_bound:
        require_admin(actor)  # Nobody else is shown the form, or a refusal on it.
    if form.is_valid():
        with show_refusals_on(form):
            made = create_collection(actor=actor, **form.cleaned_data)
            return go_to(actor, "collection-grants" if made.is_restricted else "collection", made.slug)
    context = {
        "form": form,
        "page": page_of(request, Collection.objects.visible_to(actor).order_by("name", "pk")),
        "managed": Collection.objects.where(actor.member, may=Right.MANAGE),
    }
    return render(request, "knowledge/collections.html", context)


@console_view
@edits_team_data
def collection_page(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    collection = collection_called(actor, slug)
    require_manager(actor, collection)
    form = CollectionForm(posted(request), collection, Team.objects.visible_to(actor).order_by("name"))
    if form.is_valid():
        with show_refusals_on(form):
            if form.changes:
                change_collection(actor=actor, collection=collection, **form.settings)
            messages.success(request, _("Saved."))
            return go_to(actor, "collection", slug)
    return render(request, "knowledge/collection.html", {"collection": collection, "form": form, "presets": PRESETS})
