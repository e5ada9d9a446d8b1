from django.db.models import Model
from guardian.shortcuts import assign_perm

from governance import audit
from governance.actions.members import present_member
from governance.actors import AnyActor, team_action
from governance.events import RightsChanged, announce
from governance.grants import codename, tables_for
from governance.models import Member, Right, Team
from governance.snapshots import ledger
from governance.verbs import Verb


@team_action
def replace_grant(*, actor: AnyActor, target: Model, grantee: Member | Team, right: Right | None) -> None:
    """Set the one right that a member or team holds on an object. The object's own app decides who may."""
    if set_grant(actor, target, grantee, right):
        announce(RightsChanged(actor))


def set_grant(actor: AnyActor, target: Model, grantee: Member | Team, right: Right | None) -> bool:
    """Says whether anything changed. It is for the caller to announce that."""
    to_members, to_teams = tables_for(target)
    if isinstance(grantee, Member):
        grantee = present_member(grantee, field="member") if right else grantee
        held = to_members.filter(content_object=target, user=grantee.user)
    else:
        grantee = Team.objects.find(grantee.pk)
        held = to_teams.filter(content_object=target, group=grantee.group)
    if held.values_list("permission__codename", flat=True).first() == (right and codename(right, target)):
        return False
    held.delete()
    if right:
        assign_perm(codename(right, target), grantee.user if isinstance(grantee, Member) else grantee.group, target)
        audit.record(actor, Verb.GRANT_CHANGED, target, grantee=grantee.pk, right=Right(right))
    else:
        audit.record(actor, Verb.GRANT_REMOVED, target, grantee=grantee.pk)
    ledger.note("grant", model=target._meta.label_lower, target=target.pk, grantee=grantee.pk, right=right)
    return True


def drop_grants(target: Model) -> None:
    for grants in tables_for(target):
        grants.filter(content_object=target).delete()
