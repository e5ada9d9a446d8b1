"""A person's own ways in. They hold in every workspace, so these pages are in none."""

from typing import Any, cast

from allauth.account.decorators import reauthentication_required
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.views import GenerateRecoveryCodesView
from allauth.mfa.totp.views import ActivateTOTPView
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import emails, vouched_sign_in
from accounts.forms import FirstCodeForm
from accounts.throttling import count_attempt
from governance.console.double_submit import with_token
from governance.errors import Conflict
from governance.models import User


@login_required
def security(request: HttpRequest) -> HttpResponse:
    user, provider = cast(User, request.user), settings.SECONDED_OIDC
    factors = {each.type: each for each in Authenticator.objects.filter(user=user)}
    codes = factors.get(Authenticator.Type.RECOVERY_CODES)
    context = {
        "app": factors.get(Authenticator.Type.TOTP),
        "codes_left": len(codes.wrap().get_unused_codes()) if codes else 0,
        "provider": provider,
        "linked": provider and SocialAccount.objects.filter(user=user, provider=provider["id"]).first(),
        "sends_email": settings.SECONDED_SENDS_EMAIL,
    }
    return render(request, "accounts/security.html", context)


class _LeadsToCodes:
    request: HttpRequest

    def get_success_url(self) -> str:
        return with_token(self.request, super().get_success_url())  # type: ignore[misc]


class NewRecoveryCodes(_LeadsToCodes, GenerateRecoveryCodesView):  # type: ignore[misc]
    template_name = "accounts/new_recovery_codes.html"


class TurnOnTwoFactor(_LeadsToCodes, ActivateTOTPView):  # type: ignore[misc]
    template_name = "accounts/two_factor_on.html"
    form_class = FirstCodeForm

    def form_valid(self, form: FirstCodeForm) -> Any:
        vouched_sign_in.refresh(self.request)  # Or the recovery codes, which come next, could ask for a second code.
        return super().form_valid(form)


@require_POST
@login_required
def confirm_address(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if user.is_proven or not settings.SECONDED_SENDS_EMAIL:
        raise Http404
    count_attempt(request, "reset_password", key=user.email)
    emails.send_confirmation(user, then="security")
    messages.success(request, _("A link is on its way to %(email)s. Open it in this browser.") % {"email": user.email})
    return redirect("security")


@require_POST
@login_required
@reauthentication_required(app="allauth.socialaccount")  # type: ignore[untyped-decorator]
def unlink(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if not user.has_usable_password():
        raise Conflict(_("Set a password first, or you would have no way in."))
    SocialAccount.objects.filter(user=user).delete()
    messages.success(request, _("The provider is no longer linked."))
    return redirect("security")
