"""OpenID Connect. allauth speaks the protocol; `actions.providers` decides who gets in."""

import logging
from functools import cached_property
from typing import Any, NoReturn
from urllib.parse import quote_plus

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from requests import RequestException

from accounts.actions.providers import Identity, account_for_identity
from accounts.vouched_sign_in import start_sign_in
from governance.errors import Forbidden, Unavailable

logger = logging.getLogger(__name__)

_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")


class OidcClient(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    """allauth's client, at our address, and held closer to the standard."""

    def __init__(self, request: HttpRequest, provider_id: str = "") -> None:
        if not settings.SECONDED_OIDC:
            raise Http404
        super().__init__(request, settings.SECONDED_OIDC["id"])

    def get_provider(self) -> Any:
        provider = super().get_provider()
        provider.oauth2_adapter_class = OidcClient
        return provider

    def get_callback_url(self, request: HttpRequest, app: Any) -> str:
        return f"{settings.SECONDED_PUBLIC_URL}{reverse('oidc-callback')}"

    @property
    def basic_auth(self) -> bool:
        """The standard's default, which allauth takes only as a last resort."""
        methods = self.openid_config.get("token_endpoint_auth_methods_supported")
        return not methods or "client_secret_basic" in methods

    def get_client(self, request: HttpRequest, app: Any) -> Any:
        client = super().get_client(request, app)
        if client.basic_auth:  # RFC 6749, 2.3.1.
            client.consumer_secret = quote_plus(client.consumer_secret)
        return client

    @cached_property
    def openid_config(self) -> dict[str, Any]:
        issuer = self.get_provider().app.settings["issuer"]
        try:
            config = dict(super().openid_config)
        except (RequestException, AttributeError) as error:
            _fail(f"{issuer} gave no configuration ({type(error).__name__}). Check SECONDED_OIDC_ISSUER.")
        if str(config.get("issuer")).rstrip("/") != issuer:
            _fail(f"SECONDED_OIDC_ISSUER is {issuer}, but the provider calls itself {config.get('issuer')!r}.")
        schemes = ("https://",) if issuer.startswith("https://") else ("https://", "http://")
        if lacking := [name for name in _ENDPOINTS if not str(config.get(name)).startswith(schemes)]:
            _fail(f"The provider has no {lacking[0]} that can be used.")
        return config

    def complete_login(self, request: HttpRequest, app: Any, token: Any, **kwargs: Any) -> Any:
        try:
            login = super().complete_login(request, app, token, **kwargs)
        except (KeyError, ValueError):
            _fail("The provider named no subject.")
        if login.account.extra_data.get("id_token", {}).get("sub") != login.account.uid:
            _fail("The provider gave no ID token for the subject that it described.")
        return login


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        """It ends allauth's flow, which would go on to offer sign-up."""
        signed_in = request.user if request.user.is_authenticated else None
        user = account_for_identity(identity=_identity(sociallogin.account), signed_in=signed_in)
        destination = sociallogin.get_redirect_url(request) or ""
        raise ImmediateHttpResponse(start_sign_in(request, user, proves_address=True, destination=destination))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, exception: Exception | None = None, **kwargs: Any
    ) -> None:
        if request.GET.get("error") == "access_denied":
            messages.warning(request, _("The sign-in was cancelled, or the provider refused it."))
            raise ImmediateHttpResponse(redirect("sign-in"))
        if "state" not in kwargs["extra_context"]:
            message = _("That sign-in took too long, or began in another browser. Start again at %(url)s.")
            raise Forbidden(message % {"url": settings.SECONDED_PUBLIC_URL})
        if exception is None:
            _fail(f"The provider answered {request.GET.get('error', '')[:100]!r}.")
        _fail(f"{str(exception)[:300]!r}. Check SECONDED_OIDC_CLIENT_ID, SECONDED_OIDC_CLIENT_SECRET and the clock.")


def _identity(account: Any) -> Identity:
    """Providers put these claims in either place. An address counts only beside its own `email_verified`."""
    sources = [account.extra_data.get(place) or {} for place in ("userinfo", "id_token")]
    claims = next((each for each in sources if "email_verified" in each), {})
    email = claims.get("email") if claims.get("email_verified") in (True, "true") else ""
    name = next((each["name"] for each in sources if each.get("name")), "")
    return Identity(account.provider, account.uid, str(email or ""), str(name))


def _fail(cause: str) -> NoReturn:
    logger.error("OpenID Connect failed: %s", cause)
    raise Unavailable(_("Signing in through the provider failed. The server's log says why."))
