"""allauth's hooks: our words, our emails and our idea of a client."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _

from accounts import emails, throttling, vouched_sign_in
from governance import encryption
from governance.models import User
from governance.network.client_address import client_address

# By the names of allauth's templates. Of the rest, such as “signed in”, the page is evidence enough.
_MESSAGES = {
    "account/messages/password_changed.txt": _("Your password is set."),
    "mfa/messages/totp_activated.txt": _("Two-factor sign-in is on."),
    "mfa/messages/totp_deactivated.txt": _("Two-factor sign-in is off."),
}
_ALERTS = {
    "account/email/password_reset": emails.PASSWORD_CHANGED,
    "mfa/email/totp_activated": _("Two-factor sign-in was turned on for Seconded"),
    "mfa/email/totp_deactivated": emails.TWO_FACTOR_OFF,
    "mfa/email/recovery_codes_generated": _("Your recovery codes for Seconded were replaced"),
}


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": _("The email address or the password is wrong."),
        "enter_current_password": _("That is not your password."),
        "incorrect_password": _("That is not your password."),
        "rate_limited": throttling.TOO_MANY,
        "too_many_login_attempts": throttling.TOO_MANY,
    }

    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request)

    def is_ajax(self, request: HttpRequest) -> bool:
        return False

    def is_safe_url(self, url: str) -> bool:
        """A path of ours. allauth would take any port of any allowed host."""
        return url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None)

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.session.clear_expired()  # Django leaves this to a cron job.
        vouched_sign_in.refresh(request)
        vouched_sign_in.finish_sign_in(request, user)

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        """Not of someone who has just signed in, nor of someone who has no password or code to give."""
        return not vouched_sign_in.is_fresh(self.request) and bool(self.get_reauthentication_methods(self.request.user))

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        if message := _MESSAGES.get(message_template):
            messages.add_message(request, level, message)

    def get_reset_password_from_key_url(self, key: str) -> str:
        """Never by the request's Host header."""
        return settings.SECONDED_PUBLIC_URL + reverse("account_reset_password_from_key", args=key.split("-", 1))

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        if user.is_proven:
            emails.send_reset(user, context["password_reset_url"])
        else:  # A new password alone would leave the keys and the second factor of whoever made the account.
            emails.send_confirmation(user, then="password")

    def send_notification_mail(self, template_prefix: str, user: User, *args: Any, **kwargs: Any) -> None:
        if happening := _ALERTS.get(template_prefix):
            emails.send_alert(user, happening)


class SecondFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    error_messages = DefaultMFAAdapter.error_messages | {
        "cannot_generate_recovery_codes": _("Turn on two-factor sign-in first."),
        "incorrect_code": _("That code is wrong, or has been used."),
    }

    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return encryption.decrypt(encrypted_text, remedy=str(_("Otherwise, they can clear your second factor.")))
