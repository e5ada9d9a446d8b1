from collections.abc import Sequence
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from governance import audit, jobs
from governance.actors import Actor, team_action
from governance.encryption import encrypt
from governance.errors import Invalid
from governance.models import Job, NoticeKind, Scope, Webhook, WebhookFormat
from governance.network import outbound
from governance.notices import formats
from governance.notices.webhooks import JOB_KIND, require_active, save_settings
from governance.snapshots import ledger
from governance.verbs import Verb

MAX_WEBHOOKS = 20
MAX_SECRET = 200


@team_action
def create_webhook(
    *,
    actor: Actor,
    format: WebhookFormat,  # noqa: A002 (the API's name for it)
    url: str,
    secret: str = "",
    kinds: Sequence[NoticeKind] = (),
) -> Webhook:
    """A standard webhook gets a secret of our making. Feishu's and DingTalk's bots have their own."""
    actor.require(Scope.ADMIN)
    if Webhook.objects.count() >= MAX_WEBHOOKS:
        raise Invalid(_("A workspace can have %(limit)d webhooks.") % {"limit": MAX_WEBHOOKS}, code="too_many")
    if (secret := secret.strip()) and format not in (WebhookFormat.FEISHU, WebhookFormat.DINGTALK):
        raise Invalid(_("Only Feishu's and DingTalk's bots take a secret of their own."), field="secret")
    if not (secret.isascii() and secret.isprintable() and len(secret) <= MAX_SECRET):
        raise Invalid(_("That is not a bot's secret. Copy it again from the bot's settings."), field="secret")
    url = outbound.clean_url(url)
    webhook = Webhook.objects.create(
        format=format,
        host=urlsplit(url).hostname or "",
        encrypted_url=encrypt(url),
        encrypted_secret=encrypt(formats.new_secret() if format == WebhookFormat.STANDARD else secret),
        kinds=sorted(set(kinds)),
    )
    audit.record(actor, Verb.WEBHOOK_CREATED, webhook, format=WebhookFormat(format))
    return webhook


@team_action
def change_webhook(
    *, actor: Actor, webhook: Webhook, is_active: bool | None = None, kinds: Sequence[NoticeKind] | None = None
) -> Webhook:
    webhook = _managed(actor, webhook)
    if is_active not in (None, webhook.is_active):
        ledger.note("webhook_active", webhook=webhook.pk, is_active=is_active)
    webhook.is_active = webhook.is_active if is_active is None else is_active
    webhook.kinds = webhook.kinds if kinds is None else sorted(set(kinds))
    save_settings(actor, webhook)
    return webhook


@team_action
def delete_webhook(*, actor: Actor, webhook: Webhook) -> None:
    webhook = _managed(actor, webhook)
    audit.record(actor, Verb.WEBHOOK_DELETED, webhook)
    ledger.note("webhook_active", webhook=webhook.pk, is_active=False)
    webhook.delete()


@team_action
def send_test(*, actor: Actor, webhook: Webhook) -> Job:
    """It is tried once, so that whoever is waiting learns the answer."""
    webhook = _managed(actor, webhook)
    require_active(webhook)
    return jobs.start_once(actor, JOB_KIND, webhook=str(webhook.pk), test=True)


def _managed(actor: Actor, webhook: Webhook) -> Webhook:
    actor.require(Scope.ADMIN)
    return Webhook.objects.find(webhook.pk)
