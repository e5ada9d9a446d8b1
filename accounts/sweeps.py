from django.utils.translation import gettext_lazy as _

from accounts.models import Invitation
from governance.sweeps.rules import days_ago, retention_rule

DAYS_AFTER_EXPIRY = 30

retention_rule(
    "drop_invitations",
    _("Delete old invitations"),
    due=lambda: Invitation.objects.filter(expires_at__lt=days_ago(DAYS_AFTER_EXPIRY)),
)
