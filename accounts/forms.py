"""allauth's forms in the console's words, and the forms for setting up and for invitations."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from allauth.account import forms as account
from allauth.mfa.base import forms as second_factor
from allauth.mfa.totp.forms import ActivateTOTPForm
from django import forms
from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from accounts.actions.invitations import usual_delivery
from accounts.actions.ownership import replacing_password
from accounts.models import Delivery
from governance.console.time_zones import zone_choices
from governance.forms import ConsoleForm, TextField, choice_label
from governance.forms.members import RoleField
from governance.models import Language, Role, Team, User

_LABELS = {
    "login": _("Email"),
    "email": _("Email"),
    "password": _("Password"),
    "oldpassword": _("Current password"),
    "password1": _("New password"),
    "password2": _("New password, again"),
    "code": _("Code"),
}
_DELIVERY_MEANINGS = {
    Delivery.EMAIL: _("Each gets a link that nobody else sees."),
    Delivery.LINK: _("You get a link for each, to hand over yourself."),
}


class NewPasswordField(forms.CharField):
    HELP = _("At least 10 characters.")

    widget = forms.PasswordInput({"autocomplete": "new-password"})
    default_validators = [validate_password]

    def __init__(self) -> None:
        super().__init__(label=_("Your password"), help_text=self.HELP, strip=False)


class ConsoleStyled(ConsoleForm):
    help_texts: ClassVar[Mapping[str, StrOrPromise]] = {"password1": NewPasswordField.HELP}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for position, (name, field) in enumerate(self.fields.items()):
            field.label, field.help_text = _LABELS[name], self.help_texts.get(name, "")
            field.widget.attrs.pop("placeholder", None)
            field.widget.attrs["autofocus"] = position == 0


class SignInForm(ConsoleStyled, account.LoginForm):  # type: ignore[misc]
    pass


class ConfirmPasswordForm(ConsoleStyled, account.ReauthenticateForm):  # type: ignore[misc]
    pass


class _NewPassword(ConsoleStyled):
    user: User

    def save(self) -> None:
        with replacing_password(self.user):
            super().save()  # type: ignore[misc]


class SetPasswordForm(_NewPassword, account.SetPasswordForm):  # type: ignore[misc]
    pass


class ChangePasswordForm(_NewPassword, account.ChangePasswordForm):  # type: ignore[misc]
    pass


class AskForResetForm(ConsoleStyled, account.ResetPasswordForm):  # type: ignore[misc]
    pass


class ResetPasswordForm(_NewPassword, account.ResetPasswordKeyForm):  # type: ignore[misc]
    pass


class _TypedCode(ConsoleStyled):
    help_texts = {"code": _("From your authenticator app, or one of your recovery codes.")}

    def clean_code(self) -> Any:
        # A Chinese input method types full-width digits. allauth itself drops spaces and dashes.
        self.cleaned_data["code"] = unicodedata.normalize("NFKC", self.cleaned_data["code"])
        return super().clean_code()  # type: ignore[misc]


class CodeForm(_TypedCode, second_factor.AuthenticateForm):  # type: ignore[misc]
    pass


class ConfirmCodeForm(_TypedCode, second_factor.ReauthenticateForm):  # type: ignore[misc]
    pass


class FirstCodeForm(_TypedCode, ActivateTOTPForm):  # type: ignore[misc]
    help_texts = {"code": _("The six digits that the app now shows.")}


class InvitationForm(ConsoleForm):
    emails = TextField(label=_("Email addresses"), help_text=_("One or several, with commas or on lines of their own."))
    role = RoleField(initial=Role.MEMBER)

    def __init__(self, data: Any, teams: Iterable[Team]) -> None:
        super().__init__(data)
        if by_id := {str(team.pk): team for team in teams}:
            self.fields["teams"] = forms.TypedMultipleChoiceField(
                label=_("Teams"),
                required=False,
                choices=[(pk, team.name) for pk, team in by_id.items()],
                coerce=by_id.__getitem__,
                widget=forms.CheckboxSelectMultiple({"class": "ticks"}),
            )
        if settings.SECONDED_SENDS_EMAIL:
            self.fields["by"] = forms.ChoiceField(
                label=_("How"),
                initial=usual_delivery(),
                choices=[(by.value, choice_label(by.label, meaning)) for by, meaning in _DELIVERY_MEANINGS.items()],
                widget=forms.RadioSelect,
            )


class AcceptanceForm(ConsoleForm):
    name = forms.CharField(
        label=_("Your name"),
        max_length=100,
        help_text=_("Your colleagues see it on what you propose and sign."),
        widget=forms.TextInput({"autocomplete": "name"}),
    )


class NewAccountForm(AcceptanceForm):
    password = NewPasswordField()


class SetUpForm(ConsoleForm):
    name = forms.CharField(label=_("Workspace name"), max_length=100)
    slug = forms.CharField(label=_("Short name"), help_text=_("For addresses and commands, like db-team."))
    time_zone = forms.ChoiceField(label=_("Time zone"), initial="UTC", choices=zone_choices)
    language = forms.ChoiceField(label=_("Language"), choices=Language.choices)
    your_name = forms.CharField(label=_("Your name"), max_length=100, required=False)
    email = forms.EmailField(label=_("Your email"))
    password = NewPasswordField()
