from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance.forms import ConsoleForm, MemberField
from governance.models import Member


class RemovalForm(ConsoleForm):
    def __init__(self, data: Any, others: QuerySet[Member], usual: Member | None, *, offers_access: bool) -> None:
        """Where the choice can open a restricted collection to someone, nobody is chosen beforehand."""
        super().__init__(data)
        self.fields["successor"] = MemberField(
            others,
            label=_("Who takes over their entries and reviews"),
            initial=None if offers_access else usual,
            help_text=_("An entry that this person cannot change goes to whoever manages its collection."),
        )
        if offers_access:
            self.fields["grant_access"] = forms.BooleanField(
                label=_("Grant this person “review” where there would be nobody"),
                required=False,
                help_text=_("They can then read and sign off there. The grant goes in the audit log."),
            )
