from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from governance import keys, log_context
from governance.actors import Actor
from governance.models import User


def bearer_token(request: HttpRequest) -> str:
    scheme, _space, token = request.headers.get("Authorization", "").strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Actor]:
        token = bearer_token(request)
        if not token:
            raise AuthenticationFailed(_("Send a key as “Authorization: Bearer KEY”."), code="missing_key")
        actor = keys.holder_of(token) if keys.workspace_of(token) else None
        if actor is None:
            raise AuthenticationFailed(_("This key is unknown, expired or revoked."), code="bad_key")
        log_context.add(workspace=actor.workspace.pk, key=actor.key_id)
        return actor.member.user, actor

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
