from django import forms
from django.utils.translation import gettext_lazy as _

from governance.console.time_zones import zone_choices
from governance.forms import ConsoleForm, EditForm
from governance.models import Language


class WorkspaceForm(EditForm):
    name = forms.CharField(label=_("Workspace name"), max_length=100)
    time_zone = forms.ChoiceField(
        label=_("Time zone"), choices=zone_choices, help_text=_("Schedules run, and terms end, by its clocks.")
    )
    language = forms.ChoiceField(
        label=_("Language"),
        choices=Language.choices,
        help_text=_("For webhooks, and for the pages and emails of people who have not chosen one."),
    )


class ClosingForm(ConsoleForm):
    confirm = forms.CharField(label=_("Short name"), widget=forms.TextInput({"autocomplete": "off"}))
