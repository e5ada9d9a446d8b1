from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from governance.forms import ConsoleForm, ContextField, EditForm, LastDayField, LinesField, TextField, WordsField
from governance.forms.fields import IdsField
from memory.models import Kind, Layer, Memory, Status


class MemoryForm(EditForm):
    text = TextField(label=_("Lesson"), rows=5)
    quote = TextField(label=_("What was said"), required=False, rows=2, help_text=_("The original words, if any."))
    kind = forms.ChoiceField(label=_("Kind"), choices=Kind.choices, initial=Kind.NOTE)
    context = ContextField(label=_("Where it was learned"))
    applies_when = LinesField(label=_("Applies when"), help_text=_("One to a line, like mysql>=8.0. All must hold."))
    not_when = LinesField(label=_("Not when"), help_text=_("One to a line, like env=prod. Any one excludes it."))
    tags = WordsField(label=_("Tags"))
    temporary = forms.BooleanField(
        label=_("This was a one-off"),
        required=False,
        help_text=_("It is then served only in the env where it was learned, and expires soon."),
    )
    expires_at = LastDayField(label=_("Last day"))

    @staticmethod
    def values_of(memory: Memory) -> dict[str, Any]:
        values = {name: getattr(memory, name) for name in MemoryForm.base_fields}
        return values | {"expires_at": LastDayField.of(memory.expires_at)}


class MemoryFilterForm(ConsoleForm):
    words = forms.CharField(label=_("Containing"), required=False)
    where = ContextField(label=_("Learned on"))
    agent = forms.CharField(required=False, widget=forms.HiddenInput)
    kind = forms.ChoiceField(label=_("Kind"), required=False, choices=[("", _("any")), *Kind.choices])
    layer = forms.ChoiceField(label=_("Layer"), required=False, choices=[("", _("any")), *Layer.choices])
    status = forms.ChoiceField(label=_("Status"), required=False, choices=[("", _("any")), *Status.choices])


class ForgetForm(MemoryFilterForm):
    memory = IdsField(required=False)


class KeepForm(ConsoleForm):
    memory = IdsField()
