"""Where two texts differ, word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

# A word, a run of spaces, or any other single character, which is how Chinese comes apart.
_PIECES = re.compile(r"[A-Za-z0-9_]+|\s+|.")
# Word by word is quadratic, so a long replaced stretch is shown line by line.
MAX_PIECES = 2000


class Span(NamedTuple):
    change: Literal["same", "removed", "added", "skipped"]
    text: str


def by_words(old: str, new: str) -> Iterator[Span]:
    before: Sequence[str] = _PIECES.findall(old)
    after: Sequence[str] = _PIECES.findall(new)
    if len(before) + len(after) > MAX_PIECES:
        before, after = [old], [new]
    for tag, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if b > a:
            yield Span("same" if tag == "equal" else "removed", "".join(before[a:b]))
        if d > c and tag != "equal":
            yield Span("added", "".join(after[c:d]))


def marked_against(text: str, other: str) -> list[Span]:
    """A text whole, with what the other lacks as `removed`."""
    ours, theirs = text.splitlines(keepends=True), other.splitlines(keepends=True)
    stretches = (
        ("".join(ours[a:b]), "".join(theirs[c:d]))
        for _tag, a, b, c, d in SequenceMatcher(None, ours, theirs).get_opcodes()
    )
    spans = (span for old, new in stretches for span in ([Span("same", old)] if old == new else by_words(old, new)))
    return [span for span in spans if span.change != "added"]


def only_in(text: str, other: str) -> list[str]:
    return [span.text.strip() for span in marked_against(text, other) if span.change == "removed" and span.text.strip()]
