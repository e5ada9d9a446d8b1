"""Signing in with a password or a one-time link, and the second factor after either."""

from typing import Any

from allauth.account import views as account
from allauth.account.utils import get_next_redirect_url
from allauth.mfa.base.views import AuthenticateView
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from accounts import vouched_sign_in
from accounts.actions.ownership import take_over
from accounts.forms import CodeForm, SetUpForm, SignInForm
from accounts.throttling import throttle_bad_links
from governance.actions.sign_in import find_link, proves_address, redeem_link, set_up
from governance.errors import TooMany
from governance.forms import show_refusals_on
from governance.models import User
from governance.views.base import posted


class _Throttled:
    """allauth shows a used-up limit as an error on the form, and would leave the status at 200."""

    def form_invalid(self, form: Any) -> Any:
        response = super().form_invalid(form)  # type: ignore[misc]
        if any(form.has_error(name, "too_many_login_attempts") for name in form.errors):
            response.status_code = TooMany.status
        return response


class SignIn(_Throttled, account.LoginView):  # type: ignore[misc]
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> Any:
        return super().get_context_data(provider=settings.SECONDED_OIDC, **kwargs)


class SecondFactor(_Throttled, AuthenticateView):  # type: ignore[misc]
    template_name = "accounts/code.html"
    form_class = CodeForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        # allauth takes any other form for a security key's.
        return super().post(request, *args, **kwargs) if "code" in request.POST else redirect("mfa_authenticate")


def sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST spends the link, so a chat program that fetches it for a preview does not."""
    with throttle_bad_links(request):
        link = redeem_link(token) if request.method == "POST" else find_link(token)
    assert link.user
    destination = get_next_redirect_url(request) or ""
    if request.method != "POST":
        # An emailed link has a destination. It waits for a click, because mail scanners run scripts.
        return render(request, "accounts/sign_in_link.html", {"person": link.user, "is_emailed": bool(destination)})
    return vouched_sign_in.start_sign_in(
        request, link.user, proves_address=proves_address(token), destination=destination
    )


def set_up_link(request: HttpRequest, token: str) -> HttpResponse:
    with throttle_bad_links(request):
        find_link(token, for_setup=True)
    form = SetUpForm(posted(request), initial={"language": get_language()})
    if form.is_valid():
        with show_refusals_on(form):
            return vouched_sign_in.sign_in(request, set_up(token=token, **form.cleaned_data).user)
    return render(request, "accounts/set_up.html", {"form": form})


def claim(request: HttpRequest) -> HttpResponse:
    """The owner of an address meets the unproven account that has it, which they may or may not have made."""
    proof = vouched_sign_in.last_proof(request)
    if not (proof and proof.proves_address):
        return redirect("sign-in")
    user = User.objects.filter(pk=proof.user_id, is_proven=False).first()
    if user is None:
        return redirect("sign-in")
    has_second_factor = is_mfa_enabled(user)
    if "take_over" in request.POST:
        take_over(user=user)
        messages.success(request, _("The account is yours alone now. Its old password and keys no longer work."))
        return vouched_sign_in.sign_in(request, user, _by_way_of_password(proof.destination))
    if "keep" in request.POST and has_second_factor:
        return vouched_sign_in.sign_in(request, user, proof.destination)
    if "keep" in request.POST:
        return redirect(f"{reverse('sign-in')}?{urlencode({'next': proof.destination})}")
    return render(request, "accounts/claim.html", {"person": user, "has_second_factor": has_second_factor})


def _by_way_of_password(destination: str) -> str:
    page = reverse("password")
    return page if destination in ("", page) else f"{page}?{urlencode({'next': destination})}"
