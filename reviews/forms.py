from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any
from uuid import UUID

from django import forms
from django.utils.translation import gettext_lazy as _

from governance.forms import (
    ConsoleForm,
    ContextField,
    EditForm,
    LastDayField,
    LinesField,
    RowField,
    TextField,
    WordsField,
)
from governance.forms.edits import Values
from governance.forms.fields import IdsField, TicksField
from governance.models import Member, Team
from knowledge.models import Collection, Content, Kind, Version
from memory.models import Memory
from reviews.models import Mode, Promotion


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


class DraftForm(CollectionChoiceForm, EditForm):
    field_order = [
        "title",
        "body",
        "applies_when",
        "not_when",
        "triggers",
        "ask_first",
        "kind",
        "tags",
        "collection",
        "expires_at",
    ]

    title = forms.CharField(label=_("Title"))
    body = TextField(label=_("Text"), rows=14, help_text=_("Markdown. Each paragraph or list item is one statement."))
    applies_when = LinesField(label=_("Applies when"), help_text=_("One to a line, like mysql>=8.0. All must hold."))
    not_when = LinesField(label=_("Not when"), help_text=_("One to a line, like env=prod. Any one excludes it."))
    triggers = LinesField(
        label=_("Triggers"),
        widget=forms.Textarea({"rows": 3}),
        help_text=_("One to a line, like command:redis-cli flushall, path:migrations/** or error:DuplicateTable."),
    )
    ask_first = forms.BooleanField(
        label=_("Ask first"), required=False, help_text=_("An agent asks its person before a matching command or edit.")
    )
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


class NextRevisionForm(DraftForm):
    """Saving a change whose entry has moved on rebases it, so what the entry has gained is merged in too."""

    def __init__(
        self,
        data: Any,
        collections: Iterable[Collection],
        teams: Iterable[Team],
        promotion: Promotion,
        base: Version | None,
    ) -> None:
        """`base` is the version that it changes, if the editor may read that."""
        revision, self._base = promotion.current, base
        current = self.values_of(revision, revision.collection) | {"expires_at": LastDayField.of(revision.expires_at)}
        super().__init__(data, collections, teams, current=current)
        self._collection, self._latest = revision.collection, promotion.entry and promotion.entry.current

    @cached_property
    def state(self) -> dict[str, Any]:
        """With the version that the text in its fields is based on. A form that has been sent has been rebased."""
        based_on = self._latest if self.is_bound else self._base
        return super().state | {"based_on": based_on.number if based_on else 0}

    def changes_meanwhile(self) -> Iterator[tuple[Values, Values]]:
        yield from super().changes_meanwhile()
        if self._base and self._latest:
            before = self._latest.entry.versions.get(number=max(self._base.number, self.shown.get("based_on", 0)))
            yield self._as_sent(before), self._as_sent(self._latest)

    def _as_sent(self, version: Version) -> Values:
        version.hide_secrets()
        return self.as_sent(self.values_of(version, self._collection))


class RevisionForm(ConsoleForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)


class CommentForm(ConsoleForm):
    comment = TextField(label=_("Comment"), required=False)


class DecisionForm(RevisionForm, CommentForm):
    pass


class SignOffForm(DecisionForm):
    answers = IdsField(required=False)


class StrikeForm(DecisionForm):
    statements = TicksField(error_messages={"required": _("Tick the statements to strike.")})


class DoubtForm(DecisionForm):
    statement = forms.CharField(required=False, widget=forms.HiddenInput)
    blocking = forms.BooleanField(required=False)


class ResolveForm(DecisionForm):
    doubt_id = forms.UUIDField(widget=forms.HiddenInput)


class ReproductionForm(ConsoleForm):
    context = ContextField(label=_("Where"))
    evidence = TextField(label=_("Evidence"), required=False)


class AssignmentForm(EditForm):
    due_at = LastDayField(label=_("Due date"))

    def __init__(self, data: Any, promotion: Promotion, reviewers: Iterable[Member]) -> None:
        super().__init__(data, current={"assignee": promotion.assignee_id, "due_at": LastDayField.of(promotion.due_at)})
        offered = [(each, each.name) for each in (*reviewers, promotion.assignee) if each]
        self.fields["assignee"] = RowField(offered, label=_("Assignee"), required=False, empty_label=_("Nobody"))
        self.order_fields(["assignee"])


class TrimForm(RevisionForm):
    memory = forms.UUIDField(widget=forms.HiddenInput)
    said = SaidField()


class ExtendForm(RevisionForm):
    until = forms.DateField(
        label=_("On trial until"), input_formats=["%Y-%m-%d"], error_messages={"required": _("A trial needs a date.")}
    )


class AimForm(RevisionForm):
    entry = forms.UUIDField(widget=forms.HiddenInput)
    base_version = forms.IntegerField(widget=forms.HiddenInput)


class ThresholdForm(ConsoleForm):
    threshold = forms.FloatField(
        label=_("Threshold"), min_value=0, max_value=1, widget=forms.NumberInput({"step": 0.01})
    )


class AutoPublishingForm(ThresholdForm, EditForm):
    field_order = ["is_low_risk", "mode", "threshold", "sample_percent"]

    is_low_risk = forms.BooleanField(
        label=_("This collection is low-risk"), required=False, help_text=_("A wrong entry here would do little harm.")
    )
    mode = forms.ChoiceField(label=_("Auto-publishing"), choices=Mode.choices, widget=forms.RadioSelect)
    sample_percent = forms.IntegerField(label=_("Percent sent to people afterwards"), min_value=1, max_value=100)
