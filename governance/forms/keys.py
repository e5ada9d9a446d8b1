from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from governance.actors import AGENT_SCOPES
from governance.forms import ConsoleForm, LastDayField, RowField, choice_label
from governance.models import Member, Scope

SCOPE_MEANINGS = {
    Scope.RECALL: _("Read your memories and the team's knowledge."),
    Scope.REMEMBER: _("Add, change and erase your memories."),
    Scope.PROPOSE: _("Propose knowledge for review."),
    Scope.REVIEW: _("Sign off knowledge in your name."),
    Scope.ADMIN: _("Change members, grants and policy."),
}


class KeyForm(ConsoleForm):
    scopes = forms.MultipleChoiceField(label=_("What it may do"), widget=forms.CheckboxSelectMultiple)
    expires_at = LastDayField(label=_("Last day"), help_text=_("Leave it empty for a key that does not expire."))

    def __init__(self, data: Any, scopes: Iterable[Scope], **kwargs: Any) -> None:
        super().__init__(data, initial={"scopes": sorted(AGENT_SCOPES)}, **kwargs)
        self.offer(
            "scopes", ((each.value, choice_label(each.label, SCOPE_MEANINGS[each])) for each in Scope if each in scopes)
        )


class AgentKeyForm(KeyForm):
    agent = forms.CharField(
        label=_("Agent's name"), max_length=100, help_text=_("A name that you have used gives that agent another key.")
    )
    field_order = ["agent"]


class RotationForm(ConsoleForm):
    overlap_hours = forms.TypedChoiceField(
        label=_("The old key stops working"),
        coerce=int,
        initial=0,
        choices=[(0, _("at once")), (1, _("in an hour")), (24, _("in a day")), (7 * 24, _("in a week"))],
        widget=forms.RadioSelect,
        help_text=_("If it may have leaked, choose “at once”."),
    )


class ApprovalForm(ConsoleForm):
    code = forms.CharField(
        label=_("The code in your terminal"),
        max_length=40,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "characters", "autofocus": True}),
    )

    def __init__(self, data: Any, memberships: list[Member]) -> None:
        super().__init__(data)
        self.fields["workspace"] = RowField(
            ((member, f"{member.workspace.name} ({member.workspace.slug})") for member in memberships),
            label=_("Workspace"),
            initial=memberships[0].pk if len(memberships) == 1 else None,
        )
        self.order_fields(["workspace"])
