"""Reading django-guardian's grants."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any, cast
from uuid import UUID

from django.db.models import Model, Q, QuerySet
from django.db.models.expressions import RawSQL
from guardian.utils import get_group_obj_perms_model, get_user_obj_perms_model

from governance.db.prepared import PreparedQuery
from governance.models import Member, Right, Team
from governance.tenancy import current_workspace_id

# Who holds which grant, their own or a team's. Nearly every request asks, and the ORM takes several times longer
# to write this than Postgres takes to answer it.
_HELD = """
    (
        select g.workspace_id, g.content_object_id as target, g.permission_id, m.id as member, null::uuid as team
        from {to_members} g
        join governance_member m on m.workspace_id = g.workspace_id and m.user_id = g.user_id
        union all
        select g.workspace_id, g.content_object_id, g.permission_id, m.member_id, t.id
        from {to_teams} g
        join governance_team t on t.group_id = g.group_id
        join governance_teammembership m on m.workspace_id = g.workspace_id and m.team_id = t.id
    ) held
    join auth_permission p on p.id = held.permission_id
"""


@dataclass(frozen=True)
class Grant:
    right: Right
    member: Member | None = None
    team: Team | None = None

    @property
    def grantee(self) -> Member | Team:
        return cast(Member | Team, self.member or self.team)


def codename(right: Right, target: Model | type[Model]) -> str:
    return f"{right}_{target._meta.model_name}"


def tables_for(target: Model | type[Model]) -> tuple[QuerySet[Any], QuerySet[Any]]:
    """The grants to members, and to teams, on this kind of object."""
    member_grants, team_grants = _grant_models(type(target) if isinstance(target, Model) else target)
    return member_grants.objects.all(), team_grants.objects.all()


def held_by(member: Member, model: type[Model]) -> dict[UUID, Right]:
    """By each object's id, the member's strongest grant on it, their own or a team's.

    It is asked once and kept on the member, which lasts for one request. Each action asks afresh.
    """
    if model not in member.known_grants:
        rights = _rights_on(model)
        rows = sorted(_held_by_member(model).rows(member=member.pk), key=lambda row: list(rights).index(row[1]))
        member.known_grants[model] = {pk: rights[name] for pk, name in rows}
    return member.known_grants[model]


def granted_to(member: Member, right: Right, model: type[Model]) -> list[UUID]:
    enough = right.and_above
    return [pk for pk, held in held_by(member, model).items() if held in enough]


def grantees_of(target: Model, right: Right) -> Q:
    """Matches the members who hold the right on this object by a grant."""
    query = (
        f"select member from {_held(type(target))} where held.workspace_id = %s and target = %s and codename = any(%s)"
    )
    enough = [codename(higher, target) for higher in right.and_above]
    return Q(pk__in=RawSQL(query, [current_workspace_id(), target.pk, enough]))


def grants_reaching(
    members: Collection[Member], model: type[Model], targets: Collection[UUID]
) -> defaultdict[tuple[UUID, UUID], list[Grant]]:
    """For the ids of a member and an object, each grant that gives the one a right on the other."""
    by_id, rights = {member.pk: member for member in members}, _rights_on(model)
    rows = _held_among(model).rows(members=list(by_id), targets=list(targets))
    teams = {team.pk: team for team in Team.objects.filter(memberships__member__in=by_id).distinct()}
    reaching = defaultdict(list)
    for member, target, team, held in rows:
        if team is None:
            reaching[member, target].append(Grant(rights[held], member=by_id[member]))
        elif team in teams:  # Else it was deleted between the two queries.
            reaching[member, target].append(Grant(rights[held], team=teams[team]))
    return reaching


def with_grants(model: type[Model]) -> Q:
    """Matches the objects on which anyone has a grant."""
    to_members, to_teams = (grants.values("content_object") for grants in tables_for(model))
    return Q(pk__in=to_members) | Q(pk__in=to_teams)


def grants_on(target: Model) -> list[Grant]:
    rights = _rights_on(type(target))
    to_members, to_teams = (
        grants.filter(content_object=target).select_related("permission").order_by("pk")
        for grants in tables_for(target)
    )
    granted = Member.objects.filter(user__in=to_members.values("user")).select_related("user")
    members = {member.user_id: member for member in granted}
    return [
        *(Grant(rights[row.permission.codename], member=members[row.user_id]) for row in to_members),
        *(
            Grant(rights[row.permission.codename], team=row.group.team)
            for row in to_teams.select_related("group__team")
        ),
    ]


def _rights_on(model: type[Model]) -> dict[str, Right]:
    return {codename(right, model): right for right in Right}


@cache
def _grant_models(model: type[Model]) -> tuple[Any, Any]:
    return get_user_obj_perms_model(model()), get_group_obj_perms_model(model())


@cache
def _held_by_member(model: type[Model]) -> PreparedQuery:
    theirs = "held.workspace_id = %(workspace)s and member = %(member)s"
    return PreparedQuery(f"select target, codename from {_held(model)} where {theirs}")


@cache
def _held_among(model: type[Model]) -> PreparedQuery:
    among = (
        "held.workspace_id = %(workspace)s and member = any(%(members)s::uuid[]) and target = any(%(targets)s::uuid[])"
    )
    return PreparedQuery(f"select member, target, team, codename from {_held(model)} where {among}")


def _held(model: type[Model]) -> str:
    to_members, to_teams = (grants._meta.db_table for grants in _grant_models(model))
    return _HELD.format(to_members=to_members, to_teams=to_teams)
