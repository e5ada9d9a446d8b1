"""The emails about a person's own account."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from governance.actions.sign_in import issue_link
from governance.models import User
from governance.models.memberships import every_membership_of
from governance.network import mail

LINK_LIFETIME = timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
PASSWORD_CHANGED = _("Your password for Seconded was changed")
TWO_FACTOR_OFF = _("Two-factor sign-in was turned off for Seconded")

# Not in the request, whose duration would show whether the address has an account. Nor in a job, which is a
# workspace's, and could not hold the link.
_sender = ThreadPoolExecutor(1, thread_name_prefix="email")


def send_reset(user: User, url: str) -> None:
    _send(user, _("Set your password for Seconded"), "reset", url=url, until=timezone.now() + LINK_LIFETIME)


def send_confirmation(user: User, *, then: str) -> None:
    """For an unproven account. `then` names the page that the link ends at."""
    path = reverse("sign-in-link", args=[issue_link(user=user, lifetime=LINK_LIFETIME)])
    url = f"{settings.SECONDED_PUBLIC_URL}{path}?{urlencode({'next': reverse(then)})}"
    _send(user, _("Confirm your address for Seconded"), "confirmation", url=url, until=timezone.now() + LINK_LIFETIME)


def send_alert(user: User, happening: StrOrPromise) -> None:
    """Only to an address that is known to be the account holder's."""
    if user.is_proven:
        url = f"{settings.SECONDED_PUBLIC_URL}{reverse('sign-in')}"
        _send(user, happening, "alert", happening=happening, when=timezone.now(), url=url)


def flush() -> None:
    """Wait until each email has been sent or given up."""
    _sender.submit(lambda: None).result()


def _send(user: User, subject: StrOrPromise, name: str, **context: Any) -> None:
    if not settings.SECONDED_SENDS_EMAIL:
        return
    workspace = next((member.workspace for member in every_membership_of(user) if member.is_active), None)
    with mail.in_language_of(user, workspace):
        message = mail.compose(
            to=user.email, subject=str(subject), template=f"accounts/email/{name}.txt", context=context
        )
    _sender.submit(mail.deliver, message)
