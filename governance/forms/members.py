from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance.forms import ConsoleForm, EditForm, MembersField, choice_label
from governance.models import Member, Role

ROLE_MEANINGS = {
    Role.MEMBER: _("Remembers, recalls and proposes."),
    Role.REVIEWER: _("Also signs off and retracts knowledge."),
    Role.ADMIN: _("Also runs the workspace. Sees only counts of other people's memories."),
}


class RoleField(forms.ChoiceField):
    def __init__(self, **kwargs: Any) -> None:
        def choices() -> list[tuple[str, str]]:
            return [(role.value, choice_label(role.label, meaning)) for role, meaning in ROLE_MEANINGS.items()]

        super().__init__(label=_("Role"), choices=choices, widget=forms.RadioSelect, **kwargs)


class MemberFilterForm(ConsoleForm):
    q = forms.CharField(label=_("Name or email"), required=False, max_length=254)
    role = forms.ChoiceField(label=_("Role"), required=False, choices=[("", _("any")), *Role.choices])
    removed = forms.BooleanField(required=False, widget=forms.HiddenInput)


class MemberForm(EditForm):
    name = forms.CharField(label=_("Name"), max_length=100)
    role = RoleField()


class TeamForm(EditForm):
    name = forms.CharField(label=_("Name"), max_length=100)

    def __init__(self, data: Any, members: QuerySet[Member], **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.fields["members"] = MembersField(members, label=_("Members"), required=False)
