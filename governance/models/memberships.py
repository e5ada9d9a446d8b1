"""One person's memberships. These are the only queries that cross workspaces, and they see only that person's rows."""

from django.utils.translation import gettext_lazy as _

from governance.models.directory import User
from governance.models.members import Member, MemberQuerySet
from governance.tenancy import person_scope


def memberships_of(user: User) -> list[Member]:
    """Those that they can use now.

    Someone who has not proved their address gets only what they were invited to, not what was given to the address.
    """
    with person_scope(user.pk):
        own = MemberQuerySet(Member).active().filter(user=user)
        own = own if user.is_proven else own.filter(has_accepted=True)
        return list(own.select_related("workspace", "user").order_by("created_at"))


def every_membership_of(user: User) -> list[Member]:
    """Also the suspended, the removed and those that they cannot use yet. It gives no rights."""
    with person_scope(user.pk):
        return list(MemberQuerySet(Member).filter(user=user).select_related("workspace").order_by("created_at"))


def why_in_none(user: User) -> str:
    """For someone who is signed in, and has no workspace that they can open."""
    if any(not (member.is_active or member.removed_at) for member in every_membership_of(user)):
        return str(_("You are suspended. An admin can reinstate you."))
    return str(_("You are not in any workspace. Ask an admin to add you."))


def is_in_any_workspace(user: User) -> bool:
    """Also as a suspended or removed member."""
    with person_scope(user.pk):
        return MemberQuerySet(Member).filter(user=user).exists()
