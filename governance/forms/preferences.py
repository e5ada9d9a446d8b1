from django import forms
from django.utils.translation import gettext_lazy as _

from governance.console.time_zones import zone_choices
from governance.forms import EditForm
from governance.models import Language


class PreferencesForm(EditForm):
    language = forms.ChoiceField(
        label=_("Language"),
        required=False,
        choices=[("", _("The workspace's")), *Language.choices],
        help_text=_("For pages and emails."),
    )
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        required=False,
        choices=lambda: [("", _("The browser's")), *zone_choices()],
        help_text=_("Times are shown in it. The last day of a term is always the workspace's."),
    )
