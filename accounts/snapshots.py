from collections.abc import Sequence

from accounts.actions.invitations import revoke
from accounts.actions.ownership import end_ways_in
from accounts.models import Invitation
from governance import keys
from governance.actors import SystemActor
from governance.models import Member, User
from governance.snapshots import ledger, tables
from governance.snapshots.restore_whole import rebuilds

# Or a restore would bring back one that has been used or revoked since.
tables.omit(Invitation)


@rebuilds
def keep_out_unproven_accounts(actor: SystemActor) -> None:
    """A snapshot names people by address, and here someone else may have made that address's account."""
    Member.objects.filter(user__is_proven=False).update(has_accepted=False)


@ledger.replays("invitations_ended")
def revoke_again(actor: SystemActor, invitations: Sequence[str]) -> None:
    """An accepted one too: whoever came by it may have been removed since."""
    revoke(actor, Invitation.objects.unanswered().filter(pk__in=invitations))


@ledger.replays("password_replaced")
def end_password_again(actor: SystemActor, user: str, digest: str) -> None:
    """The new one is in no ledger, so its person asks for a reset or a sign-in link."""
    for each in User.objects.filter(pk=user):
        if keys.digest(each.password) == digest:
            each.set_unusable_password()
            each.save()


@ledger.replays("account_taken_over")
def shut_out_its_maker_again(actor: SystemActor, user: str) -> None:
    """It stays unproven, and its owner takes it over once more."""
    for each in User.objects.filter(pk=user, is_proven=False):
        end_ways_in(each)
