"""Django's and allauth's settings for signing in, from the environment. See docs/sign-in.md."""

import hashlib
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from seconded.instance import StartupError

ALLAUTH_APPS = [
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]
ALLAUTH_MIDDLEWARE = ["allauth.account.middleware.AccountMiddleware"]

# In allauth's notation. `key` is the account, whether or not it exists.
THROTTLES = {
    "login": "60/m/ip",
    "login_failed": "20/5m/ip,10/15m/key",
    "reset_password": "20/h/ip,3/h/key",
    "reset_password_from_key": "20/m/ip",
    "change_password": "10/15m/user",
    "reauthenticate": "10/m/user",
}

_OIDC_NAMES = ("ISSUER", "CLIENT_ID", "CLIENT_SECRET", "NAME")
_DISCOVERY = "/.well-known/openid-configuration"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def sign_in_settings(environment: Mapping[str, str], public_url: str) -> dict[str, Any]:
    return {
        "AUTH_PASSWORD_VALIDATORS": [
            {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
            {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
        ],
        "LOGIN_URL": "sign-in",
        "LOGIN_REDIRECT_URL": "home",
        "LOGOUT_REDIRECT_URL": "sign-in",
        "PASSWORD_RESET_TIMEOUT": 60 * 60,
        "ACCOUNT_ADAPTER": "accounts.adapters.AccountAdapter",
        "ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS": False,
        "ACCOUNT_EMAIL_VERIFICATION": "none",  # `User.is_proven` does that job.
        "ACCOUNT_LOGIN_METHODS": {"email"},
        "ACCOUNT_LOGIN_ON_PASSWORD_RESET": True,
        "ACCOUNT_RATE_LIMITS": THROTTLES,
        "ACCOUNT_REAUTHENTICATION_METHODS": ["password", "mfa"],
        "ACCOUNT_SESSION_REMEMBER": True,
        "ACCOUNT_SIGNUP_ENABLED": False,
        "ACCOUNT_SIGNUP_FIELDS": ["email*", "password1*"],
        "ACCOUNT_USER_MODEL_USERNAME_FIELD": None,
        "MFA_ADAPTER": "accounts.adapters.SecondFactorAdapter",
        "MFA_ALLOW_UNVERIFIED_EMAIL": True,
        "MFA_RECOVERY_CODES_SHOW_ONCE": True,
        "MFA_TOTP_ISSUER": f"Seconded ({(urlsplit(public_url).hostname or '').replace(':', '.')})",
        "MFA_TOTP_TOLERANCE": 1,
        "SOCIALACCOUNT_ADAPTER": "accounts.oidc.ProviderAdapter",
        **oidc_settings(environment),
    }


def oidc_settings(environment: Mapping[str, str]) -> dict[str, Any]:
    prefix = "SECONDED_OIDC_"
    given = {name.removeprefix(prefix): text.strip() for name, text in environment.items() if name.startswith(prefix)}
    if not any(given.values()):
        return {}
    if unknown := sorted(given.keys() - _OIDC_NAMES):
        known = ", ".join(prefix + name for name in _OIDC_NAMES)
        raise StartupError(f"{prefix}{unknown[0]} is not a setting. OpenID Connect has these: {known}.")
    if missing := [prefix + name for name in _OIDC_NAMES[:3] if not given.get(name)]:
        raise StartupError(f"OpenID Connect is only partly set up: set {' and '.join(missing)} too.")
    issuer = _issuer(given["ISSUER"])
    provider = {
        # A subject is unique only at its issuer, so another issuer must not inherit the people who are bound to it.
        "provider_id": f"oidc-{hashlib.sha256(issuer.encode()).hexdigest()[:16]}",
        "name": given.get("NAME") or urlsplit(issuer).hostname,
        "client_id": given["CLIENT_ID"],
        "secret": given["CLIENT_SECRET"],
        "settings": {"issuer": issuer, "server_url": issuer + _DISCOVERY, "oauth_pkce_enabled": True},
    }
    return {
        "SECONDED_OIDC": {"id": provider["provider_id"], "name": provider["name"]},
        "SOCIALACCOUNT_PROVIDERS": {"openid_connect": {"APPS": [provider]}},
    }


def _issuer(given: str) -> str:
    issuer = given.rstrip("/").removesuffix(_DISCOVERY).rstrip("/")
    try:
        url = urlsplit(issuer)
        is_plain = url.port != 0 and url.hostname and not (url.query or url.fragment or url.username or " " in issuer)
    except ValueError:
        is_plain = False
    if not is_plain or url.scheme not in ("http", "https"):
        raise StartupError("SECONDED_OIDC_ISSUER is malformed: write it as https://id.example.com/realms/staff.")
    if url.scheme == "http" and url.hostname not in _LOOPBACK:
        raise StartupError("SECONDED_OIDC_ISSUER must start with https://, unless the provider is on this machine.")
    return issuer
