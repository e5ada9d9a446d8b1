"""What never leaves this machine: `<private>` spans, and secrets."""

import re
from collections.abc import Iterator

from seconded_client.masking import Span, mask


def without_secrets_or_private(text: str) -> str:
    return mask(without_private(text))


def without_private(text: str, *, keep_lines: bool = False) -> str:
    """With `keep_lines`, a span leaves its line breaks behind, so that what follows it keeps its line number."""
    kept, position = [], 0
    for start, end in private_spans(text):
        kept += [text[position:start], "\n" * text.count("\n", start, end) * keep_lines]
        position = end
    return "".join(kept) + text[position:]


def private_spans(text: str) -> Iterator[Span]:
    """Each with its tags. Spans may nest, and one that is never closed runs to the end of the text."""
    if "private" not in text.lower():
        return
    start = depth = 0
    for tag in re.finditer(r"(?i)[<＜]\s{0,8}(/?)\s{0,8}private(?:\s[^<>＜＞]{0,200})?[>＞]", text):
        start = start if depth else tag.start()
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        if not depth:
            yield start, tag.end()
    if depth:
        yield start, len(text)
