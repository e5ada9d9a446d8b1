"""What every form of the console has: its rendering, and a place for an action's refusal."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from governance.errors import Busy, NotFound, Refusal


class ConsoleRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class ConsoleForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""

    def offer(self, name: str, choices: Iterable[tuple[object, object]]) -> None:
        """Give a choice field the choices that this actor has."""
        field: Any = self.fields[name]
        field.choices = list(choices)


@contextmanager
def show_refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show an action's refusal on the form that asked for it, with everything that was typed still there."""
    try:
        yield
    except Refusal as refusal:
        if isinstance(refusal, Busy) or (isinstance(refusal, NotFound) and not refusal.field):
            raise
        if refusal.field in form.fields:
            # An action names a field as the API does, and people know it by its label.
            label = form[refusal.field].label
            form.add_error(refusal.field, refusal.detail.replace(f"“{refusal.field}”", f"“{label}”"))
        else:
            form.add_error(None, refusal.detail)
