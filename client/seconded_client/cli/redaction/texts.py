"""Plain text: a whole file, a cell, or a string of JSON or YAML."""

import re
from collections.abc import Sequence

from seconded_client.cli.redaction.decoded_text import DecodedText, Escapes, masked
from seconded_client.masking import MASK, is_secret, mask
from seconded_client.privacy import private_spans, without_private

# The server drops colour codes and control characters before it looks for anything.
_UNSEEN = r"\x1b\[[0-9;]{0,30}m|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ufeff]"
_AS_PRINTED = Escapes(re.compile(rf"(?P<frame>{_UNSEEN})"), lambda _match: "")
_WITHOUT_SPANS = Escapes(re.compile(rf"(?P<frame><private>(\n*+)</private>|{_UNSEEN})"), lambda match: match[2] or "")
# Under these keys, the server goes by a name alone. Elsewhere the value must look like a secret too.
_PAIRS = ("context", "上下文", "metadata", "labels")
_OWN_TYPES = ("memory", "knowledge", "session", "event")


def redacted(text: str, *, is_ours: bool = False) -> str:
    return with_masks(text if is_ours else emptied(text))


def emptied(text: str) -> str:
    view = DecodedText(text, _AS_PRINTED)
    return view.edited(
        ((start, end), "<private>" + "\n" * view.text.count("\n", start, end) + "</private>")
        for start, end in private_spans(view.text)
    )


def with_masks(text: str) -> str:
    return masked(text, _WITHOUT_SPANS)


def redacted_together(texts: Sequence[str]) -> list[str]:
    """For texts in which a span may open in one and close in another."""
    lines = iter(redacted("\n".join(texts)).split("\n"))
    return ["\n".join(next(lines) for _line in range(text.count("\n") + 1)) for text in texts]


def is_a_named_secret(name: str, value: str, *, within: str) -> bool:
    if not is_secret(name, value := without_private(value)):
        return False
    return within.casefold() in _PAIRS or mask(f'{name}: "{value}"') == f'{name}: "{MASK}"'


def is_our_row(kind: object, identifier: object) -> bool:
    """As our export writes one: its id is a UUID, or an event's key."""
    return kind in _OWN_TYPES and isinstance(identifier, str) and bool(re.fullmatch(r"[0-9a-f-]{32,64}", identifier))
