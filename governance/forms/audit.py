from collections.abc import Mapping
from itertools import groupby
from typing import Any, cast

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.audit import templates
from governance.audit.filters import Filters, type_names
from governance.audit.sentences import blank_sentence
from governance.forms import ConsoleForm, LastDayField, MemberField
from governance.inputs.dates import as_bound
from governance.models import Member, Via

ANY = ("", _("any"))


class AuditFilterForm(ConsoleForm):
    verb = forms.ChoiceField(label=_("What they did"), required=False)
    target_type = forms.ChoiceField(label=_("Kind of object"), required=False)
    via = forms.ChoiceField(label=_("Way in"), required=False, choices=[ANY, *Via.choices])
    created_after = LastDayField(label=_("From this day"))
    created_before = LastDayField(label=_("To this day"))
    target = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Mapping[str, Any], actor: Actor) -> None:
        super().__init__(data)
        members = Member.objects.visible_to(actor).order_by("name")
        self.fields["member"] = MemberField(members, label=_("Person"), required=False, empty_label=_("any"))
        self.order_fields(["member"])
        families = {name: list(family) for name, family in groupby(templates.labels(), templates.family_of)}
        self.offer("verb", [ANY, *sorted(_group(name, family) for name, family in families.items())])
        # Those that have verbs of their own. To offer only those in use would take reading the whole log.
        offered = {name.replace("_", "") for name in families} | {data.get("target_type", "")}
        types = [(each, str(name)) for each, name in type_names().items() if each in offered]
        self.offer("target_type", [ANY, *sorted(types, key=lambda choice: choice[1])])

    @property
    def wanted(self) -> Filters:
        """Days are the viewer's, like the times on the page."""
        given = {name: value for name, value in self.cleaned_data.items() if value}
        zone: Any = timezone.get_current_timezone()
        days = {name: as_bound(day, zone, field=name) for name, day in given.items() if name.startswith("created_")}
        member = {"member": given["member"].pk} if "member" in given else {}
        return cast(Filters, given | days | member)


def _group(name: str, family: list[str]) -> tuple[str, list[tuple[str, str]]]:
    word = templates.word_for(name)
    whole = (name, _("everything under “%(family)s”") % {"family": word})
    return word, [whole, *((verb, blank_sentence(verb)) for verb in family)]


class VerifyForm(ConsoleForm):
    kept_head = forms.CharField(
        label=_("A head that you kept"),
        required=False,
        help_text=_("If the chain passes through it, nothing before it has been rewritten since."),
    )
