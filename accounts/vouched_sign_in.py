"""Signing in someone whom a link or the identity provider vouches for. It stands in for their password only."""

from dataclasses import asdict, dataclass
from datetime import timedelta

from allauth.account.utils import perform_login
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from accounts.actions.ownership import prove_address
from governance.models import User

LIFETIME = timedelta(minutes=30)
FRESH = timedelta(minutes=10)

_SESSION_KEY = "arrival"
_FRESH_UNTIL = "fresh_until"


@dataclass(frozen=True)
class BrowserProof:
    """What a browser has lately shown about itself."""

    user_id: str
    proves_address: bool
    destination: str
    until: float

    def is_of(self, user: User) -> bool:
        return self.user_id == str(user.pk)


def start_sign_in(request: HttpRequest, user: User, *, proves_address: bool, destination: str = "") -> HttpResponse:
    if request.user.is_authenticated and request.user != user:
        logout(request)
    proof = BrowserProof(str(user.pk), proves_address, destination, (timezone.now() + LIFETIME).timestamp())
    request.session[_SESSION_KEY] = asdict(proof)
    if request.user == user:
        finish_sign_in(request, user)
        return redirect(destination or "home")
    if proves_address and not user.is_proven:
        return redirect("claim")
    return sign_in(request, user, destination)


def sign_in(request: HttpRequest, user: User, destination: str = "") -> HttpResponse:
    """Through allauth's stages, which ask for the second factor."""
    response: HttpResponse = perform_login(request, user, redirect_url=destination or None)
    return response


def finish_sign_in(request: HttpRequest, user: User) -> None:
    """They are signed in. If the same browser has shown that the address is theirs, the account is proven."""
    proof = last_proof(request)
    if proof and proof.is_of(user) and proof.proves_address:
        prove_address(user=user)


def last_proof(request: HttpRequest) -> BrowserProof | None:
    stored = request.session.get(_SESSION_KEY)
    return BrowserProof(**stored) if stored and stored["until"] > timezone.now().timestamp() else None


def has_recent_proof(request: HttpRequest, user: User) -> bool:
    proof = last_proof(request)
    return proof is not None and proof.is_of(user)


def forget(request: HttpRequest) -> None:
    request.session.pop(_SESSION_KEY, None)


def refresh(request: HttpRequest) -> None:
    """They have just shown who they are, and are not asked again for a while."""
    request.session[_FRESH_UNTIL] = (timezone.now() + FRESH).timestamp()


def is_fresh(request: HttpRequest) -> bool:
    return bool(request.session.get(_FRESH_UNTIL, 0) > timezone.now().timestamp())
