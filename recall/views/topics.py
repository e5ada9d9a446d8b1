"""One page for the topics and the synonyms. Each form posts to an address of its own."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from governance.actions.workspaces import change_workspace
from governance.actors import Actor, require_admin
from governance.forms import show_refusals_on
from governance.views.base import console_view, edits_team_data, go_to, page_of, posted
from knowledge.actions.topics import change_topic, create_topic, delete_topic
from knowledge.forms.topics import SynonymsForm, TopicForm
from knowledge.models import Topic
from knowledge.topics import require_topic, topic_details


@console_view
def topics(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method != "POST":
        return _page(request, actor)
    require_admin(actor)
    form = TopicForm(request.POST, actor)
    if form.is_valid():
        with show_refusals_on(form):
            create_topic(actor=actor, **form.cleaned_data)
            return _saved(request, actor)
    return _page(request, actor, form=form)


@console_view
@edits_team_data
def edit(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    topic = require_topic(slug)
    require_admin(actor)
    form = TopicForm(posted(request), actor, topic)
    if form.is_valid():
        with show_refusals_on(form):
            if form.changes:
                change_topic(actor=actor, topic=topic, **form.changes)
            return _saved(request, actor)
    return _page(request, actor, form=form, editing=topic)


@require_POST
@console_view
def delete(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    delete_topic(actor=actor, topic=require_topic(slug))
    messages.success(request, _("The topic has been deleted."))
    return go_to(actor, "topics")


@console_view
@edits_team_data
def synonyms(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method != "POST":
        return go_to(actor, "topics")
    require_admin(actor)
    form = SynonymsForm(request.POST, actor.workspace.synonyms)
    if form.is_valid():
        with show_refusals_on(form):
            if form.changes:
                change_workspace(actor=actor, **form.changes)
            return _saved(request, actor)
    return _page(request, actor, synonyms_form=form)


def _saved(request: HttpRequest, actor: Actor) -> HttpResponse:
    messages.success(request, _("Saved."))
    return go_to(actor, "topics")


def _page(request: HttpRequest, actor: Actor, **context: Any) -> HttpResponse:
    context["page"] = page_of(request, Topic.objects.visible_to(actor).order_by("folded_name"))
    context["topics"] = topic_details(actor, list(context["page"]))
    if actor.is_admin:
        context["form"] = context.get("form") or TopicForm(None, actor)
        context.setdefault("synonyms_form", SynonymsForm(None, actor.workspace.synonyms))
    return render(request, "recall/topics.html", context)
