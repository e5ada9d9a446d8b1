"""Who holds which right on a collection or an entry. The rule is written here and nowhere else.

A member holds the strongest of their role's default, unless the collection is restricted, and of the grants to them or
their teams, on the collection or on the entry. A suspended member holds nothing.

`right_from` decides one case. For lists, `filter_collections`, `filter_entries` and `holders_of` say the same in SQL.
tests/knowledge/test_rights.py holds each to the others.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from django.db.models import Q, QuerySet

from governance import grants
from governance.models import Member, Right, Role

if TYPE_CHECKING:
    from knowledge.models import Collection, Entry

C = TypeVar("C", bound="QuerySet[Collection]")
E = TypeVar("E", bound="QuerySet[Entry]")

ROLE_DEFAULTS = {Role.ADMIN: Right.MANAGE, Role.REVIEWER: Right.REVIEW, Role.MEMBER: Right.PROPOSE}


def role_default(member: Member, *, is_restricted: bool) -> Right | None:
    return None if is_restricted else ROLE_DEFAULTS[Role(member.role)]


def right_from(member: Member, granted: Iterable[Right | None], *, is_restricted: bool) -> Right | None:
    return Right.strongest([role_default(member, is_restricted=is_restricted), *granted]) if member.is_active else None


def allows(member: Member, right: Right, collection: "Collection", *entry: "Entry") -> bool:
    granted = (grants.held_by(member, type(target)).get(target.pk) for target in (collection, *entry))
    return right_from(member, granted, is_restricted=collection.is_restricted) in right.and_above


def filter_collections(collections: C, member: Member, right: Right, *, even_if_suspended: bool = False) -> C:
    by_role = Q(is_restricted=False) if member.role in _roles_with(right) else Q(pk__in=[])
    held = collections.filter(by_role | Q(pk__in=grants.granted_to(member, right, collections.model)))
    return held if member.is_active or even_if_suspended else held.none()


def filter_entries(entries: E, member: Member, right: Right, collections: "QuerySet[Collection]") -> E:
    by_collection = Q(collection__in=filter_collections(collections, member, right))
    held = entries.filter(by_collection | Q(pk__in=grants.granted_to(member, right, entries.model)))
    return held if member.is_active else held.none()


def holders_of(right: Right, collection: "Collection", *entry: "Entry", even_if_suspended: bool) -> Q:
    """Matches the members who hold the right."""
    holders = Q(pk__in=[]) if collection.is_restricted else Q(role__in=_roles_with(right))
    for target in (collection, *entry):
        holders |= grants.grantees_of(target, right)
    return holders if even_if_suspended else holders & Q(is_active=True)


def _roles_with(right: Right) -> list[Role]:
    return [role for role, default in ROLE_DEFAULTS.items() if default in right.and_above]
