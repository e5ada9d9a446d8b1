"""One-time links. A link opens every workspace that its person is in, so only the operator can hand one over."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from governance import keys
from governance.actions.members import add_member
from governance.actions.workspaces import create_workspace
from governance.actors import SystemActor
from governance.errors import NotFound
from governance.models import Language, Member, Role, SignInLink, User
from governance.snapshots import ledger

LINK_LIFETIME = timedelta(hours=24)

# The digest covers it, so it cannot be taken off.
_FOR_THE_HOLDER = "holder."


def issue_link(*, user: User | None, lifetime: timedelta = LINK_LIFETIME, for_holder: bool = False) -> str:
    """A token that signs this person in, or with no person, sets up the first admin.

    One that is for whoever holds an unproven account says nothing about who owns its address.
    """
    token = f"{_FOR_THE_HOLDER if for_holder else ''}{secrets.token_urlsafe(32)}"
    SignInLink.objects.filter(expires_at__lte=timezone.now()).delete()
    SignInLink.objects.create(digest=keys.digest(token), user=user, expires_at=timezone.now() + lifetime)
    return token


def proves_address(token: str) -> bool:
    return not token.startswith(_FOR_THE_HOLDER)


def find_link(token: str, *, for_setup: bool = False) -> SignInLink:
    links = SignInLink.objects.filter(expires_at__gt=timezone.now(), user__isnull=for_setup)
    link = links.filter(digest=keys.digest(token)).first()
    if link is None:
        raise _spent()
    return link


@transaction.atomic
def redeem_link(token: str, *, for_setup: bool = False) -> SignInLink:
    link = find_link(token, for_setup=for_setup)
    deleted, _by_model = SignInLink.objects.filter(pk=link.pk).delete()
    if not deleted:
        raise _spent()
    if link.user:
        ledger.note_about(link.user, "link_spent", digest=link.digest)
    return link


@transaction.atomic
def set_up(
    *,
    token: str,
    slug: str,
    name: str,
    time_zone: str,
    language: Language,
    email: str,
    password: str,
    your_name: str = "",
) -> Member:
    """Make the first workspace and its admin, and spend every set-up link."""
    redeem_link(token, for_setup=True)
    SignInLink.objects.filter(user=None).delete()
    workspace = create_workspace(slug=slug, name=name, time_zone=time_zone, language=language)
    member = add_member(actor=SystemActor.operator(workspace), email=email, role=Role.ADMIN, name=your_name)
    member.user.set_password(password)
    member.user.save()
    return member


def _spent() -> NotFound:
    return NotFound(_("This link has been used or has expired. Whoever runs the server can make a new one."))
