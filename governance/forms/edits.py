"""Forms that change something which exists. Each saves what its user changed, against what they were shown.

Values are compared as a browser sends them, and merged before they are validated. So a form is checked as it will be
saved, and a choice that has gone meanwhile is no error unless its user has just chosen it.
"""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from functools import cached_property
from html import unescape
from typing import Any, NamedTuple

from django import forms
from django.core import signing
from django.forms.widgets import ChoiceWidget
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from governance.forms.base import ConsoleForm
from governance.tenancy import ScopeError, current_transaction
from seconded_client.merges import Merged, agreed, merge_set, merge_value

SHOWN = "shown"

Sent = str | bool | tuple[Any, ...]
Values = Mapping[str, Any]


class ConflictPassage(NamedTuple):
    mine: str
    theirs: str


class EditedField(forms.BoundField):
    form: "EditForm"

    @property
    def data(self) -> Any:
        merged = self.form.merged.get(self.name)
        return merged.mine if merged else super().data

    @property
    def clash(self) -> list[ConflictPassage]:
        merged = self.form.merged.get(self.name)
        return self.passages(merged) if merged and merged.is_clash else []

    @property
    def choice_name(self) -> str:
        return f"{self.html_name}-keep"

    def build_widget_attrs(self, attrs: Any, widget: Any = None) -> Any:
        """After Back, a browser would put old text into a new page, where it would pass for a change."""
        is_edited = self.form.current is not None and "autocomplete" not in self.field.widget.attrs
        more = {"data-merged": self.name in self.form.merged and self.html_name, "autocomplete": is_edited and "off"}
        return super().build_widget_attrs(attrs | {name: value for name, value in more.items() if value}, widget)

    def as_sent(self, value: Any) -> Sent:
        """What a browser would send for this value, if nobody touched it."""
        widget, value = self.field.widget, self.field.prepare_value(value)
        if isinstance(widget, forms.CheckboxInput):
            return bool(value)
        value = widget.format_value(value)
        return self._tidy(value[0] if isinstance(widget, ChoiceWidget) and not self._is_ticks else value)

    def typed(self, untouched: Sent) -> Sent:
        place = self.form.data, self.form.files, self.html_name
        widget = self.field.widget
        return untouched if widget.value_omitted_from_data(*place) else self._tidy(widget.value_from_datadict(*place))

    def merge(self, shown: Any, mine: Any, theirs: Any) -> Merged[Any]:
        """A field whose value has parts says how they merge, in a `merge` of its own."""
        if type(shown) is not type(theirs):  # Nothing is known of what was shown, so any difference is asked about.
            return Merged(mine, theirs)
        whole = merge_value(shown, mine, theirs)
        if whole.is_clash and self._is_ticks:
            return merge_set(shown, mine, theirs).map(self._tidy)
        by_parts = getattr(self.field, "merge", None)
        return by_parts(shown, mine, theirs) if whole.is_clash and by_parts else whole

    def answer(self, asked: Merged[Any]) -> Merged[Any]:
        """A clash stands until its user chooses a side, or has dealt with each passage by hand."""
        typed, choice = self.typed(asked.mine), self.form.data.get(self.choice_name)
        with_theirs = self.merge(asked.mine, typed, asked.theirs).theirs
        if choice in ("mine", "theirs"):
            return agreed(typed if choice == "mine" else with_theirs)
        lines = set(self._lines(typed))
        is_open = typed == asked.mine or any(
            lines.issuperset(mine.splitlines()) and not (theirs and lines.issuperset(theirs.splitlines()))
            for mine, theirs in self.passages(asked)
        )
        return Merged(typed, with_theirs) if is_open else agreed(typed)

    def passages(self, merged: Merged[Any]) -> list[ConflictPassage]:
        mine, theirs = merged.map(self._lines)
        changes = (span for tag, *span in SequenceMatcher(None, mine, theirs).get_opcodes() if tag != "equal")
        found = [ConflictPassage("\n".join(mine[a:b]), "\n".join(theirs[c:d])) for a, b, c, d in changes]
        return found or [ConflictPassage("\n".join(mine), "\n".join(theirs))]

    @property
    def _is_ticks(self) -> bool:
        return getattr(self.field.widget, "allow_multiple_selected", False)

    def _tidy(self, value: Any) -> Sent:
        if self._is_ticks:
            return tuple(sorted(value))
        return value if isinstance(value, bool | tuple) else (value or "").replace("\r\n", "\n").strip()

    def _lines(self, value: Any) -> list[str]:
        """The value, as a person would read it."""
        if isinstance(value, bool):
            return [_("ticked") if value else _("not ticked")]
        choices = getattr(self.field.widget, "choices", ())
        labels = {str(key): unescape(str(label).partition("<small>")[0]).strip() for key, label in choices}
        parts = value if isinstance(value, tuple) else value.split("\n")
        return [line for part in parts if (line := labels.get(part) or getattr(self.field, "describe", str)(part))]


