"""Tags that every console template has."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any

from django import template
from django.conf import settings
from django.template.context import RequestContext
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django_stubs_ext import StrOrPromise

from governance import conditions
from governance.actors import Actor
from governance.console import double_submit, navigation, time_zones, word_diff
from governance.console.links import page_path
from governance.console.markup import markdown_html, marked_html
from governance.jobs import runner
from governance.models import Job, Notice
from governance.tenancy import workspace_scope

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """In the place of Django's, which no form can do without. So none can lack the token that stops a repeat."""
    inputs = '<input type="hidden" name="{}" value="{}">' * 2
    return format_html(
        inputs, double_submit.CSRF_TOKEN, context.get("csrf_token", ""), double_submit.TOKEN, double_submit.new_token()
    )


@register.simple_tag(takes_context=True)
def link(context: RequestContext, name: str, *arguments: object) -> str:
    """Like `url`, within the current workspace."""
    request: Any = context.request
    return page_path(request.actor, name, *arguments)


@register.simple_tag(takes_context=True)
def admin_links(context: RequestContext) -> list[tuple[StrOrPromise, list[navigation.Link]]]:
    request: Any = context.request
    return navigation.admin_links(request.actor, request.path)


@register.simple_tag
def public_url() -> str:
    return settings.SECONDED_PUBLIC_URL


@register.filter
def markdown(text: str, marks: Iterable[str] = ()) -> SafeString:
    return markdown_html(text, marks)


@register.filter
def marked(text: str, marks: Iterable[str]) -> SafeString:
    return marked_html(text, marks)


@register.filter
def is_checked_by_machine(line: str) -> bool:
    return conditions.parse(line) is not None


@register.filter
def pairs(context: Mapping[str, str]) -> str:
    # Not `context.items` in a template, which would find a user's key called "items" first.
    return ", ".join(f"{key}={value}" for key, value in context.items())


@register.filter
def last_day(end: datetime) -> date:
    return time_zones.last_day(end)


@register.filter
def beside(text: str, other: str) -> list[word_diff.Span]:
    return word_diff.marked_against(text, other)


@register.filter
def total(counts: Mapping[str, int]) -> int:
    return sum(counts.values())


@register.filter
def job_label(job: Job) -> StrOrPromise:
    return runner.kinds[job.kind].label


@register.simple_tag
def unread_notices(actor: Actor) -> int:
    # A refusal's page is drawn after the request's own transaction has been undone.
    with workspace_scope(actor.workspace.pk):
        return Notice.objects.visible_to(actor).unread().count()
