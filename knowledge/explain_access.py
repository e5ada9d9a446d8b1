"""Who can see what, and why. It only explains: `knowledge.models.rights` decides."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Case, Q, QuerySet, When

from governance import grants
from governance.actors import Actor
from governance.grants import Grant
from governance.models import Key, Member, Right, Scope, Team
from knowledge.actions.collections import require_manager
from knowledge.models import Collection, Entry, rights

Target = Collection | Entry


class GrantedThrough(StrEnum):
    ROLE = "role"
    GRANT = "grant"
    TEAM = "team"


class GrantedOn(StrEnum):
    COLLECTION = "collection"
    ENTRY = "entry"


@dataclass(frozen=True)
class Reason:
    right: Right
    through: GrantedThrough
    on: GrantedOn
    team: Team | None = None


@dataclass(frozen=True)
class Access:
    """What one member may do with one collection or entry."""

    member: Member
    target: Target
    is_restricted: bool
    granted: Sequence[Reason]

    @property
    def reasons(self) -> list[Reason]:
        """The strongest first."""
        by_role = rights.role_default(self.member, is_restricted=self.is_restricted)
        reasons = (
            [Reason(by_role, GrantedThrough.ROLE, GrantedOn.COLLECTION), *self.granted] if by_role else self.granted
        )
        return sorted(
            reasons, key=lambda reason: (len(reason.right.and_above), reason.team.name if reason.team else "")
        )

    @property
    def right(self) -> Right | None:
        """A suspended member keeps their reasons, and has no right until they are reinstated."""
        return rights.right_from(self.member, (each.right for each in self.granted), is_restricted=self.is_restricted)


class RightChange(NamedTuple):
    member: Member
    before: Right | None
    after: Right | None


def explain(members: Sequence[Member], targets: Sequence[Target]) -> list[Access]:
    """Each member's access to each target, in as many queries for a page as for one."""
    collections = {target.pk: target.collection if isinstance(target, Entry) else target for target in targets}
    entries = [target.pk for target in targets if isinstance(target, Entry)]
    on_collections = grants.grants_reaching(members, Collection, {collection.pk for collection in collections.values()})
    on_entries = grants.grants_reaching(members, Entry, entries) if entries else defaultdict(list)

    def access(member: Member, target: Target) -> Access:
        collection = collections[target.pk]
        granted = [
            *(_reason(grant, GrantedOn.COLLECTION) for grant in on_collections[member.pk, collection.pk]),
            *(_reason(grant, GrantedOn.ENTRY) for grant in on_entries[member.pk, target.pk]),
        ]
        return Access(member, target, collection.is_restricted, granted)

    return [access(member, target) for member in members for target in targets]


def readers_of(actor: Actor, target: Target) -> QuerySet[Member]:
    """The members who can read it, and those who could if they were not suspended."""
    require_manager(actor, target)
    return Member.objects.visible_to(actor).present().filter(target.holders_of(Right.VIEW, even_if_suspended=True))


def agents_of(actor: Actor, members: Sequence[Member]) -> defaultdict[UUID, list[str]]:
    """For each member's id, the agents that can recall as them, as far as the actor may know of these."""
    keys = Key.objects.visible_to(actor).in_force().filter(member__in=members, agent__isnull=False)
    named = keys.filter(scopes__contains=[Scope.RECALL]).values_list("member", "agent__name")
    agents = defaultdict(list)
    for member, name in named.order_by("agent__name").distinct():
        agents[member].append(name)
    return agents


def relying_on_role(actor: Actor, collection: Collection) -> QuerySet[Member]:
    """Those whose role gives more than their grants do here, and so whom restricting it, or lifting that, affects."""
    require_manager(actor, collection)
    relying = Q(pk__in=[])
    for role, right in rights.ROLE_DEFAULTS.items():
        relying |= Q(role=role) & ~grants.grantees_of(collection, right)
    return Member.objects.visible_to(actor).active().filter(relying)


def changes_if_toggled(members: Sequence[Member], collection: Collection) -> list[RightChange]:
    """Each one's right now, and after the collection is restricted or, if it is, opened again."""
    return [
        RightChange(now.member, now.right, replace(now, is_restricted=not now.is_restricted).right)
        for now in explain(members, [collection])
    ]


def member_in_question(actor: Actor, pk: UUID | str) -> Member:
    """Anyone may ask about themselves, and an admin about anyone."""
    actor.require_person()
    member = Member.objects.visible_to(actor).find(pk)
    actor.require(Scope.RECALL if member == actor.member and not actor.is_admin else Scope.ADMIN)
    return member


def entries_granted_to(actor: Actor, member: Member) -> QuerySet[Entry]:
    return _as_seen_by(actor, Q(pk__in=grants.granted_to(member, Right.VIEW, Entry)))


def granted_entries_in(actor: Actor, collection: Collection) -> QuerySet[Entry]:
    require_manager(actor, collection)
    return _as_seen_by(actor, Q(collection=collection) & grants.with_grants(Entry))


def _as_seen_by(actor: Actor, which: Q) -> QuerySet[Any]:
    """An admin learns that an entry is granted, but `title` is None unless they may read it themselves."""
    is_readable = Q(pk__in=Entry.objects.visible_to(actor))
    is_in_a_known_collection = Q(collection__in=Collection.objects.visible_to(actor))
    return (
        Entry.objects.filter(which)
        .select_related("collection")
        .annotate(
            title=Case(When(is_readable, then="current__title")),
            collection_slug=Case(When(is_in_a_known_collection, then="collection__slug")),
        )
    )


def _reason(grant: Grant, on: GrantedOn) -> Reason:
    return Reason(grant.right, GrantedThrough.TEAM if grant.team else GrantedThrough.GRANT, on, grant.team)
