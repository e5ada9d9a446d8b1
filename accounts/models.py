from typing import ClassVar, Self
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Case, Value, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from governance.actors import Actor
from governance.models import Member, Role
from governance.models.base import Record, TenantManager, TenantQuerySet
from governance.network import mail

JOB_KIND = "invitations"


class Delivery(models.TextChoices):
    EMAIL = "email", _("By email")
    LINK = "link", _("By link")


class Status(models.TextChoices):
    SENDING = "sending", pgettext_lazy("invitation", "being sent")
    OPEN = "open", pgettext_lazy("invitation", "waiting")
    BOUNCED = "bounced", pgettext_lazy("invitation", "refused by the mail server")
    VOID = "void", pgettext_lazy("invitation", "void")
    EXPIRED = "expired", pgettext_lazy("invitation", "expired")
    REVOKED = "revoked", pgettext_lazy("invitation", "revoked")
    ACCEPTED = "accepted", pgettext_lazy("invitation", "accepted")


class InvitationQuerySet(TenantQuerySet["Invitation"]):
    def with_status(self) -> Self:
        """Worked out as it is read, so that it follows the clock, the inviter's rights and the workspace's closing."""
        has_authority = models.Q(inviter__is_active=True, inviter__role=Role.ADMIN, workspace__delete_at=None)
        return self.annotate(
            status=Case(
                When(accepted_at__isnull=False, then=Value(Status.ACCEPTED.value)),
                When(revoked_at__isnull=False, then=Value(Status.REVOKED.value)),
                When(expires_at__lte=timezone.now(), then=Value(Status.EXPIRED.value)),
                When(~has_authority, then=Value(Status.VOID.value)),
                When(has_bounced=True, then=Value(Status.BOUNCED.value)),
                When(by=Delivery.EMAIL, sent_at=None, then=Value(Status.SENDING.value)),
                default=Value(Status.OPEN.value),
            )
        )

    def having(self, *statuses: str) -> Self:
        return self.with_status().filter(models.Q(status__in=statuses))

    def unanswered(self) -> Self:
        return self.filter(accepted_at=None, revoked_at=None)

    def visible_to(self, actor: Actor) -> Self:
        is_deferred = models.Q(mail.is_deferred(JOB_KIND, "pk"), status=Status.SENDING)
        invitations = self.with_status().annotate(is_deferred=is_deferred).select_related("inviter")
        return invitations if actor.is_admin else invitations.none()

    def shared_titles(self) -> dict[UUID, str]:
        return dict(self.values_list("pk", "email"))


InvitationManager = TenantManager.from_queryset(InvitationQuerySet)


class Invitation(Record):
    email = models.EmailField()
    role = models.CharField(max_length=16, choices=Role)
    teams = ArrayField(models.UUIDField(), default=list)
    inviter = models.ForeignKey(Member, models.PROTECT, related_name="+")
    by = models.CharField(max_length=16, choices=Delivery)
    digest = models.CharField(max_length=64, help_text="An emailed one gets a new token as it is sent.")
    sent_at = models.DateTimeField(null=True)
    has_bounced = models.BooleanField(default=False)
    expires_at = models.DateTimeField()
    accepted_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    objects: ClassVar = InvitationManager()

    status: str  # From `with_status`.
    is_deferred: bool  # From `visible_to`.

    class Meta:
        verbose_name = _("invitation")
        constraints = [
            models.UniqueConstraint(name="one_invitation_per_digest", fields=["workspace", "digest"]),
            models.UniqueConstraint(
                name="one_unanswered_invitation_per_address",
                fields=["workspace", "email"],
                condition=models.Q(accepted_at=None, revoked_at=None),
            ),
        ]

    @property
    def status_label(self) -> str:
        return str(Status(self.status).label)

    @property
    def is_usable(self) -> bool:
        return self.status in USABLE

    @property
    def proves_address(self) -> bool:
        """Nobody but the address's owner has seen an emailed token."""
        return self.by == Delivery.EMAIL


# An email can arrive before its sending is noted.
USABLE = (Status.OPEN, Status.SENDING)
