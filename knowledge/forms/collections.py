"""Forms for a collection, its rule and its template."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any, NamedTuple
from uuid import UUID

from django import forms
from django.utils.translation import gettext_lazy as _

from governance.forms import ConsoleForm, EditForm, WordsField
from governance.models import Team
from knowledge.actions.collections import MAX_TERM_DAYS
from knowledge.models import Collection
from knowledge.rules import MAX_PLACES, MAX_SIGNOFFS, PRESETS, Preset, Rule
from knowledge.sections import MAX_SECTIONS, TEMPLATES, Section, Template
from seconded_client.merges import Merged, merge_list, merge_value, side_by_side


class NewCollectionForm(ConsoleForm):
    name = forms.CharField(label=_("Name"), max_length=100)
    slug = forms.CharField(label=_("Short name"), help_text=_("For addresses and commands, like db-team."))
    rule = forms.TypedChoiceField(
        label=_("Review rule"),
        choices=Preset.choices,
        initial=Preset.SECONDED,
        coerce=lambda name: PRESETS[Preset(name)],
    )
    template = forms.TypedChoiceField(
        label=_("Template"), choices=Template.choices, coerce=lambda name: TEMPLATES[Template(name)]
    )
    is_restricted = forms.BooleanField(
        label=_("Restricted"), required=False, help_text=_("Only those who are granted it see what is in it.")
    )


class SectionForm(ConsoleForm):
    """It draws one row of a template's table."""

    heading = forms.CharField(label=_("Heading"), required=False, max_length=100)
    aliases = WordsField(label=_("Also called"))
    cues = WordsField(label=_("Cue words"))
    required = forms.BooleanField(label=_("Required"), required=False)


class Row(NamedTuple):
    heading: str = ""
    aliases: str = ""
    cues: str = ""
    required: bool = False


class SectionsWidget(forms.Widget):
    template_name = "knowledge/sections.html"
    EMPTY_ROWS = 2

    def format_value(self, value: Any) -> Any:
        return tuple(value or ())

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        rows = [Row(*row) for row in value] + [Row()] * min(self.EMPTY_ROWS, MAX_SECTIONS - len(value))
        drawn = [SectionForm(initial=row._asdict(), prefix=f"{name}-{at}") for at, row in enumerate(rows)]
        for field in (field for row in drawn for field in row.fields.values()):
            field.widget.attrs |= {key: each for key, each in (attrs or {}).items() if key != "id"}
        return {"rows": drawn}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> tuple[Row, ...]:
        """A row whose heading was emptied is removed."""
        rows = (
            Row(*(data.get(f"{name}-{at}-{part}", "").strip() for part in Row._fields[:-1]))._replace(
                required=f"{name}-{at}-required" in data
            )
            for at in range(2 * MAX_SECTIONS)  # Two full templates may have been merged.
        )
        return tuple(row for row in rows if row.heading)

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return f"{name}-0-heading" not in data


class SectionsField(forms.Field):
    widget = SectionsWidget

    def to_python(self, value: Any) -> list[Section]:
        words = WordsField().to_python
        return [Section(heading, required, words(aliases), words(cues)) for heading, aliases, cues, required in value]

    def merge(self, shown: Sequence[Row], mine: Sequence[Row], theirs: Sequence[Row]) -> Merged[tuple[Row, ...]]:
        return merge_list(shown, mine, theirs, _merge_row, key=lambda row: row[0]).map(tuple)

    def describe(self, row: Row) -> str:
        *words, required = row
        return " · ".join(filter(None, [*words, required and str(_("Required"))]))  # type: ignore[list-item]


def _merge_row(*rows: Row) -> Merged[Row]:
    heading, aliases, cues, required = zip(*rows, strict=True)
    words = WordsField().merge
    parts = [merge_value(*heading), words(*aliases), words(*cues), merge_value(*required)]
    return side_by_side(parts).map(Row._make)


class CollectionForm(EditForm):
    name = forms.CharField(label=_("Name"), max_length=100)
    description = forms.CharField(label=_("Description"), required=False, max_length=500)
    term_days = forms.IntegerField(
        label=_("Term, in days"),
        min_value=1,
        max_value=MAX_TERM_DAYS,
        help_text=_("An entry with no expiry of its own is served this long, then reviewed again."),
    )
    signoffs = forms.IntegerField(
        label=_("Sign-offs"), min_value=1, max_value=MAX_SIGNOFFS, help_text=_("At least one is always a reviewer's.")
    )
    contributors_count = forms.BooleanField(
        label=_("Contributors' sign-offs count"),
        required=False,
        help_text=_("Contributors are the proposer and everyone who edited the text."),
    )
    team = forms.TypedChoiceField(label=_("One signer must come from"), required=False, coerce=UUID, empty_value=None)
    places = forms.IntegerField(
        label=_("Reproduced in this many places"),
        min_value=0,
        max_value=MAX_PLACES,
        help_text=_("Independent sightings count, and reproductions that a person has confirmed. Echoes do not."),
    )
    sections = SectionsField(label=_("Template"), required=False)

    def __init__(self, data: Any, collection: Collection, teams: Iterable[Team]) -> None:
        rows = [Row(s.heading, ", ".join(s.aliases), ", ".join(s.cues), s.required) for s in collection.template]
        super().__init__(data, current=vars(collection) | collection.rule_data | {"sections": rows})
        self.offer("team", [("", _("any team, or none")), *((team.pk, team.name) for team in teams)])

    @property
    def settings(self) -> dict[str, Any]:
        """The changes, as the action takes them."""
        changes, rule = self.changes, {each.name: self.cleaned_data[each.name] for each in fields(Rule)}
        if not rule.keys().isdisjoint(changes):
            changes["rule"] = Rule(**rule)
        if "sections" in changes:
            changes["template"] = changes.pop("sections")
        return {name: value for name, value in changes.items() if name not in rule}
