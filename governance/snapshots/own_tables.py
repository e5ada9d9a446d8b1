from datetime import datetime

from django.apps import apps
from django.utils import timezone

from governance import audit, models
from governance.actions import close_workspace, grants, keys, members, remove_member
from governance.actors import SystemActor
from governance.events import RightsChanged, announce
from governance.grants import grants_on
from governance.models import Right, Role
from governance.notices import webhooks
from governance.snapshots import ledger, tables
from governance.verbs import Verb

tables.keep(
    models.Member,
    models.Team,
    models.TeamMembership,
    models.Agent,
    models.Key,
    models.AuditHead,
    models.AuditRecord,
    models.LedgerLine,
    models.Schedule,
    models.UpkeepPolicy,
    models.Notice,
)
tables.omit(models.Job, models.Reply, models.SweepChange, models.Snapshot, models.Dispatch, models.LedgerFile)
# Only this instance can decrypt them, and a rehearsed restore must not post to the team's real chat.
tables.omit(models.Webhook)


@ledger.replays("key_revoked")
def revoke_again(actor: SystemActor, key: str) -> None:
    keys.revoke(actor, models.Key.objects.filter(pk=key))


@ledger.replays("key_ending")
def end_again(actor: SystemActor, key: str, at: str) -> None:
    for each in models.Key.objects.filter(pk=key):
        keys.end_key(each, datetime.fromisoformat(at))


@ledger.replays("member_removed")
def remove_again(actor: SystemActor, member: str, successor: str, erase_at: str) -> None:
    """Their successor may have joined after the snapshot. With nobody to take over, their entries are ownerless."""
    for each in models.Member.objects.present().filter(pk=member):
        heir = models.Member.objects.active().filter(pk=successor).first() or remove_member.usual_successor(actor, each)
        remove_member.end_membership(actor, each, heir, erase_at=datetime.fromisoformat(erase_at))


@ledger.replays("member_returned")
def take_back_again(actor: SystemActor, member: str) -> None:
    """Suspended, because the ledger does not say in which role they came back."""
    for each in models.Member.objects.filter(pk=member, removed_at__isnull=False):
        members.reinstate_member(each)


@ledger.replays("member_erased")
def erase_member_again(actor: SystemActor, member: str) -> None:
    for each in models.Member.objects.filter(pk=member, erase_at__isnull=False):
        remove_member.erase_member(actor, each)


@ledger.replays_access("member_active", "member")
def suspend_again(actor: SystemActor, member: str, is_active: bool) -> None:
    for each in [] if is_active else models.Member.objects.active().filter(pk=member):
        each.is_active = False
        _save(actor, each)


@ledger.replays_access("member_role", "member")
def lower_role_again(actor: SystemActor, member: str, role: str) -> None:
    for each in models.Member.objects.filter(pk=member):
        if Role.values.index(role) > Role.values.index(each.role):  # They are listed from the highest down.
            each.role = role
            _save(actor, each)


@ledger.replays_access("team_place", "team", "member")
def leave_team_again(actor: SystemActor, team: str, member: str, is_in: bool) -> None:
    for each in [] if is_in else models.Team.objects.filter(pk=team, members__pk=member):
        members.change_team(actor=actor, team=each, members=list(each.members.exclude(pk=member)))


@ledger.replays("team_deleted")
def delete_team_again(actor: SystemActor, team: str) -> None:
    for each in models.Team.objects.filter(pk=team):
        members.delete_team(actor=actor, team=each)


@ledger.replays_access("grant", "target", "grantee")
def lower_grant_again(actor: SystemActor, model: str, target: str, grantee: str, right: str | None) -> None:
    most = Right(right) if right else None
    for each in apps.get_model(model).objects.filter(pk=target):
        for held in grants_on(each):
            if str(held.grantee.pk) == grantee and most not in held.right.and_above:
                grants.replace_grant(actor=actor, target=each, grantee=held.grantee, right=most)


@ledger.replays_access("webhook_active", "webhook")
def turn_off_again(actor: SystemActor, webhook: str, is_active: bool) -> None:
    for each in [] if is_active else models.Webhook.objects.filter(pk=webhook, is_active=True):
        each.is_active = False
        webhooks.save_settings(actor, each)


@ledger.replays("link_spent")
def spend_again(actor: SystemActor, user: str, digest: str) -> None:
    models.SignInLink.objects.filter(pk=digest).delete()


@ledger.replays_access("workspace_closing")
def close_again(actor: SystemActor, delete_at: str | None) -> None:
    """One that was reopened stays closed, but its admins get a whole grace period in which to reopen it once more."""
    if delete_at:
        close_workspace.close_until(actor, datetime.fromisoformat(delete_at))
    elif actor.workspace.delete_at:
        close_workspace.close_until(actor, timezone.now() + close_workspace.GRACE)


@ledger.replays(close_workspace.DELETED)
def end_grace_again(actor: SystemActor) -> None:
    """Nobody can use it from now on, and the scheduler deletes it if nothing else does."""
    actor.workspace.delete_at = timezone.now()
    actor.workspace.save(update_fields=["delete_at"])


def _save(actor: SystemActor, member: models.Member) -> None:
    """Even the last admin, whom `change_member` would spare: the admin who came after may not be in this copy."""
    member.save()
    audit.record(actor, Verb.MEMBER_CHANGED, member, role=Role(member.role), active=member.is_active)
    announce(RightsChanged(actor))
