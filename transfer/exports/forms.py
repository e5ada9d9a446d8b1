from django import forms
from django.utils.translation import gettext_lazy as _

from governance.forms import ConsoleForm
from transfer.exports.choices import Format, Part


class ExportForm(ConsoleForm):
    what = forms.MultipleChoiceField(
        label=_("What"), choices=Part.choices, initial=Part.values, widget=forms.CheckboxSelectMultiple
    )
    collection = forms.ChoiceField(label=_("Knowledge from"), required=False)
    file_format = forms.ChoiceField(
        label=_("Format"), choices=Format.choices, initial=Format.JSONL, widget=forms.RadioSelect
    )
