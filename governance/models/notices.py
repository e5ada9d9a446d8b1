"""What people and their chat rooms are told. A notice points at its subject, and holds none of its text."""

from typing import TYPE_CHECKING, ClassVar, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from governance.encryption import decrypt
from governance.models.base import Record, TenantManager, TenantQuerySet
from governance.models.members import Member

if TYPE_CHECKING:
    from governance.actors import Actor

_ADD_AGAIN = _("Otherwise, delete the webhook and add it again.")


class NoticeKind(models.TextChoices):
    REVIEW_NEEDED = "review_needed", _("A promotion needs review")
    REVIEW_OVERDUE = "review_overdue", _("A review is overdue")
    PUBLISHED = "published", _("A promotion was published")
    REJECTED = "rejected", _("A promotion was rejected")
    CHANGES_REQUESTED = "changes_requested", _("A reviewer asked for changes")
    EXPIRING = "expiring", _("An entry's term is ending")
    RETRACTED = "retracted", _("An entry was retracted")
    OWNERLESS = "ownerless", _("An entry has no owner")
    UNUSED = "unused", _("An entry is no longer being used")
    RULE_LOOSENED = "rule_loosened", _("A review rule was loosened")
    JOB_FAILED = "job_failed", _("A job failed")
    CLOSED = "closed", _("The workspace is about to be deleted")
    SIGNOFF_CLEARED = "signoff_cleared", _("A promotion that you signed has changed")
    ARCHIVING_SOON = "archiving_soon", _("Some of your memories are about to be archived")
    DELETING_SOON = "deleting_soon", _("Some of your archived memories are about to be deleted")
    MEMORIES_ARCHIVED = "memories_archived", _("A sweep archived some of your memories")
    MEMORIES_RESTORED = "memories_restored", _("A restore changed some of your memories")
    TEST = "test", _("This is a test, and the webhook works")


# These are one person's affair, and never go to a webhook.
_PERSONAL = ("signoff_cleared", "archiving_soon", "deleting_soon", "memories_archived", "memories_restored")
WEBHOOK_KINDS = [kind for kind in NoticeKind if kind not in _PERSONAL]


class Message(Record):
    kind = models.CharField(max_length=32, choices=NoticeKind)
    target_type = models.CharField(max_length=64)
    target_id = models.UUIDField()
    path = models.TextField(help_text="Of the console page that shows it, within the workspace.")

    class Meta:
        abstract = True


class NoticeQuerySet(TenantQuerySet["Notice"]):
    def visible_to(self, actor: "Actor") -> Self:
        return self.filter(member=actor.member) if actor.is_person else self.none()

    def unread(self) -> Self:
        return self.filter(read_at=None)


NoticeManager = TenantManager.from_queryset(NoticeQuerySet)


class Notice(Message):
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    read_at = models.DateTimeField(null=True)
    is_emailed = models.BooleanField(default=False)

    objects: ClassVar = NoticeManager()

    class Meta:
        verbose_name = _("notice")
        indexes = [
            models.Index(name="notices_by_target", fields=["workspace", "target_id"]),
            models.Index(name="unread_notices", fields=["workspace", "member"], condition=models.Q(read_at=None)),
        ]


class WebhookFormat(models.TextChoices):
    STANDARD = "standard", "Standard Webhooks"
    SLACK = "slack", "Slack"
    FEISHU = "feishu", _("Feishu")
    DINGTALK = "dingtalk", _("DingTalk")
    WECOM = "wecom", _("WeCom")


class WebhookQuerySet(TenantQuerySet["Webhook"]):
    def visible_to(self, actor: "Actor") -> Self:
        return self.all() if actor.is_admin else self.none()


WebhookManager = TenantManager.from_queryset(WebhookQuerySet)


class Webhook(Record):
    format = models.CharField(max_length=16, choices=WebhookFormat)
    host = models.TextField(help_text="All that is shown again of its address, which for a bot is a password.")
    encrypted_url = models.TextField()
    encrypted_secret = models.TextField()
    kinds = ArrayField(models.CharField(max_length=32, choices=NoticeKind), help_text="Empty for all.")
    is_active = models.BooleanField(default=True)
    delivered_at = models.DateTimeField(null=True)
    error = models.TextField(default="", help_text="Why the latest try failed.")

    objects: ClassVar = WebhookManager()

    class Meta:
        verbose_name = _("webhook")

    @property
    def url(self) -> str:
        return decrypt(self.encrypted_url, remedy=str(_ADD_AGAIN))

    @property
    def secret(self) -> str:
        return decrypt(self.encrypted_secret, remedy=str(_ADD_AGAIN))


class Dispatch(Message):
    """A notice that waits for its webhook."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="dispatches")
