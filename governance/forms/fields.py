"""Fields that the apps share."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any

from django import forms
from django.db.models import Model
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from governance.console import time_zones
from seconded_client.merges import Merged, merge_list, merge_set, merge_text


class TextField(forms.CharField):
    def __init__(self, *, rows: int = 3, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), **kwargs)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def merge(self, shown: str, mine: str, theirs: str) -> Merged[str]:
        return merge_text(shown, mine, theirs)


class SecretField(forms.CharField):
    """It can be read as it is typed, but a refusal's page never shows it."""


class LinesField(forms.Field):
    """A list, typed one to a line."""

    separator, joiner = r"\n", "\n"
    widget: Any = forms.Textarea({"rows": 2})

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return self.joiner.join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in re.split(self.separator, value or "") if line.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(LinesField.to_python(self, self.prepare_value(initial)) != LinesField.to_python(self, data))

    def merge(self, *texts: str) -> Merged[str]:
        return self.merge_items(*(LinesField.to_python(self, text) for text in texts)).map(self.joiner.join)

    def merge_items(self, shown: list[str], mine: list[str], theirs: list[str]) -> Merged[list[str]]:
        return merge_list(shown, mine, theirs)


class WordsField(LinesField):
    """A list, typed with commas of either width."""

    separator, joiner = r"[,，、]", ", "
    widget = forms.TextInput()

    def merge_items(self, shown: list[str], mine: list[str], theirs: list[str]) -> Merged[list[str]]:
        return merge_set(shown, mine, theirs)


class ContextField(LinesField):
    separator, joiner = r"[,，;；\n]|\s+(?=[\w.-]+[=＝])", ", "
    widget = forms.TextInput({"placeholder": "env=prod, mysql=8.0.36"})

    def prepare_value(self, value: Any) -> Any:
        return super().prepare_value([f"{k}={v}" for k, v in value.items()] if isinstance(value, Mapping) else value)

    def to_python(self, value: Any) -> dict[str, str]:
        context = {}
        for pair in super().to_python(value):
            key, sign, fact = pair.replace("＝", "=").partition("=")
            if not (sign and key.strip()):
                raise forms.ValidationError(_("Write “%(pair)s” as key=value."), params={"pair": pair})
            context[key.strip()] = fact.strip()
        return context

    def merge_items(self, shown: list[str], mine: list[str], theirs: list[str]) -> Merged[list[str]]:
        return merge_set(shown, mine, theirs, key=lambda pair: re.split("[=＝]", pair)[0].strip())


class RowField(forms.TypedChoiceField):
    """One of some rows that the view has already narrowed to what the actor may see."""

    def __init__(self, rows: Iterable[tuple[Model, str]], empty_label: object = "—", **kwargs: Any) -> None:
        labelled = {str(row.pk): (row, label) for row, label in rows}
        choices = [("", empty_label), *((pk, label) for pk, (_row, label) in labelled.items())]
        super().__init__(choices=choices, coerce=lambda pk: labelled[str(pk)][0], empty_value=None, **kwargs)


class LastDayField(forms.DateField):
    """An expiry, as the last day on which the thing holds."""

    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, input_formats=["%Y-%m-%d"], **kwargs)

    @staticmethod
    def of(expires_at: datetime | None) -> date | None:
        return expires_at and time_zones.last_day(expires_at)


def choice_label(word: object, meaning: object) -> str:
    return format_html("{} <small>{}</small>", word, meaning)


class TicksField(forms.Field):
    widget = forms.MultipleHiddenInput


class IdsField(TicksField):
    def to_python(self, value: Any) -> list[Any]:
        return [forms.UUIDField().clean(each) for each in value or ()]
