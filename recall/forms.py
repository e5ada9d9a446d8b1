from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.forms import ConsoleForm, ContextField, EditForm, LinesField, RowField, TextField
from governance.models import Member
from knowledge.models import Collection, Conflict, Entry, Kind, Status, Topic
from recall.actions.recall import DEFAULT_BUDGET, MAX_BUDGET
from recall.models import Result

ANY = ("", _("any"))


class PlaygroundForm(ConsoleForm):
    query = forms.CharField(label=_("Question"), widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}))
    context = ContextField(label=_("Context"))
    budget = forms.IntegerField(label=_("Token budget"), initial=DEFAULT_BUDGET, min_value=1, max_value=MAX_BUDGET)
    topic = forms.ChoiceField(label=_("Topic"), required=False)
    deep = forms.BooleanField(label=_("Deep"), required=False)
    unasked = forms.BooleanField(label=_("As a hook"), required=False)

    def __init__(self, data: Mapping[str, Any] | None, topics: Iterable[Topic]) -> None:
        super().__init__(data)
        if named := [(topic.slug, topic.name) for topic in topics]:
            self.offer("topic", [("", _("guess it")), *named])
        else:
            del self.fields["topic"]


class EntryFilterForm(ConsoleForm):
    words = forms.CharField(label=_("Title"), required=False, max_length=200)
    collection = forms.ChoiceField(label=_("Collection"), required=False)
    kind = forms.ChoiceField(label=_("Kind"), required=False, choices=[ANY, *Kind.choices])
    status = forms.ChoiceField(label=_("Status"), required=False, choices=[ANY, *Status.choices])
    owner = forms.ChoiceField(label=_("Owner"), required=False)
    expires_before = forms.TypedChoiceField(
        label=_("Expires"),
        required=False,
        choices=[ANY, (7, _("within a week")), (30, _("within a month")), (90, _("within three months"))],
        coerce=lambda days: timezone.now() + timedelta(days=int(days)),
    )
    tag = forms.CharField(label=_("Tag"), required=False)

    def __init__(self, data: Mapping[str, Any], collections: Iterable[Collection], owners: Iterable[Member]) -> None:
        super().__init__(data)
        self.offer("collection", [ANY, *((each.slug, each.name) for each in collections)])
        self.offer("owner", [ANY, *((each.pk, each.name) for each in owners)])


def _titled(entries: Iterable[Entry]) -> list[tuple[Entry, str]]:
    return [(entry, entry.current.title) for entry in entries]


class RetractForm(EditForm):
    reason = TextField(label=_("Reason"), help_text=_("Everyone who was served it reads this."))
    version = forms.TypedChoiceField(label=_("What to retract"), required=False, coerce=int, empty_value=None)

    def __init__(self, data: Any, entry: Entry, others: Iterable[Entry]) -> None:
        super().__init__(data)
        newer = _("Version %(number)d has been published since you opened this page. Read it before you retract it.")
        self.assume(entry.current.number, otherwise=newer % {"number": entry.current.number})
        versions = entry.versions.filter(retractions=None).defer("body").order_by("-number")
        self.offer("version", [("", _("Every version")), *((each.number, f"v{each.number}") for each in versions)])
        self.fields["replacement"] = RowField(_titled(others), label=_("Use this instead"), required=False)


class HandOverForm(EditForm):
    def __init__(self, data: Any, entry: Entry, able: Iterable[Member]) -> None:
        super().__init__(data, current={"owner": entry.owner_id})
        self.fields["owner"] = RowField([(each, each.name) for each in (entry.owner, *able)], label=_("New owner"))


class ConflictForm(ConsoleForm):
    note = TextField(label=_("How they disagree"), required=False)

    def __init__(self, data: Any, others: Iterable[Entry]) -> None:
        super().__init__(data)
        self.fields["other"] = RowField(_titled(others), label=_("It disagrees with"))
        self.order_fields(["other"])


class SettlementForm(EditForm):
    button = forms.CharField(required=False, widget=forms.HiddenInput)
    comment = TextField(label=_("Comment"), required=False)

    def __init__(self, data: Any, conflict: Conflict) -> None:
        super().__init__(data)
        newer = _("One of the two has had a new version since you opened this page. Read it, then decide again.")
        self.assume([side.current.number for side in conflict.sides], otherwise=newer)


class OutcomeForm(ConsoleForm):
    result = forms.ChoiceField(label=_("What happened"), choices=Result.choices, widget=forms.RadioSelect)
    context = ContextField(label=_("Where"), help_text=_("You count once for each instance, or else each env."))
    comment = TextField(label=_("Comment"), required=False, help_text=_("The entry's reviewers read this."))
    evidence = LinesField(label=_("Evidence"))
    correction = TextField(label=_("What it should say instead"), required=False, rows=5)
