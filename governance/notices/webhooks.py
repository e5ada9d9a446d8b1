"""Delivering notices to webhooks."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import audit, jobs
from governance.actors import AnyActor, SystemActor, team_action
from governance.errors import Conflict, Invalid, Refusal, Unavailable
from governance.jobs import lanes
from governance.models import Dispatch, Job, NoticeKind, Webhook, WebhookFormat
from governance.network import outbound
from governance.notices import formats
from governance.tenancy import workspace_scope
from governance.verbs import Verb

JOB_KIND = "webhook"
AT_ONCE = 500
# What happens in this time goes into one message. DingTalk locks out a bot that posts over twenty a minute.
CHAT_PAUSE = timedelta(seconds=5)
GONE = 410


def dispatch(actor: AnyActor, **about: Any) -> None:
    for webhook in Webhook.objects.filter(Q(kinds=[]) | Q(kinds__contains=[about["kind"]]), is_active=True):
        Dispatch.objects.create(webhook=webhook, **about)
        _start(SystemActor(actor.workspace, "notices"), webhook)


def save_settings(actor: AnyActor, webhook: Webhook) -> None:
    """Only those columns, since a delivery may be writing the others. What waits for one that is off is dropped."""
    Webhook.objects.filter(pk=webhook.pk).update(is_active=webhook.is_active, kinds=webhook.kinds)
    if not webhook.is_active:
        webhook.dispatches.all().delete()
    kinds = [NoticeKind(kind) for kind in webhook.kinds]
    audit.record(actor, Verb.WEBHOOK_CHANGED, webhook, active=webhook.is_active, kinds=kinds)


def require_active(webhook: Webhook | None) -> Webhook:
    if webhook is None:
        raise Conflict(_("This webhook has been deleted."), code="deleted")
    if not webhook.is_active:
        raise Conflict(_("This webhook is turned off."), code="turned_off")
    return webhook


def webhook_of(job: Job) -> Webhook:
    return require_active(Webhook.objects.filter(pk=job.arguments["webhook"]).first())


def waiting_for(job: Job) -> QuerySet[Dispatch]:
    return Dispatch.objects.filter(webhook=job.arguments["webhook"])


@jobs.job_kind(JOB_KIND, gettext_lazy("Calling a webhook"), lane=lanes.NOTICES, tries=7)
def deliver(job: Job) -> dict[str, Any]:
    if job.arguments.get("test"):
        _send_test(job)
        return {"delivered": 1}
    with workspace_scope(job.workspace_id):
        dispatches = list(waiting_for(job).select_related("webhook").order_by("created_at")[:AT_ONCE])
    if not dispatches:
        return {"delivered": 0}
    webhook, delivered = dispatches[0].webhook, 0
    for group in [[each] for each in dispatches] if webhook.format == WebhookFormat.STANDARD else [dispatches]:
        _send(job, webhook, group)
        with workspace_scope(job.workspace_id):
            delivered += Dispatch.objects.filter(pk__in=[each.pk for each in group]).delete()[0]
    if len(dispatches) == AT_ONCE:
        with workspace_scope(job.workspace_id):
            _start(SystemActor(job.workspace, "notices"), webhook)
    return {"delivered": delivered}


def _send_test(job: Job) -> None:
    """Its message is made here and never stored, so that each try has one and none is left over."""
    with workspace_scope(job.workspace_id):
        webhook = webhook_of(job)
        about = {"target_type": Webhook._meta.label_lower, "target_id": webhook.pk, "path": "upkeep/webhooks"}
        test = Dispatch(id=job.pk, created_at=job.created_at, kind=NoticeKind.TEST, **about)
    try:
        _send(job, webhook, [test])
    except Refusal as refusal:
        raise Invalid(refusal.detail) from None


def _send(job: Job, webhook: Webhook, dispatches: Sequence[Dispatch]) -> None:
    try:
        _post(job, webhook, dispatches)
    except Refusal as refusal:
        with workspace_scope(job.workspace_id):
            Webhook.objects.filter(pk=webhook.pk).update(error=refusal.detail)
        raise
    with workspace_scope(job.workspace_id):
        Webhook.objects.filter(pk=webhook.pk).update(error="", delivered_at=timezone.now())


def _post(job: Job, webhook: Webhook, dispatches: Sequence[Dispatch]) -> None:
    post = formats.post_for(job.workspace, webhook, dispatches, timezone.now())
    answer = outbound.post(post.url, post.body, {"Content-Type": "application/json; charset=utf-8", **post.headers})
    if answer.status == GONE:
        _turn_off(actor=SystemActor(job.workspace, "notices"), webhook=webhook)
        raise Invalid(_("It answered that it is gone for good, so it has been turned off."))
    if refusal := formats.refusal_in(webhook, answer.status, answer.body):
        raise Unavailable(refusal)


@team_action
def _turn_off(*, actor: SystemActor, webhook: Webhook) -> None:
    webhook.is_active = False
    save_settings(actor, webhook)


def _start(actor: SystemActor, webhook: Webhook) -> None:
    pause = None if webhook.format == WebhookFormat.STANDARD else CHAT_PAUSE
    jobs.start_once(actor, JOB_KIND, pause, webhook=str(webhook.pk))
