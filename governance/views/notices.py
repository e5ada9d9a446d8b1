from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from governance.actions import webhooks
from governance.actors import Actor
from governance.console.titles import titles_of
from governance.forms import show_refusals_on
from governance.forms.notices import EmailsForm, WebhookForm
from governance.models import Member, Notice, NoticeKind, Scope, Webhook, WebhookFormat
from governance.notices import links
from governance.notices.inbox import choose_emails, mark_read
from governance.views.base import console_view, edits_team_data, go_to, page_of, posted


@console_view
@edits_team_data
def inbox(request: HttpRequest, actor: Actor) -> HttpResponse:
    if "read" in request.POST:
        mark_read(actor=actor)
        return go_to(actor, "inbox")
    form = EmailsForm(posted(request), current=vars(Member.objects.get(pk=actor.member.pk)))
    if form.is_valid():
        if form.changes:
            choose_emails(actor=actor, **form.changes)
        messages.success(request, _("Saved."))
        return go_to(actor, "inbox")
    notices = Notice.objects.visible_to(actor).annotate(is_new=Q(read_at__isnull=True))
    page = page_of(request, notices.order_by("-is_new", "-created_at"))
    titles = titles_of(actor, page)
    context = {
        "form": form,
        "page": page,
        "notices": [(notice, titles.get(notice.target_id)) for notice in page],
        "sends_email": settings.SECONDED_SENDS_EMAIL,
    }
    return render(request, "governance/inbox.html", context)


@console_view
def follow(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    notice = Notice.objects.visible_to(actor).find(pk)
    mark_read(actor=actor, ids=[pk])
    if (path := links.paths_of(actor.member, [notice])[pk]) == links.INBOX:
        messages.warning(request, _("What that notice is about is gone, or you no longer have access to it."))
    return redirect(f"/w/{actor.workspace.slug}/{path}")


@console_view
def webhook_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    form, secret = WebhookForm(posted(request)), ""
    if form.is_valid():
        with show_refusals_on(form):
            webhook = webhooks.create_webhook(actor=actor, **form.cleaned_data)
            if webhook.format != WebhookFormat.STANDARD:
                return go_to(actor, "webhooks")
            # Not through a message, which would leave the secret in a cookie.
            form, secret = WebhookForm(), webhook.secret
    rows = [
        (webhook, [NoticeKind(kind).label for kind in webhook.kinds])
        for webhook in Webhook.objects.visible_to(actor).order_by("created_at")
    ]
    return render(request, "governance/webhooks.html", {"form": form, "secret": secret, "webhooks": rows})


@require_POST
@console_view
def webhook_action(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    webhook, button = Webhook.objects.visible_to(actor).find(pk), request.POST.get("button")
    if button == "test":
        return go_to(actor, "job", webhooks.send_test(actor=actor, webhook=webhook).pk)
    if button == "delete":
        webhooks.delete_webhook(actor=actor, webhook=webhook)
    else:
        webhooks.change_webhook(actor=actor, webhook=webhook, is_active=button == "on")
    return go_to(actor, "webhooks")
