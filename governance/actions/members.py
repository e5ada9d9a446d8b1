from collections.abc import Iterable
from uuid import uuid4

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from governance import audit
from governance.actors import AnyActor, require_admin, require_open, team_action, team_action_even_if_closed
from governance.errors import Conflict, Invalid
from governance.events import RightsChanged, announce
from governance.inputs.text import clean_line
from governance.models import Member, Role, Team, TeamMembership, User
from governance.snapshots import ledger
from governance.verbs import Verb


@team_action
def add_member(*, actor: AnyActor, email: str, role: Role, name: str = "", has_accepted: bool = False) -> Member:
    """Someone who was removed comes back as the same member, with any memories that have not been erased yet."""
    require_admin(actor)
    email = clean_line(email, field="email", limit=254).lower()
    try:
        validate_email(email)
    except ValidationError:
        raise Invalid(_("“%(email)s” is not an email address.") % {"email": email}, field="email") from None
    user, _created = User.objects.get_or_create(email=email, defaults={"password": make_password(None)})
    member = Member.objects.filter(user=user).first()
    if member and not member.removed_at:
        raise Conflict(_("%(email)s is already a member.") % {"email": email}, field="email")

    member = member or Member(workspace=actor.workspace, user=user, name=email[:100])
    if member.removed_at:
        member.is_active = True
        reinstate_member(member)
        ledger.note("member_role", member=member.pk, role=role)
    member.name = clean_line(name, field="name", limit=100) or member.name
    member.role, member.has_accepted = role, has_accepted or member.has_accepted
    member.save()
    audit.record(actor, Verb.MEMBER_ADDED, member, role=Role(role))
    return member


def reinstate_member(member: Member) -> None:
    member.removed_at = member.erase_at = None
    member.save()
    ledger.note("member_returned", member=member.pk)


@team_action_even_if_closed
def change_member(
    *, actor: AnyActor, member: Member, role: Role | None = None, is_active: bool | None = None, name: str | None = None
) -> Member:
    """A suspended member's keys and agents stop working at once, and their open sign-offs stop counting."""
    require_admin(actor)
    if (role, is_active, name) != (None, False, None):  # A closed workspace can still shut someone out.
        require_open(actor)
    member = present_member(member)
    if is_active is False or role not in (None, Role.ADMIN):
        require_another_admin(member)
    if role not in (None, member.role):
        ledger.note("member_role", member=member.pk, role=role)
    if is_active not in (None, member.is_active):
        ledger.note("member_active", member=member.pk, is_active=is_active)
    member.role = role or member.role
    member.is_active = member.is_active if is_active is None else is_active
    member.name = member.name if name is None else clean_line(name, field="name", limit=100, required=True)
    member.save()
    audit.record(actor, Verb.MEMBER_CHANGED, member, role=Role(member.role), active=member.is_active)
    announce(RightsChanged(actor))
    return member


def present_member(member: Member, *, field: str = "") -> Member:
    """The member as they are now, unless they have been removed."""
    member = Member.objects.find(member.pk)
    if member.removed_at:
        raise _removed(member, field=field)
    return member


def is_last_admin(member: Member) -> bool:
    return list(Member.objects.admins()[:2]) == [member]


def require_another_admin(member: Member) -> None:
    if is_last_admin(member):
        raise Conflict(_("This is the last admin. Make someone else an admin first."), code="last_admin")


@team_action
def create_team(*, actor: AnyActor, name: str, members: Iterable[Member] = ()) -> Team:
    require_admin(actor)
    team = Team.objects.create(name=_free_team_name(name), group=Group.objects.create(name=f"team-{uuid4()}"))
    _set_members(team, members)
    audit.record(actor, Verb.TEAM_CREATED, team, members=[member.pk for member in team.members.all()])
    return team


@team_action
def change_team(
    *, actor: AnyActor, team: Team, name: str | None = None, members: Iterable[Member] | None = None
) -> Team:
    require_admin(actor)
    team = Team.objects.find(team.pk)
    if name is not None and name != team.name:
        team.name = _free_team_name(name)
        team.save()
    if members is not None:
        before = set(team.memberships.values_list("member", flat=True))
        _set_members(team, members)
        for pk in sorted(before.symmetric_difference(team.memberships.values_list("member", flat=True))):
            ledger.note("team_place", team=team.pk, member=pk, is_in=pk not in before)
    audit.record(actor, Verb.TEAM_CHANGED, team, members=[member.pk for member in team.members.all()])
    announce(RightsChanged(actor))
    return team


@team_action
def delete_team(*, actor: AnyActor, team: Team) -> None:
    """The team's grants go with it."""
    require_admin(actor)
    team = Team.objects.find(team.pk)
    audit.record(actor, Verb.TEAM_DELETED, team)
    ledger.note("team_deleted", team=team.pk)
    team.delete()
    team.group.delete()
    announce(RightsChanged(actor))


def _free_team_name(name: str) -> str:
    name = clean_line(name, field="name", limit=100, required=True)
    if Team.objects.filter(name=name).exists():
        raise Conflict(_("A team called “%(name)s” exists.") % {"name": name}, field="name")
    return name


def _set_members(team: Team, members: Iterable[Member]) -> None:
    members = set(members)
    if removed := Member.objects.filter(pk__in=[each.pk for each in members], removed_at__isnull=False).first():
        raise _removed(removed, field="members")
    team.memberships.all().delete()
    TeamMembership.objects.bulk_create(TeamMembership(team=team, member=member) for member in members)


def _removed(member: Member, *, field: str) -> Conflict:
    return Conflict(_("%(name)s has been removed.") % {"name": member.name}, code="removed", field=field)
