"""Secrets that the server has to read back, kept so that a copy of the database alone does not give them away.

The key is derived from the instance's secret, which all hosts of a site share and `seconded backup` copies. What only
has to be recognised, such as a key or a link, is stored as a digest instead.
"""

from base64 import urlsafe_b64encode
from contextlib import suppress

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from governance.errors import Conflict

# Stored values depend on it.
_PURPOSE = "seconded.encryption"


class Undecryptable(Conflict):
    code = "secret_key_changed"


def encrypt(text: str) -> str:
    """An empty text stays empty, so whether there is a secret can be told without the key."""
    return text and _cipher().encrypt(text.encode()).decode()


def decrypt(encrypted: str, *, remedy: str) -> str:
    """`remedy` says how to do without the value, if the secret that it was stored under is gone."""
    try:
        return encrypted and _cipher().decrypt(encrypted).decode()
    except InvalidToken:
        cause = _("This was stored under another secret key, which the operator can set as SECONDED_OLD_SECRET_KEY.")
        raise Undecryptable(f"{cause} {remedy}") from None


def can_decrypt(encrypted: str) -> bool:
    with suppress(Undecryptable):
        return bool(decrypt(encrypted, remedy=""))
    return False


def _cipher() -> MultiFernet:
    secrets = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    keys = (salted_hmac(_PURPOSE, "", secret, algorithm="sha256").digest() for secret in secrets)
    return MultiFernet([Fernet(urlsafe_b64encode(key)) for key in keys])
