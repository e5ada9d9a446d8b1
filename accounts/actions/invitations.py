"""Inviting people, and their coming in."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import tokens
from accounts.actions.ownership import open_account, prove_address
from accounts.email_addresses import addresses_in
from accounts.models import JOB_KIND, USABLE, Delivery, Invitation
from accounts.verbs import Verb
from governance import audit, jobs, keys
from governance.actions.members import add_member, change_team
from governance.actors import Actor, AnyActor, SystemActor, team_action
from governance.audit import chain
from governance.errors import Conflict, Forbidden, Invalid, NotFound, TooMany
from governance.inputs.text import clean_line
from governance.models import AuditRecord, Key, Member, Role, Scope, Team, User, Via, Workspace
from governance.snapshots import ledger
from governance.tenancy import workspace_scope

LIFETIME = timedelta(days=7)
MAX_AT_ONCE = 100
MAX_A_DAY = 500


@dataclass(frozen=True)
class Invited:
    invitations: list[Invitation]
    links: dict[str, str]  # By address. They cannot be shown again.
    already_members: list[str]


@team_action
def invite(
    *, actor: Actor, emails: str, role: Role = Role.MEMBER, teams: Iterable[Team] = (), by: Delivery | None = None
) -> Invited:
    """Invite each address in a text. A new invitation to an address replaces the old one."""
    actor.require(Scope.ADMIN)
    by = Delivery(by or usual_delivery())
    if by == Delivery.EMAIL and not settings.SECONDED_SENDS_EMAIL:
        raise Invalid(_("This server sends no email. Invite by link instead."), field="by", code="no_email")
    addresses, inside = _newcomers(emails)
    _require_room(len(addresses))

    revoke(actor, Invitation.objects.unanswered().filter(email__in=addresses))
    issued = {address: tokens.generate(actor.workspace.pk) for address in addresses}
    roles = dict(Member.objects.present().filter(user__email__in=addresses).values_list("user__email", "role"))
    team_ids = sorted({team.pk for team in teams})
    invitations = Invitation.objects.bulk_create(
        Invitation(
            email=address,
            role=roles.get(address, role),
            teams=team_ids,
            inviter=actor.member,
            by=by,
            digest=keys.digest(issued[address]),
            expires_at=timezone.now() + LIFETIME,
        )
        for address in addresses
    )
    details: dict[str, chain.Detail] = {"by": by, "teams": team_ids}
    audit.record_all(actor, [(Verb.INVITED, each, {"role": Role(each.role), **details}) for each in invitations])
    if by == Delivery.EMAIL:
        jobs.start_once(SystemActor(actor.workspace, JOB_KIND), JOB_KIND)
        return Invited(invitations, {}, inside)
    return Invited(invitations, {address: tokens.url_of(token) for address, token in issued.items()}, inside)


def usual_delivery() -> Delivery:
    return Delivery.EMAIL if settings.SECONDED_SENDS_EMAIL else Delivery.LINK


@team_action
def revoke_invitation(*, actor: Actor, invitation: Invitation) -> None:
    actor.require(Scope.ADMIN)
    invitation = Invitation.objects.find(invitation.pk)
    if invitation.accepted_at:
        raise Conflict(_("It has been accepted. Suspend or remove the member instead."), code="accepted")
    revoke(actor, Invitation.objects.unanswered().filter(pk=invitation.pk))


def revoke(actor: AnyActor, these: Iterable[Invitation]) -> None:
    if these := list(these):
        Invitation.objects.filter(pk__in=[each.pk for each in these]).update(revoked_at=timezone.now())
        audit.record_all(actor, [(Verb.INVITATION_REVOKED, each, {}) for each in these])
        ledger.note("invitations_ended", invitations=[each.pk for each in these])


def find_invitation(token: str) -> Invitation:
    """Whatever its status."""
    if workspace_id := tokens.workspace_of(token):
        with workspace_scope(workspace_id):
            invitations = Invitation.objects.with_status().select_related("workspace", "inviter")
            if found := invitations.filter(digest=keys.digest(token)).first():
                return found
    raise _spent()


def invitations_to(email: str) -> list[Invitation]:
    """The usable ones. It asks each workspace in turn, because no query can see across them."""
    found: list[Invitation] = []
    for workspace_id in Workspace.objects.values_list("pk", flat=True):
        with workspace_scope(workspace_id):
            found += Invitation.objects.having(*USABLE).filter(email=email).select_related("workspace")
    return found


def require_usable(invitation: Invitation) -> None:
    if not invitation.is_usable:
        raise _spent()


def accept_invitation(*, invitation: Invitation, user: User | None, name: str, password: str = "") -> Member:
    """`user` is whoever is signed in. With nobody, the account is opened here, unless the address has one."""
    actor = SystemActor(invitation.workspace, "invitation", Via.CONSOLE)
    return _accept(actor=actor, invitation=invitation, user=user, name=name, password=password)


@team_action
def _accept(*, actor: SystemActor, invitation: Invitation, user: User | None, name: str, password: str) -> Member:
    invitation = Invitation.objects.with_status().find(invitation.pk)
    require_usable(invitation)
    if user is None:
        user = open_account(email=invitation.email, password=password, is_proven=invitation.proves_address)
    elif user.email != invitation.email:
        raise Forbidden(_("This invitation is for another address."), code="wrong_account")
    elif invitation.proves_address:
        prove_address(user=user)
    if not user.is_proven and Member.objects.filter(_has_a_past(), user=user, has_accepted=False).exists():
        # Or an admin could hand the link to themselves, and read that member's memories.
        message = _("This address has been a member here before, so it needs an emailed invitation or a sign-in link.")
        raise Forbidden(message, code="needs_proof")

    member = _admit(actor, invitation, name)
    for team in Team.objects.filter(pk__in=invitation.teams):
        change_team(actor=actor, team=team, members=[*team.members.all(), member])
    invitation.accepted_at = timezone.now()
    invitation.save()
    ledger.note("invitations_ended", invitations=[invitation.pk])
    audit.record(Actor.of(member, via=Via.CONSOLE), Verb.INVITATION_ACCEPTED, invitation, inviter=invitation.inviter_id)
    return member


def _admit(actor: SystemActor, invitation: Invitation, name: str) -> Member:
    """Someone who had been added, but had no way in, keeps the role that they were given."""
    member: Member | None = Member.objects.present().filter(user__email=invitation.email).first()
    if member is None:
        return add_member(actor=actor, email=invitation.email, role=Role(invitation.role), name=name, has_accepted=True)
    if not member.is_active:
        raise Forbidden(_("You are suspended."))
    member.has_accepted, member.name = True, clean_line(name, field="name", limit=100) or member.name
    member.save()
    return member


def _newcomers(emails: str) -> tuple[list[str], list[str]]:
    """The addresses to invite, and those that are in already."""
    addresses = addresses_in(emails, field="emails")
    if not addresses:
        raise Invalid(_("Give at least one email address."), field="emails")
    if len(addresses) > MAX_AT_ONCE:
        message = _("That is %(count)d addresses; the limit is %(limit)d at once.")
        raise Invalid(message % {"count": len(addresses), "limit": MAX_AT_ONCE}, field="emails", code="too_long")
    present = Member.objects.present().filter(user__email__in=addresses)
    settled = present.filter(Q(has_accepted=True) | Q(is_active=False) | _has_a_past())
    inside = sorted(settled.values_list("user__email", flat=True))
    if len(inside) == len(addresses):
        message = _("Already in the workspace: %(emails)s.") % {"emails": ", ".join(inside)}
        raise Conflict(message, field="emails", code="already_member")
    return [address for address in addresses if address not in inside], inside


def _has_a_past() -> Q:
    has_had_a_key = Exists(Key.objects.filter(member=OuterRef("pk")))
    has_acted = Exists(AuditRecord.objects.filter(member_id=OuterRef("pk")))
    return Q(has_had_a_key) | Q(has_acted)


def _require_room(count: int) -> None:
    """Any admin can make the server send email, and must not be able to get it blocked as a spammer."""
    day = timedelta(days=1)
    recent = Invitation.objects.filter(created_at__gt=timezone.now() - day).order_by("-created_at")
    for in_the_way in recent[MAX_A_DAY - count :][:1]:
        message = _("A workspace can make %(limit)d invitations a day.") % {"limit": MAX_A_DAY}
        raise TooMany(message, retry_after=(in_the_way.created_at + day - timezone.now()).total_seconds())


def _spent() -> NotFound:
    return NotFound(_("This invitation has been used, has expired or was withdrawn. Ask for a new one."))
