"""Forms for grants, and for restricting a collection."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from governance.forms import ConsoleForm, EditForm, choice_label
from governance.forms.edits import EditedField
from governance.grants import Grant
from governance.models import Member, Right, Team

RIGHT_MEANINGS = {
    Right.VIEW: _("Read and recall."),
    Right.PROPOSE: _("Also propose entries and changes."),
    Right.REVIEW: _("Also sign off, disable and retract."),
    Right.MANAGE: _("Also change grants and settings."),
}


class GrantForm(EditForm):
    """It edits the grant of whoever is chosen in it, so it carries all the grants that it could replace."""

    grantee = forms.TypedChoiceField(
        label=_("Member or team"), error_messages={"invalid_choice": _("That member or team is no longer here.")}
    )
    right = forms.TypedChoiceField(
        label=_("Right"),
        choices=lambda: [
            (right.value, choice_label(right.label, meaning)) for right, meaning in RIGHT_MEANINGS.items()
        ],
        coerce=Right,
        empty_value=None,
        required=False,
        widget=forms.RadioSelect,
    )

    def __init__(
        self, data: Any, held: Iterable[Grant], members: Sequence[Member] = (), teams: Sequence[Team] = ()
    ) -> None:
        self._held = {str(each.grantee.pk): each.right.value for each in held}
        super().__init__(data, current=self._held, initial={"right": Right.VIEW})
        groups = [
            (_("Teams"), [(team.pk, team.name) for team in teams]),
            (_("Members"), [(member.pk, _with_address(member)) for member in members]),
        ]
        self.offer("grantee", [("", "—"), *(group for group in groups if group[1])])
        field: Any = self.fields["grantee"]
        field.coerce = {str(each.pk): each for each in (*members, *teams)}.get

    @property
    def edited(self) -> list[EditedField]:
        """Taking a grant away needs no second look, whatever it has become."""
        return [] if "take_away" in self.data else [each for each in super().edited if each.name == "right"]

    def key_of(self, name: str) -> str:
        return str(self.data.get("grantee", ""))

    @cached_property
    def state(self) -> dict[str, Any]:
        return {self.key_of("right"): ""} | self._held


class RestrictForm(ConsoleForm):
    keep_own_access = forms.BooleanField(
        label=_("Grant myself “manage”, so that I keep my access"), required=False, initial=True
    )


def _with_address(member: Member) -> str:
    return member.name if member.name == member.user.email else f"{member.name} ({member.user.email})"
