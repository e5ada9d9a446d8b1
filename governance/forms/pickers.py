"""Choosing members: from a list while it is short, and by typing addresses once it would be too long to read."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance.forms.fields import choice_label
from governance.inputs.text import printable
from governance.models import Member
from seconded_client.merges import Merged, merge_set

MOST_LISTED = 100

_ADDRESSES = re.compile(r"[^\s,，;；、]+")


class MemberField(forms.ModelChoiceField[Member]):
    def __init__(self, members: QuerySet[Member], **kwargs: Any) -> None:
        self._members, self._is_typed = members, _are_many(members)
        widget = forms.EmailInput({"placeholder": _("Email")}) if self._is_typed else None
        super().__init__(members, widget=widget, **{"empty_label": "—", **kwargs})

    def label_from_instance(self, member: Member) -> str:
        return member.name

    def prepare_value(self, value: Any) -> Any:
        return value.user.email if self._is_typed and isinstance(value, Member) else super().prepare_value(value)

    def to_python(self, value: Any) -> Member | None:
        """An id is taken in either case, since links hold ids."""
        return _with_addresses(self._members, [value])[0] if "@" in str(value) else super().to_python(value)


class MembersField(forms.ModelMultipleChoiceField[Member]):
    def __init__(self, members: QuerySet[Member], **kwargs: Any) -> None:
        self._members, self._is_typed = members.select_related("user"), _are_many(members)
        if self._is_typed:
            kwargs |= {"widget": forms.Textarea({"rows": 8}), "help_text": _("Their email addresses, one to a line.")}
        super().__init__(self._members, **{"widget": forms.CheckboxSelectMultiple({"class": "ticks"}), **kwargs})

    def label_from_instance(self, member: Member) -> str:
        return choice_label(member.name, member.user.email)

    def prepare_value(self, value: Any) -> Any:
        if self._is_typed and isinstance(value, QuerySet):
            return "\n".join(value.values_list("user__email", flat=True))
        return super().prepare_value(value)

    def clean(self, value: Any) -> Any:
        if self._is_typed:
            value = [member.pk for member in _with_addresses(self._members, _ADDRESSES.findall(value or ""))]
        return super().clean(value)

    def merge(self, *typed: str) -> Merged[str]:
        shown, mine, theirs = (_ADDRESSES.findall(each.lower()) for each in typed)
        return merge_set(shown, mine, theirs).map("\n".join)


def _are_many(members: QuerySet[Member]) -> bool:
    return members.count() > MOST_LISTED


def _with_addresses(members: QuerySet[Member], typed: Sequence[str]) -> list[Member]:
    addresses = [printable(each).strip().lower() for each in typed]
    found = {each.user.email: each for each in members.filter(user__email__in=addresses).select_related("user")}
    if unknown := [address for address in addresses if address not in found]:
        message = _("Nobody who can be chosen here has the address “%(email)s”.")
        raise forms.ValidationError(message, params={"email": unknown[0][:100]})
    return [found[address] for address in addresses]
