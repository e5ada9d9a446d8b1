"""Only the parts of allauth that are used. The names with an underscore are the ones that it looks up."""

from allauth.account import views as account
from allauth.mfa.base import views as second_factor
from allauth.mfa.recovery_codes import views as recovery
from allauth.mfa.totp import views as totp
from django.urls import URLPattern, path, re_path
from django.views.generic import TemplateView

from accounts import forms
from accounts.throttling import View, account_page
from accounts.views import invitations, oidc, passwords, security, sign_in


def page(route: str, view: View, *names: str) -> list[URLPattern]:
    return [path(route, account_page(view), name=name) for name in names]


confirm_password = account.ReauthenticateView.as_view(
    template_name="accounts/confirm.html", form_class=forms.ConfirmPasswordForm
)
confirm_code = second_factor.ReauthenticateView.as_view(
    template_name="accounts/confirm.html", form_class=forms.ConfirmCodeForm
)
turn_off = totp.DeactivateTOTPView.as_view(template_name="accounts/two_factor_off.html")
show_codes = recovery.ViewRecoveryCodesView.as_view(template_name="accounts/recovery_codes.html")
reset_sent = TemplateView.as_view(template_name="accounts/reset_sent.html")

urlpatterns = [
    *page("sign-in", sign_in.SignIn.as_view(), "sign-in", "account_login"),
    *page("sign-in/<str:token>", sign_in.sign_in_link, "sign-in-link"),
    *page("set-up/<str:token>", sign_in.set_up_link, "set-up"),
    *page("sign-out", account.LogoutView.as_view(http_method_names=["post"]), "sign-out"),
    *page("two-factor", sign_in.SecondFactor.as_view(), "mfa_authenticate"),
    *page("claim", sign_in.claim, "claim"),
    *page("oidc/start", oidc.start, "oidc"),
    *page("oidc/callback", oidc.callback, "oidc-callback"),
    *page("password", passwords.password, "password"),
    *page("password/reset", passwords.AskForReset.as_view(), "account_reset_password"),
    *page("password/reset/sent", reset_sent, "account_reset_password_done"),
    re_path(
        r"^password/reset/(?P<uidb36>[0-9a-f]{32})-(?P<key>[\w-]+)$",
        account_page(passwords.Reset.as_view()),
        name="account_reset_password_from_key",
    ),
    *page("security", security.security, "security", "mfa_index"),
    *page("security/address", security.confirm_address, "confirm-address"),
    *page("security/unlink", security.unlink, "unlink-provider"),
    *page("security/confirm", confirm_password, "account_reauthenticate"),
    *page("security/confirm-code", confirm_code, "mfa_reauthenticate"),
    *page("security/two-factor/on", security.TurnOnTwoFactor.as_view(), "mfa_activate_totp"),
    *page("security/two-factor/off", turn_off, "mfa_deactivate_totp"),
    *page("security/recovery-codes", show_codes, "mfa_view_recovery_codes"),
    *page("security/recovery-codes/new", security.NewRecoveryCodes.as_view(), "mfa_generate_recovery_codes"),
    *page("invitation/<str:token>", invitations.invitation_page, "invitation"),
    path("w/<slug:workspace>/invitations", invitations.invitation_list, name="invitations"),
    path("w/<slug:workspace>/invitations/<uuid:pk>/revoke", invitations.revoke, name="revoke-invitation"),
]
