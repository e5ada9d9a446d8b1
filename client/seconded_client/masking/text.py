"""One text, in the forms in which the rules search it."""

import re
from functools import cache

MASK = "[secret]"
# No rule looks further than this from its cue, except to reach the end of a secret that it has found.
REACH = 300

Span = tuple[int, int]

_WORD_BYTES = bytes(code if chr(code) in "abcdefghijklmnopqrstuvwxyz0123456789_-" else 32 for code in range(256))
_RUN_BYTES = bytes(120 if chr(code) in "abcdefghijklmnopqrstuvwxyz0123456789_.:~+/=%-" else 32 for code in range(256))


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """In ASCII mode, so that a Chinese character ends a word as a space does."""
    return re.compile(pattern, re.ASCII)


def is_all(pattern: str, text: str) -> bool:
    return compiled(pattern).fullmatch(text) is not None


def holds(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text) is not None


def _has_only_words(run: str) -> bool:
    return run.islower() and not holds(r"\d|[a-z]{16}", run)


class Text:
    """`raw` and `lowered` are as long as the source, so a position means the same in all three."""

    def __init__(self, source: str) -> None:
        # The Turkish capital İ is the one letter whose lower case is longer.
        self.raw = source.replace("İ", "I").replace("\xa0", " ").replace("\u3000", " ").replace("＝", "=")
        self.lowered = self.raw.lower()
        in_ascii = self.lowered.encode("ascii", "replace")
        self.words = set(in_ascii.translate(_WORD_BYTES).decode().split())
        # Stretches without a space, long enough to hold a key. These few are all that the slower patterns read.
        runs = compiled("x" * 16 + "+").finditer(in_ascii.translate(_RUN_BYTES).decode())
        self.long_runs = [run.span() for run in runs if not _has_only_words(self.raw[run.start() : run.end()])]

    def has(self, *cues: str) -> bool:
        return any(map(self.lowered.__contains__, cues))

    def line_start(self, position: int) -> int:
        earliest = max(position - REACH, 0)
        return max(self.raw.rfind("\n", earliest, position) + 1, earliest)

    def line_end(self, position: int) -> int:
        end = self.raw.find("\n", position, position + REACH)
        return end if end >= 0 else min(position + REACH, len(self.raw))

    def before(self, position: int) -> str:
        """The nearest part of what stands before a position on its line, in lower case."""
        return self.lowered[max(position - 80, 0) : position].rpartition("\n")[2]

    def around(self, position: int, reach: int = 80) -> str:
        return self.lowered[max(position - reach, 0) : position + reach]

    def at(self, position: int, pattern: str) -> re.Match[str] | None:
        """Match a lower-case pattern just here."""
        return compiled(pattern).match(self.lowered, position, position + REACH)
