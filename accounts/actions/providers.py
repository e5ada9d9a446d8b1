"""From who an identity provider says that someone is, to their account."""

from dataclasses import dataclass

from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actions.invitations import accept_invitation, invitations_to
from accounts.email_addresses import is_address
from governance.errors import Forbidden
from governance.models import User
from governance.models.memberships import every_membership_of


@dataclass(frozen=True)
class Identity:
    provider: str
    subject: str
    verified_email: str  # Empty unless the provider vouches for it.
    name: str


@transaction.atomic
def account_for_identity(*, identity: Identity, signed_in: User | None = None) -> User:
    """Members get in, and so do the invited, who become members. The address matters only the first time."""
    bound = SocialAccount.objects.filter(provider=identity.provider, uid=identity.subject).first()
    email = bound.user.email if bound else _verified_email(identity)
    if signed_in and signed_in.email != email:
        raise Forbidden(_("The provider signed you in as %(email)s, which is another address.") % {"email": email})
    user, _is_new = User.objects.get_or_create(email=email, defaults={"password": make_password(None)})
    if not bound:
        _bind(user, identity)
    if not any(member.is_active for member in every_membership_of(user)):
        _accept_invitations(user, identity)
    return user


def _verified_email(identity: Identity) -> str:
    if not is_address(identity.verified_email):
        raise Forbidden(_("The provider did not give a verified email address. Verify yours there, and try again."))
    return identity.verified_email.lower()


def _bind(user: User, identity: Identity) -> None:
    if SocialAccount.objects.filter(user=user, provider=identity.provider).exists():
        # An address can be given to someone new, and a subject cannot.
        raise Forbidden(_("This address is linked to another account at the provider. Ask whoever runs the server."))
    SocialAccount.objects.create(user=user, provider=identity.provider, uid=identity.subject)


def _accept_invitations(user: User, identity: Identity) -> None:
    invitations = invitations_to(user.email)
    if not invitations:
        raise Forbidden(_("%(email)s is in no workspace. Ask an admin to invite you.") % {"email": user.email})
    # Not yet for an unproven account, or whoever made it would be let in as well.
    for invitation in invitations if user.is_proven else []:
        accept_invitation(invitation=invitation, user=user, name=identity.name[:100])