class EditForm(ConsoleForm):
    """`current` is the state that it edits, read under the lock of the action that will save it.

    With none, it makes something new. It starts from `current`, unless `initial` gives another text to start from.
    """

    bound_field_class = EditedField

    def __init__(self, data: Any, *, current: Values | None = None, **kwargs: Any) -> None:
        super().__init__(data, **{"initial": current, **kwargs})
        self.current = current
        self._premise: tuple[Sent, StrOrPromise] | None = None

    def assume(self, fact: object, *, otherwise: StrOrPromise) -> None:
        """For a decision that rests on something which the page shows. If that has changed, it is refused once."""
        self._premise = str(fact), otherwise

    @property
    def edited(self) -> list[EditedField]:
        """A password is never shown, so there is nothing to merge it with."""
        fields: list[Any] = [] if self.current is None else list(self)
        return [each for each in fields if not isinstance(each.field.widget, forms.PasswordInput)]

    def key_of(self, name: str) -> str:
        """Under which key a field's value is in `state`."""
        return name

    def as_sent(self, values: Values) -> dict[str, Sent]:
        return {each.name: each.as_sent(values.get(each.name)) for each in self.edited}

    @cached_property
    def state(self) -> dict[str, Any]:
        """What this page shows, and so what its hidden field carries."""
        return self.as_sent(self.current or {})

    @cached_property
    def shown(self) -> dict[str, Any]:
        """The `state` of the page that was sent. Empty if it did not say, or if that is not ours."""
        if "state" not in self._carried:
            return {}
        empty = {self.key_of(name): value for name, value in self.as_sent({}).items()}  # For a field that it lacked.
        return empty | dict(self._carried["state"])

    def changes_meanwhile(self) -> Iterator[tuple[Values, Values]]:
        """Each change that others have made, as the values before and after it."""
        yield self.shown, self.state

    @cached_property
    def merged(self) -> dict[str, Merged[Any]]:
        if not (self.is_bound and self.edited):
            return {}
        if not current_transaction().locks:
            raise ScopeError("A view that edits has to lock before it reads: see `edits_team_data`.")
        meanwhile, merged = list(self.changes_meanwhile()), {}
        for field in self.edited:
            key = self.key_of(field.name)
            asked = self._carried.get("asked", {}).get(key)
            value = field.answer(Merged(*asked)) if asked else agreed(field.typed(self.shown.get(key, self.state[key])))
            for before, after in meanwhile:
                mine, theirs = (field.merge(before.get(key), side, after[key]) for side in value)
                value = Merged(mine.mine, theirs.theirs)
            merged[field.name] = value
        return merged

    def has_changed_meanwhile(self, *names: str) -> bool:
        keys = names or [each.name for each in self.edited]
        return any(old.get(key, new[key]) != new[key] for old, new in self.changes_meanwhile() for key in keys)

    def full_clean(self) -> None:
        super().full_clean()
        if clashes := [name for name, value in self.merged.items() if value.is_clash]:
            self.add_error(None, _("This was changed while you were editing it, so nothing has been saved yet."))
        for name in clashes:
            self.add_error(name, _("Choose which to keep, or edit it."))
        if self.is_bound and self._premise and self._carried.get("premise") not in (None, self._premise[0]):
            self.add_error(None, self._premise[1])

    @property
    def changes(self) -> dict[str, Any]:
        """What there is to save. So saving does not round a value which its widget shows roughly."""
        same = [name for name, value in self.merged.items() if value.mine == self.state[self.key_of(name)]]
        return {name: self.cleaned_data[name] for name in self.changed_data if name not in same}

    def shown_input(self) -> str:
        """Signed, so that it can be read back without checks."""
        if self.current is None and self._premise is None:
            return ""
        asked = {self.key_of(name): value for name, value in self.merged.items() if value.is_clash}
        carried = {"state": self.state, "asked": asked, "premise": self._premise and self._premise[0]}
        value = signing.dumps(carried, salt=self._salt, compress=True)
        return format_html('<input type="hidden" name="{}" value="{}">', SHOWN, value)

    @cached_property
    def _carried(self) -> dict[str, Any]:
        try:
            return dict(_with_tuples(signing.loads(self.data.get(SHOWN, "").strip(), salt=self._salt)))
        except signing.BadSignature:
            return {}

    @property
    def _salt(self) -> str:
        return f"seconded.edit/{type(self).__name__}"


def _with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_tuples(each) for key, each in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
