from time import monotonic, sleep
from typing import Any, cast

from allauth.account import views as account
from allauth.account.utils import get_next_redirect_url
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts import emails, vouched_sign_in
from accounts.forms import AskForResetForm, ChangePasswordForm, ResetPasswordForm, SetPasswordForm
from accounts.throttling import count_attempt
from governance.models import User
from governance.views.base import posted

# Making the email takes some tens of milliseconds, which would show that the address has an account.
LEAST_SECONDS = 0.4


@login_required
def password(request: HttpRequest) -> HttpResponse:
    """A one-time link is also the way back in for someone who has forgotten their password."""
    user = cast(User, request.user)
    needs_old = user.has_usable_password() and not vouched_sign_in.has_recent_proof(request, user)
    destination = get_next_redirect_url(request)
    form = (ChangePasswordForm if needs_old else SetPasswordForm)(data=posted(request), user=user)
    if needs_old and form.is_bound:
        count_attempt(request, "change_password")
    if not form.is_valid():
        context = {"form": form, "needs_old": needs_old, "destination": destination}
        return render(request, "accounts/password.html", context)
    form.save()
    update_session_auth_hash(request, user)
    vouched_sign_in.forget(request)
    emails.send_alert(user, emails.PASSWORD_CHANGED)
    messages.success(request, _("Your password is set."))
    return redirect(destination or "security")


class AskForReset(account.PasswordResetView):  # type: ignore[misc]
    template_name = "accounts/ask_for_reset.html"
    form_class = AskForResetForm

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if not settings.SECONDED_SENDS_EMAIL:
            return render(request, "accounts/no_reset.html")
        not_before = monotonic() + LEAST_SECONDS
        response = super().dispatch(request, *args, **kwargs)
        if isinstance(response, HttpResponseRedirect):
            sleep(max(not_before - monotonic(), 0))
        return response


class Reset(account.PasswordResetFromKeyView):  # type: ignore[misc]
    template_name = "accounts/reset.html"
    form_class = ResetPasswordForm

    def render_to_response(self, context: dict[str, Any], **kwargs: Any) -> Any:
        return super().render_to_response(context, status=404 if context.get("token_fail") else 200, **kwargs)
