from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from accounts.models import Delivery


class Verb(TextChoices):
    INVITED = "invitation.created", _("%(who)s made the invitation %(what)s")
    INVITATION_SENT = "invitation.sent", _("%(who)s emailed the invitation %(what)s")
    INVITATION_BOUNCED = "invitation.bounced", _("The mail server refused the invitation %(what)s")
    INVITATION_ACCEPTED = "invitation.accepted", _("%(who)s accepted the invitation %(what)s")
    INVITATION_REVOKED = "invitation.revoked", _("%(who)s revoked the invitation %(what)s")
    TAKEN_OVER = "member.taken_over", _("The owner of the address took over the account of %(what)s")
    TWO_FACTOR_CLEARED = "member.two_factor_cleared", _("%(who)s cleared the second factor of %(what)s")


WORDS = {
    "invitations": _("invitations"),
    "takeover": _("takeover"),
    "by": _("delivery"),
    "inviter": _("inviter"),
    "suspended": _("suspended"),
    "teams": _("teams"),
}
CHOICES = {"by": Delivery.choices}
