"""A member leaves in two steps: their rights end at once, and what was private to them goes after a grace period."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.apps import apps
from django.db.models import Model
from django.utils import timezone
from django.utils.translation import gettext as _

from governance import audit, succession
from governance.actions.grants import set_grant
from governance.actions.keys import revoke
from governance.actions.members import present_member, require_another_admin
from governance.actors import Actor, AnyActor, SystemActor, team_action
from governance.errors import Conflict, Invalid
from governance.events import MemberErased, MemberRemoved, RightsChanged, announce
from governance.models import Key, Member, MemberGrant, Notice, Right, Scope, TeamMembership
from governance.snapshots import ledger
from governance.verbs import Verb


@team_action
def remove_member(
    *, actor: Actor, member: Member, successor: Member | None = None, grant_access: bool = False
) -> Member:
    """An admin removes anyone, and anyone can leave. The successor is by default an admin.

    With `grant_access`, a successor who was named is granted what it takes to look after what would have nobody.
    """
    if grant_access and successor is None:
        raise Invalid(_("Name the successor who is to be granted access."), field="successor")
    # Leaving takes a scope that `seconded login` does not give, since an agent with a shell can read that key.
    actor.require(Scope.REVIEW if member == actor.member and not actor.is_admin else Scope.ADMIN)
    member = present_member(member)
    require_another_admin(member)
    successor = successor or usual_successor(actor, member)
    successor = successor and present_member(successor, field="successor")
    if successor is None or successor == member or not successor.is_active:
        raise Invalid(_("The successor must be another member, and not a suspended one."), field="successor")
    stranded = succession.stranded_by(actor, member, None if grant_access else successor)
    if stranded and not grant_access and member != actor.member:  # Nobody is kept from leaving.
        raise _successor_needed(stranded)
    granted = list(dict.fromkeys(each.target for each in stranded if grant_access and each.may_grant))
    for target in granted:
        set_grant(actor, target, successor, Right.REVIEW)
    successor.known_grants.clear()
    erase_at = timezone.now() + timedelta(days=actor.workspace.grace_days)
    end_membership(actor, member, successor, erase_at=erase_at, granted=granted)
    return member


def _successor_needed(stranded: Sequence[succession.Stranded]) -> Conflict:
    message = _(
        "Entries or reviews in %(collections)s would be left with nobody. Name a successor, and agree to grant them "
        "access. To shut this member out at once, suspend them: that needs no successor."
    )
    names = ", ".join(f"“{name}”" for name, _entries, _reviews in succession.by_collection(stranded))
    return Conflict(message % {"collections": names}, code="successor_needed", field="grant_access")


def usual_successor(actor: AnyActor, member: Member) -> Member | None:
    if isinstance(actor, Actor) and actor.member != member:
        return actor.member
    return Member.objects.admins().exclude(pk=member.pk).order_by("created_at").first()


def end_membership(
    actor: AnyActor, member: Member, successor: Member | None, *, erase_at: datetime, granted: Sequence[Model] = ()
) -> None:
    member.is_active, member.removed_at, member.erase_at = False, timezone.now(), erase_at
    member.save()
    heir = successor.pk if successor else None
    audit.record(actor, Verb.MEMBER_REMOVED, member, successor=heir, erase_at=erase_at)
    ledger.note("member_removed", member=member.pk, successor=heir, erase_at=erase_at)

    revoke(actor, Key.objects.filter(member=member, revoked_at=None))
    TeamMembership.objects.filter(member=member).delete()
    Notice.objects.filter(member=member).delete()
    for model in apps.get_models():
        if issubclass(model, MemberGrant):
            model.objects.filter(user=member.user_id).delete()
    announce(MemberRemoved(actor, member, successor, granted))
    announce(RightsChanged(actor))


def erase_member(actor: SystemActor, member: Member) -> None:
    """Their name stays on what they signed and said to the team."""
    announce(MemberErased(actor, member))
    member.erase_at = None
    member.save()
    audit.record(actor, Verb.MEMBER_ERASED, member)
    ledger.note("member_erased", member=member.pk)
