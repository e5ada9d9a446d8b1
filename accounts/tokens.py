"""An invitation's token. Like a key, it names its workspace, without which row-level security would hide its row."""

import re
import secrets
from uuid import UUID

from django.conf import settings
from django.urls import reverse

_SHAPE = re.compile(r"(?P<workspace>[0-9a-f]{32})[0-9a-f]{48}")


def generate(workspace_id: UUID) -> str:
    # Hexadecimal, because chat programs leave a final “-” or “_” out of a link.
    return f"{workspace_id.hex}{secrets.token_hex(24)}"


def workspace_of(token: str) -> UUID | None:
    match = _SHAPE.fullmatch(token)
    return UUID(match["workspace"]) if match else None


def url_of(token: str) -> str:
    return f"{settings.SECONDED_PUBLIC_URL}{reverse('invitation', args=[token])}"
