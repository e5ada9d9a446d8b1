from django import forms
from django.utils.translation import gettext_lazy as _

from governance.forms import ConsoleForm, EditForm, SecretField
from governance.models import Emails, NoticeKind, WebhookFormat
from governance.models.notices import WEBHOOK_KINDS


class EmailsForm(EditForm):
    emails = forms.ChoiceField(label=_("Email me what I have not seen"), choices=Emails.choices)


class WebhookForm(ConsoleForm):
    format = forms.ChoiceField(label=_("Format"), choices=WebhookFormat.choices)
    url = SecretField(label=_("Address"), help_text=_("Only its host is shown again."))
    secret = SecretField(label=_("Signing secret"), required=False, help_text=_("If a Feishu or DingTalk bot has one."))
    kinds = forms.MultipleChoiceField(
        label=_("Only these"),
        required=False,
        choices=[(kind.value, kind.label) for kind in WEBHOOK_KINDS if kind != NoticeKind.TEST],
        widget=forms.CheckboxSelectMultiple,
        help_text=_("With none ticked, it gets all."),
    )
