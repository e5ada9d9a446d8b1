import hashlib
import json
from collections.abc import Iterable
from functools import cached_property
from typing import Any
from uuid import UUID

from django import forms
from django.utils.translation import gettext_lazy as _

from assistant.models import Method, Risk, Tool
from governance.forms import ConsoleForm, ContextField, EditForm, TextField
from governance.models import Role, Team

_EXAMPLE = {"type": "object", "properties": {"service": {"type": "string"}}, "required": ["service"]}


class QuestionForm(ConsoleForm):
    question = TextField(label=_("Question"))
    context = ContextField(label=_("Context"), help_text=_("Where you are working. Conditions are checked against it."))


class GapForm(ConsoleForm):
    question = TextField(label=_("What reviewers will see"))


class ClosingForm(ConsoleForm):
    comment = forms.CharField(required=False)


class ToolForm(EditForm):
    name = forms.CharField(label=_("Name"), widget=forms.TextInput({"placeholder": "open_ticket"}))
    description = TextField(label=_("What it does"), rows=2, help_text=_("The model chooses by this."))
    method = forms.ChoiceField(
        label=_("Method"),
        choices=Method.choices,
        help_text=_("POST sends the arguments as JSON, and GET as a query string."),
    )
    url = forms.CharField(label=_("Address"))
    schema = TextField(label=_("JSON Schema of its arguments"), rows=9, initial=json.dumps(_EXAMPLE, indent=2))
    timeout = forms.IntegerField(label=_("Time-out in seconds"), initial=15)
    secret = forms.CharField(
        label=_("Secret to send"),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("It is never shown again, and the model never sees it."),
    )
    drop_secret = forms.BooleanField(label=_("Remove the stored secret"), required=False)
    secret_header = forms.CharField(
        label=_("Header for the secret"),
        required=False,
        initial="Authorization",
        help_text=_("In Authorization, a single word is sent as a bearer token."),
    )
    risk = forms.ChoiceField(label=_("Risk level"), choices=Risk.choices, initial=Risk.CONFIRM)
    role = forms.ChoiceField(label=_("Lowest role that may use it"), choices=Role.choices, initial=Role.MEMBER)
    teams = forms.TypedMultipleChoiceField(
        label=_("Only these teams"), required=False, coerce=UUID, widget=forms.CheckboxSelectMultiple
    )
    for_agents = forms.BooleanField(label=_("Also when an agent asks"), required=False)

    def __init__(self, data: Any, tool: Tool | None, teams: Iterable[Team]) -> None:
        current = vars(tool) | {"schema": json.dumps(tool.schema, ensure_ascii=False, indent=2)} if tool else None
        super().__init__(data, current=current)
        names = {team.pk: team.name for team in teams}
        if tool:
            names = dict.fromkeys(tool.teams, str(_("A deleted team"))) | names
        self.offer("teams", names.items())
        if not names:
            del self.fields["teams"]
        if not (tool and tool.has_secret):
            del self.fields["drop_secret"]
        else:
            self.fields["secret"].help_text = _("One is stored. Leave this empty to keep it.")

    @cached_property
    def state(self) -> dict[str, Any]:
        """The stored secret is encrypted with a random part, so its digest says only whether it has been replaced."""
        stored = self.current["encrypted_secret"] if self.current else ""
        return super().state | {"secret": hashlib.sha256(stored.encode()).hexdigest()}

    def clean(self) -> None:
        is_touched = self.cleaned_data.get("secret") or self.cleaned_data.get("drop_secret")
        if self.current and is_touched and self.has_changed_meanwhile("url", "secret"):
            self.add_error(None, _("Its address or its secret was changed meanwhile. Check them, then save again."))

    @property
    def tool_fields(self) -> dict[str, Any]:
        fields = self.changes if self.current else dict(self.cleaned_data)
        secret = fields.pop("secret", "")
        return fields | {"secret": secret} if fields.pop("drop_secret", False) or secret else fields
