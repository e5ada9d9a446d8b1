"""Taking stored secrets out of what a tool says, in the spellings in which servers echo a header."""

import html
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress

from seconded_client.masking import MASK

SHORTEST_SECRET = 8


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    forms = {form for secret in secrets if secret for form in _forms(secret) if len(form) >= SHORTEST_SECRET}
    for form in sorted(forms, key=len, reverse=True):
        text = re.sub("".join(map(_spellings, form)), MASK, text, flags=re.IGNORECASE)
    return text


def _forms(secret: str) -> Iterator[str]:
    """All of it, what follows its scheme, a Basic password, and each way in which base64 can frame it."""
    token = secret.split()[-1]
    yield from (secret, token)
    if secret.lower().startswith("basic "):
        with suppress(ValueError):
            yield b64decode(token).decode().partition(":")[2]
    for shift in range(3):
        framed = b"\0" * shift + token.encode()
        yield b64encode(framed[: len(framed) // 3 * 3]).decode()[4 if shift else 0 :]


def _spellings(character: str) -> str:
    if character.isalnum():
        return character
    code = ord(character)
    escapes = [rf"\\{{0,3}}{re.escape(character)}", html.escape(character) if character in '&<>"' else ""]
    escapes += [rf"\\{{1,3}}u{code:04x}", f"%(?:25)?{code:02x}", f"&#0?{code};", f"&#x{code:x};"]
    return f"(?:{'|'.join(filter(None, escapes))})"
