"""Getting a first key. These are the only routes that need none."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance import limits
from governance.actions.cli_login import LOGIN_LIFETIME, collect_login, start_login
from governance.api.base import ApiViewSet
from governance.api.fields import Input, Text
from governance.models import LoginAnswer, Scope
from governance.network.client_address import rate_limit_key

# A terminal asks once a second whether it has been approved, and an office shares one address.
PER_MINUTE = {"start": 60, "collect": 1200}


class NewLogin(Input):
    machine = Text(help_text="Shown to the person who approves.")
    scopes = serializers.ListField(
        child=serializers.ChoiceField(Scope.values),
        required=False,
        min_length=1,
        max_length=len(Scope),
        help_text="By default recall, remember and propose.",
    )


class StartedLoginSerializer(serializers.Serializer[Any]):
    path = serializers.CharField(help_text="The page on this server at which a person approves or refuses.")
    code = serializers.CharField(help_text="Show this to the person, who types it on that page.")
    secret = serializers.CharField(help_text="Show this to nobody: it collects the key.")
    expires_in = serializers.IntegerField(help_text="Seconds.")


class LoginSecret(Input):
    secret = serializers.CharField(max_length=100)


class CollectedLoginSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(["pending", "approved"])
    key = serializers.CharField(allow_null=True)
    key_id = serializers.UUIDField(allow_null=True)


class LoginViewSet(ApiViewSet[LoginAnswer]):
    authentication_classes = ()
    permission_classes = ()
    idempotent_actions = ()

    def check_throttles(self, request: Request) -> None:
        if per_minute := PER_MINUTE.get(self.action):
            limits.count_keyless_request(rate_limit_key(request), route=f"logins.{self.action}", per_minute=per_minute)

    @extend_schema(request=NewLogin, responses={200: StartedLoginSerializer})
    def start(self, request: Request) -> Response:
        """Ask for a key that a person will approve in the browser. Nothing is stored."""
        started = start_login(**self.body(NewLogin))
        return Response(
            {
                "path": reverse("approve-login", args=[started.ticket]),
                "code": started.code,
                "secret": started.secret,
                "expires_in": int(LOGIN_LIFETIME.total_seconds()),
            }
        )

    @extend_schema(request=LoginSecret, responses={200: CollectedLoginSerializer})
    def collect(self, request: Request) -> Response:
        """Ask whether a login was approved. The key is given once."""
        if issued := collect_login(**self.body(LoginSecret)):
            return Response({"status": "approved", "key": issued.token, "key_id": issued.key.pk})
        return Response({"status": "pending", "key": None, "key_id": None})
