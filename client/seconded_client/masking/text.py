"""One text, in the forms in which the rules search it."""

import re
from functools import cache

MASK = "[secret]"
# No rule looks further than this from its cue, except to reach the end of a secret that it has found.
REACH = 300

Span = tuple[int, int]

_WORD_BYTES = bytes(code if chr(code) in "abcdefghijklmnopqrstuvwxyz0123456789_-" else 32 for code in range(256))


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """In ASCII mode, so that a Chinese character ends a word as a space does."""
    return re.compile(pattern, re.ASCII)


def is_all(pattern: str, text: str) -> bool:
    return compiled(pattern).fullmatch(text) is not None


def holds(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text) is not None


class Text:
    """`raw` and `lowered` are as long as the source, so a position means the same in all three."""

    def __init__(self, source: str) -> None:
        # The Turkish capital İ is the one letter whose lower case is longer.
        self.raw = source.replace("İ", "I").replace("\xa0", " ").replace("\u3000", " ").replace("＝", "=")
        self.lowered = self.raw.lower()
        self.words = set(self.lowered.encode("ascii", "replace").translate(_WORD_BYTES).decode().split())

    def has(self, *cues: str) -> bool:
        return any(map(self.lowered.__contains__, cues))

    def line_start(self, position: int) -> int:
        earliest = max(position - REACH, 0)
        return max(self.raw.rfind("\n", earliest, position) + 1, earliest)

    def line_end(self, position: int) -> int:
        end = self.raw.find("\n", position, position + REACH)
        return end if end >= 0 else min(position + REACH, len(self.raw))

    def before(self, position: int) -> str:
        """What stands before a position on its line, in lower case."""
        return self.lowered[self.line_start(position) : position]

    def around(self, position: int, reach: int = 80) -> str:
        return self.lowered[max(position - reach, 0) : position + reach]

    def at(self, position: int, pattern: str) -> re.Match[str] | None:
        """Match a lower-case pattern just here."""
        return compiled(pattern).match(self.lowered, position, position + REACH)
