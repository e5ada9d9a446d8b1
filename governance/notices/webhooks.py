"""Delivering notices to webhooks."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import audit, job_lanes, jobs, outbound
from governance.actors import AnyActor, SystemActor, atomic_action
from governance.errors import Invalid, Refusal, Unavailable
from governance.models import Dispatch, Job, NoticeKind, Webhook, WebhookFormat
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


@jobs.job_kind(JOB_KIND, gettext_lazy("Calling a webhook"), lane=job_lanes.NOTICES, tries=7)
def deliver(job: Job) -> dict[str, Any]:
    is_test, delivered = job.arguments.get("test", False), 0
    with workspace_scope(job.workspace_id):
        waiting = Dispatch.objects.filter(webhook=job.arguments["webhook"]).select_related("webhook")
        waiting = waiting.filter(kind=NoticeKind.TEST) if is_test else waiting.exclude(kind=NoticeKind.TEST)
        dispatches = list(waiting.order_by("created_at")[:AT_ONCE])
    if not dispatches:
        return {"delivered": 0}
    webhook = dispatches[0].webhook
    for group in [[each] for each in dispatches] if webhook.format == WebhookFormat.STANDARD else [dispatches]:
        try:
            _post(job, webhook, group)
        except Refusal as refusal:
            with workspace_scope(job.workspace_id):
                Webhook.objects.filter(pk=webhook.pk).update(error=refusal.detail)
                waiting.filter(kind=NoticeKind.TEST).delete()
            raise (Invalid(refusal.detail) if is_test else refusal) from None
        with workspace_scope(job.workspace_id):
            delivered += waiting.filter(pk__in=[each.pk for each in group]).delete()[0]
            Webhook.objects.filter(pk=webhook.pk).update(error="", delivered_at=timezone.now())
    if len(dispatches) == AT_ONCE:
        with workspace_scope(job.workspace_id):
            _start(SystemActor(job.workspace, "notices"), webhook)
    return {"delivered": delivered}


def _post(job: Job, webhook: Webhook, dispatches: Sequence[Dispatch]) -> None:
    post = formats.post_for(job.workspace, webhook, dispatches, timezone.now())
    answer = outbound.post(post.url, post.body, {"Content-Type": "application/json; charset=utf-8", **post.headers})
    if answer.status == GONE:
        _turn_off(actor=SystemActor(job.workspace, "notices"), webhook=webhook)
        raise Invalid(_("It answered that it is gone for good, so it has been turned off."))
    if refusal := formats.refusal_in(webhook, answer.status, answer.body):
        raise Unavailable(refusal)


@atomic_action
def _turn_off(*, actor: SystemActor, webhook: Webhook) -> None:
    webhook.is_active = False
    save_settings(actor, webhook)


def _start(actor: SystemActor, webhook: Webhook) -> None:
    pause = None if webhook.format == WebhookFormat.STANDARD else CHAT_PAUSE
    jobs.start_once(actor, JOB_KIND, pause, webhook=str(webhook.pk))
