"""Whose an account is.

An invitation link shows nothing about who owns its address, since an admin can open it themselves. The account that
it makes is *unproven*, and gets only into workspaces whose invitations it accepts. An email to the address, the
identity provider or the operator proves ownership. Then the owner either signs in to that account or takes it over.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from allauth.mfa.models import Authenticator
from allauth.mfa.utils import is_mfa_enabled
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils.translation import gettext as _

from accounts.verbs import Verb
from governance import audit, keys
from governance.actions.keys import revoke
from governance.actors import SystemActor, team_action
from governance.errors import Conflict
from governance.events import RightsChanged, announce
from governance.models import Key, LoginAnswer, Member, SignInLink, User, Via
from governance.models.memberships import every_membership_of
from governance.snapshots import ledger
from governance.tenancy import workspace_scope


def account_for(email: str) -> User | None:
    """None too for an address that has only been added to a workspace, and that nobody has ever signed in as."""
    user = User.objects.filter(email=email).first()
    return None if user is None or _is_vacant(user) else user


@transaction.atomic
def open_account(*, email: str, password: str, is_proven: bool) -> User:
    user, _is_new = User.objects.select_for_update(no_key=True).get_or_create(
        email=email, defaults={"password": make_password(None)}
    )
    if not _is_vacant(user):
        raise Conflict(_("This address has an account. Sign in first."), code="has_account")
    user.set_password(password or None)
    user.is_proven = is_proven
    user.save()
    return user


def prove_address(*, user: User) -> None:
    """For someone who has both signed in to the account and shown that the address is theirs."""
    user.is_proven = True
    user.save(update_fields=["is_proven"])


@transaction.atomic
def take_over(*, user: User) -> None:
    """Give an unproven account to its address's owner, and end every way in that its maker had.

    Where a second factor guarded its workspaces, a mailbox must not be enough to open them: their admins decide.
    """
    was_guarded = is_mfa_enabled(user)
    for member in every_membership_of(user):
        if member.has_accepted:
            actor = SystemActor(member.workspace, "takeover", Via.CONSOLE)
            _shut_out(actor=actor, member=member, suspend=was_guarded)
    ledger.note_about(user, "account_taken_over")
    user.is_proven, user.language, user.time_zone = True, "", ""
    end_ways_in(user)


def end_ways_in(user: User) -> None:
    for model in (Authenticator, LoginAnswer, SignInLink):
        model.objects.filter(user=user).delete()
    user.set_unusable_password()  # Each unusable password is random, so this ends the sessions too.
    user.save()


@contextmanager
def replacing_password(user: User) -> Iterator[None]:
    """The ledger gets a digest of the old one's salted hash, from which nothing can be learned of the password."""
    with transaction.atomic():
        if user.has_usable_password():
            ledger.note_about(user, "password_replaced", digest=keys.digest(user.password))
        yield


@transaction.atomic
def clear_second_factor(*, user: User) -> bool:
    """For the operator alone, as it opens every workspace that the person is in. False if they had none."""
    deleted, _by_model = Authenticator.objects.filter(user=user).delete()
    for member in every_membership_of(user) if deleted else []:
        with workspace_scope(member.workspace_id):
            audit.record(SystemActor.operator(member.workspace), Verb.TWO_FACTOR_CLEARED, member)
    return bool(deleted)


@team_action
def _shut_out(*, actor: SystemActor, member: Member, suspend: bool) -> None:
    revoke(actor, Key.objects.filter(member=member, revoked_at=None))
    audit.record(actor, Verb.TAKEN_OVER, member, suspended=suspend)
    if suspend:  # Even the last admin, whom `change_member` would spare.
        Member.objects.filter(pk=member.pk).update(is_active=False)
        ledger.note("member_active", member=member.pk, is_active=False)
        announce(RightsChanged(actor))


def _is_vacant(user: User) -> bool:
    # A restored workspace has members who accepted, and whose accounts are new.
    has_accepted = any(member.has_accepted for member in every_membership_of(user))
    return not (user.last_login or user.has_usable_password() or has_accepted or is_mfa_enabled(user))
