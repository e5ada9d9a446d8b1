"""`seconded login` through the browser.

A request is not stored: it travels, signed, in the link. So only a signed-in person's answer adds a row, and the key
is made at the moment when the terminal collects it.
"""

import secrets
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.core import signing
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import keys
from governance.actions.keys import IssuedKey, create_key
from governance.actors import AGENT_SCOPES, CLOSED_SCOPES, Actor, possible_scopes
from governance.errors import Conflict, Forbidden, Invalid, NotFound
from governance.inputs.text import clean_line
from governance.models import LoginAnswer, LoginState, Scope, User, Via, memberships_of

LOGIN_LIFETIME = timedelta(minutes=10)

_SPENT = gettext_lazy("This login has been used or has expired. Run `seconded login` again.")
_SALT = "governance.logins"
# No vowels, so that it spells nothing, and no digits, which look like letters.
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"


@dataclass(frozen=True)
class LoginRequest:
    digest: str
    machine: str
    scopes: list[Scope]

    @property
    def code(self) -> str:
        """Cannot be worked out from the link, so a link alone approves nothing."""
        numbers = salted_hmac(f"{_SALT}.code", self.digest, algorithm="sha256").digest()
        letters = "".join(_CODE_LETTERS[number % len(_CODE_LETTERS)] for number in numbers[:8])
        return f"{letters[:4]}-{letters[4:]}"


@dataclass(frozen=True)
class StartedLogin:
    secret: str
    code: str
    ticket: str


def start_login(*, machine: str = "", scopes: Iterable[str] = AGENT_SCOPES) -> StartedLogin:
    secret, asked = secrets.token_urlsafe(32), set(scopes)
    machine = clean_line(machine, field="machine", limit=100)
    request = LoginRequest(keys.digest(secret), machine, [scope for scope in Scope if scope in asked])
    ticket = signing.dumps([request.digest, request.machine, request.scopes], salt=_SALT, compress=True)
    return StartedLogin(secret, request.code, ticket)


def find_login(ticket: str) -> LoginRequest:
    try:
        digest, machine, scopes = signing.loads(ticket, salt=_SALT, max_age=LOGIN_LIFETIME)
    except signing.BadSignature:
        raise NotFound(_SPENT) from None
    if LoginAnswer.objects.filter(digest=digest).exists():
        raise NotFound(_SPENT)
    return LoginRequest(digest, machine, [Scope(scope) for scope in scopes])


def approve_login(*, actor: Actor, ticket: str, code: str) -> None:
    request = find_login(ticket)
    typed = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", code))).upper()
    if not constant_time_compare(typed, request.code.replace("-", "")):
        raise Invalid(_("That is not the code which the terminal shows."), field="code")
    # People need a key to export a workspace that has been closed.
    scopes = [scope for scope in request.scopes if scope in CLOSED_SCOPES or not actor.workspace.delete_at]
    if excess := set(scopes) - possible_scopes(actor.member, actor.agent):
        message = _("Your role in this workspace does not allow these scopes: %(scopes)s.")
        raise Forbidden(
            message % {"scopes": ", ".join(str(each.label) for each in Scope if each in excess)}, field="workspace"
        )
    _answer(request, LoginState.APPROVED, user=actor.member.user, workspace=actor.workspace, scopes=scopes)


def refuse_login(*, user: User, ticket: str) -> None:
    _answer(find_login(ticket), LoginState.REFUSED, user=user)


@transaction.atomic
def collect_login(*, secret: str) -> IssuedKey | None:
    """The key, once. None while nobody has answered."""
    answer = LoginAnswer.objects.select_for_update().filter(digest=keys.digest(secret)).first()
    if answer is None:
        return None
    if answer.state == LoginState.REFUSED:
        raise Forbidden(_("The login was refused in the browser."), code="login_refused")
    if answer.state == LoginState.COLLECTED or answer.expires_at <= timezone.now():
        raise Conflict(_SPENT, code="login_spent")
    member = next((each for each in memberships_of(answer.user) if each.workspace_id == answer.workspace_id), None)
    if member is None:
        raise Forbidden(_("You have been suspended or removed since you approved this login."))
    answer.state = LoginState.COLLECTED
    answer.save()
    return create_key(actor=Actor.of(member, via=Via.CONSOLE), member=member, scopes=answer.scopes)


def _answer(request: LoginRequest, state: LoginState, **fields: Any) -> None:
    LoginAnswer.objects.filter(expires_at__lte=timezone.now()).delete()
    # The answer outlives the link, which therefore cannot be answered twice.
    fields |= {"state": state, "expires_at": timezone.now() + LOGIN_LIFETIME}
    _row, is_first = LoginAnswer.objects.get_or_create(digest=request.digest, defaults=fields)
    if not is_first:
        raise NotFound(_SPENT)
