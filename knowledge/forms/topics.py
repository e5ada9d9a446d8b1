"""Forms for topics and synonyms."""

from typing import Any
from uuid import UUID

from django import forms
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.forms import EditForm, LinesField, WordsField
from knowledge.models import Entry, Kind, Topic
from knowledge.topics import topic_details
from seconded_client.merges import Merged, merge_list


class TopicForm(EditForm):
    name = forms.CharField(label=_("Name"), max_length=100)
    slug = forms.CharField(label=_("Short name"), help_text=_("For addresses and commands, like slow-query."))
    examples = LinesField(
        label=_("Example questions"),
        help_text=_("One to a line, in the languages that people ask in."),
        widget=forms.Textarea({"rows": 4}),
    )
    tags = WordsField(label=_("Tags"), help_text=_("Items that carry one of these rank a little higher."))
    profile = forms.TypedChoiceField(label=_("Profile"), required=False, coerce=UUID, empty_value=None)
    procedure = forms.TypedChoiceField(label=_("Procedure"), required=False, coerce=UUID, empty_value=None)

    def __init__(self, data: Any, actor: Actor, topic: Topic | None = None) -> None:
        named: dict[Kind, Entry | None] = {Kind.PROFILE: None, Kind.PROCEDURE: None}
        if topic:
            [seen] = topic_details(actor, [topic])
            named = {Kind.PROFILE: seen.profile, Kind.PROCEDURE: seen.procedure}
        chosen = {kind.value: entry and str(entry.pk) for kind, entry in named.items()}
        super().__init__(data, current=vars(topic) | chosen if topic else None)
        if topic:
            del self.fields["slug"]
        live = Entry.objects.visible_to(actor).live().order_by("current__title")
        for kind, entry in named.items():
            titles = dict(live.filter(current__kind=kind).values_list("pk", "current__title"))
            if entry:
                titles.setdefault(entry.pk, f"{entry.current.title} ({entry.status_now.label})")
            self.offer(kind.value, [("", "—"), *titles.items()])


class GroupsField(LinesField):
    widget = forms.Textarea({"rows": 8})

    def to_python(self, value: Any) -> list[list[str]]:
        """An empty line stays as an empty group, so that a refusal's number is that of its line."""
        return [WordsField().to_python(line) for line in (value or "").splitlines()]

    def merge_items(self, shown: list[str], mine: list[str], theirs: list[str]) -> Merged[list[str]]:
        return merge_list(shown, mine, theirs, _merge_group)


def _merge_group(*lines: str) -> Merged[str]:
    """A line that keeps none of its phrases is another group, and takes none from the old one."""
    words = WordsField()
    shown, mine, theirs = (set(words.to_python(line)) for line in lines)
    return words.merge(*lines) if shown & mine and shown & theirs else Merged(*lines[1:])


class SynonymsForm(EditForm):
    synonyms = GroupsField(
        label=_("Groups"),
        help_text=_("One group to a line, with commas between its phrases: replication lag, 主从延迟, slave lag"),
    )

    def __init__(self, data: Any, saved: list[list[str]]) -> None:
        super().__init__(data, current={"synonyms": [", ".join(group) for group in saved]})
