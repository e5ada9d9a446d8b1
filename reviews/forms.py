from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from django import forms
from django.utils.translation import gettext_lazy as _

from governance.forms import ConsoleForm, ContextField, LastDayField, LinesField, TextField, WordsField
from governance.models import Team
from knowledge.models import Collection, Content, Kind
from memory.models import Memory
from reviews.models import Mode


class CollectionChoiceForm(ConsoleForm):
    collection = forms.TypedChoiceField(label=_("Collection"))

    def __init__(self, data: Any, collections: Iterable[Collection], **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        by_slug = {collection.slug: collection for collection in collections}
        self.offer("collection", [(slug, collection.name) for slug, collection in by_slug.items()])
        self.fields["collection"].coerce = by_slug.get  # type: ignore[attr-defined]


class SaidField(LinesField):
    def __init__(self, **kwargs: Any) -> None:
        help_text = _("Reviewers will see this. You can cut it, but not reword it, and they are told that you did.")
        super().__init__(label=_("What the person said around it"), help_text=help_text, **kwargs)
        self.widget.attrs["rows"] = 5


class SourcesForm(CollectionChoiceForm):
    def __init__(self, data: Any, collections: Iterable[Collection], memories: Sequence[Memory]) -> None:
        super().__init__(data, collections, initial={"collection": "general"})
        self.memories = memories
        for number, memory in enumerate(memories, start=1):
            label = _("Excerpt %(number)d") % {"number": number}
            self.fields[memory.pk.hex] = TextField(label=label, initial=memory.text, rows=2)
            if memory.said:
                self.fields[f"said-{memory.pk.hex}"] = SaidField(initial=memory.words_said)

    @property
    def said(self) -> dict[UUID, list[str]]:
        """What the page showed is what is shared, even beside a trimmed excerpt."""
        names = {each.pk: f"said-{each.pk.hex}" for each in self.memories}
        return {pk: self.cleaned_data[name] for pk, name in names.items() if name in self.fields and name in self.data}

    @property
    def excerpts(self) -> dict[UUID, str]:
        return {each.pk: self.cleaned_data[each.pk.hex] for each in self.memories if each.pk.hex in self.changed_data}


class DraftForm(CollectionChoiceForm):
    field_order = ["title", "body", "applies_when", "not_when", "kind", "tags", "collection", "expires_at"]

    title = forms.CharField(label=_("Title"))
    body = TextField(label=_("Text"), rows=14, help_text=_("Markdown. Each paragraph or list item is one statement."))
    applies_when = LinesField(label=_("Applies when"), help_text=_("One to a line, like mysql>=8.0. All must hold."))
    not_when = LinesField(label=_("Not when"), help_text=_("One to a line, like env=prod. Any one excludes it."))
    kind = forms.ChoiceField(label=_("Kind"), choices=Kind.choices)
    tags = WordsField(label=_("Tags"))
    expires_at = LastDayField(label=_("Last day"), help_text=_("Leave it empty for the collection's term."))
    trial_until = LastDayField(
        label=_("On trial until"), help_text=_("For advice whose results take weeks. It is served as a lead.")
    )
    trial_when = LinesField(label=_("Trial only where"), help_text=_("Like env!=prod. These must be known to hold."))
    trial_teams = forms.TypedMultipleChoiceField(
        label=_("Trial only for"), required=False, coerce=UUID, widget=forms.CheckboxSelectMultiple
    )
    revision = forms.IntegerField(required=False, widget=forms.HiddenInput)
    base_version = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, collections: Iterable[Collection], teams: Iterable[Team], **kwargs: Any) -> None:
        super().__init__(data, collections, **kwargs)
        self.offer("trial_teams", choices := [(team.pk, team.name) for team in teams])
        if not choices:
            del self.fields["trial_teams"]

    def clean(self) -> None:
        if not self.cleaned_data.get("trial_until") and any(map(self.cleaned_data.get, ("trial_when", "trial_teams"))):
            self.add_error("trial_until", _("A trial needs a date."))

    def as_changes(self, fields: dict[str, Any]) -> dict[str, Any]:
        """The trial's three fields are one argument of the actions."""
        changes = {name: value for name, value in fields.items() if not name.startswith("trial_")}
        if len(changes) < len(fields):
            until, when, teams = (self.cleaned_data.get(f"trial_{name}") for name in ("until", "when", "teams"))
            changes["trial"] = {"until": until, "applies_when": when, "teams": teams or []} if until else None
        return changes

    @staticmethod
    def values_of(content: Content, collection: Collection) -> dict[str, Any]:
        values = {**content.content, "collection": collection.slug}
        if trial := content.trial:
            values |= {
                "trial_until": LastDayField.of(trial.until),
                "trial_when": trial.applies_when,
                "trial_teams": trial.teams,
            }
        return values


class CommentForm(ConsoleForm):
    comment = TextField(required=False)


class DecisionForm(CommentForm):
    revision = forms.IntegerField()


class NumbersField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [forms.IntegerField().clean(each) for each in value or ()]


class IdsField(NumbersField):
    def to_python(self, value: Any) -> list[Any]:
        return [forms.UUIDField().clean(each) for each in value or ()]


class SignOffForm(DecisionForm):
    answers = IdsField(required=False)


class StrikeForm(DecisionForm):
    numbers = NumbersField(error_messages={"required": _("Tick the statements to strike.")})


class DoubtForm(DecisionForm):
    statement = forms.IntegerField(required=False)
    blocking = forms.BooleanField(required=False)


class ResolveForm(DecisionForm):
    doubt_id = forms.UUIDField()


class ReproductionForm(ConsoleForm):
    context = ContextField()
    evidence = TextField(required=False)


class AssignmentForm(ConsoleForm):
    assignee = forms.UUIDField(required=False)
    due_at = LastDayField()


class RevisionForm(ConsoleForm):
    revision = forms.IntegerField()


class TrimForm(RevisionForm):
    memory = forms.UUIDField()
    said = SaidField()


class ExtendForm(RevisionForm):
    until = forms.DateField(input_formats=["%Y-%m-%d"], error_messages={"required": _("A trial needs a date.")})


class AimForm(RevisionForm):
    entry = forms.UUIDField()
    base_version = forms.IntegerField()


class ThresholdForm(ConsoleForm):
    threshold = forms.FloatField(
        label=_("Threshold"), min_value=0, max_value=1, widget=forms.NumberInput({"step": 0.01})
    )


class AutoPublishingForm(ThresholdForm):
    field_order = ["is_low_risk", "mode", "threshold", "sample_percent"]

    is_low_risk = forms.BooleanField(
        label=_("This collection is low-risk"), required=False, help_text=_("A wrong entry here would do little harm.")
    )
    mode = forms.ChoiceField(label=_("Auto-publishing"), choices=Mode.choices, widget=forms.RadioSelect)
    sample_percent = forms.IntegerField(label=_("Percent sent to people afterwards"), min_value=1, max_value=100)
