from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from governance.forms import ConsoleForm
from governance.sweeps.rules import filter_choices


class SweepFilterForm(ConsoleForm):
    layer = forms.ChoiceField(
        label=_("Layer"), required=False, choices=lambda: [("", _("any")), *filter_choices["layer"]]
    )
    agent = forms.CharField(label=_("Agent's name"), required=False, max_length=100)
    source = forms.ChoiceField(
        label=_("Source"), required=False, choices=lambda: [("", _("any")), *filter_choices["source"]]
    )

    @classmethod
    def in_words(cls, chosen: Mapping[str, Any]) -> list[tuple[object, object]]:
        """The label of each filter that a sweep was given, and of its value."""
        return [
            (field.label, dict(filter_choices.get(name, ())).get(chosen[name], chosen[name]))
            for name, field in cls.base_fields.items()
            if name in chosen
        ]
