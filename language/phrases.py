"""Match phrases in a text however it is typed, and point back at the words as they were written.

Patterns are written for folded text.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from language.folding import fold_with_origins
from language.sentences import SENTENCE_END

MAX_WORDS = 100

# \b never holds between two Chinese characters, so a phrase may begin or end anywhere but inside a Latin word.
_EDGE = r"(?:(?<![a-z0-9_])|(?![a-z0-9_]))"
_SEPARATOR = re.compile(r" \| |\n")
_INSIDE_A_WORD = re.compile(r"(?<=[a-z-])[a-z-]+")
# A semicolon ends a thought too, and so does a line that was not merely wrapped.
_SENTENCE_END = re.compile(rf"{SENTENCE_END}|;|\n(?![a-z])|\n(?<![a-z,]\n)")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|[()—]|,(?!\d\d\d\b)|:(?![\d/])| - ", re.ASCII)


def one_of(listing: str) -> str:
    """A pattern for any entry of a list whose entries are set apart by " | " or line breaks, longest first."""
    entries = filter(None, map(str.strip, _SEPARATOR.split(listing)))
    return f"(?:{'|'.join(sorted(entries, key=len, reverse=True))})"


def phrases(*patterns: str) -> re.Pattern[str]:
    """Compile alternatives that match whole words only. A space in them also matches a line break."""
    return re.compile(f"{_EDGE}(?:{'|'.join(patterns)}){_EDGE}".replace(" ", r"\s"), re.ASCII | re.MULTILINE)


class Text:
    """A text, and its folded form in which all positions are given."""

    def __init__(self, written: str) -> None:
        self.written = written
        self.folded, self._origins = fold_with_origins(written)

    def words(self, start: int, end: int) -> str:
        """What was written at a stretch of the folded text, cut to a length that can be highlighted."""
        words = self.written[self._origins[start] : self._origins[end - 1] + 1].strip()
        if len(words) <= MAX_WORDS:
            return words
        return words[:MAX_WORDS].rsplit(maxsplit=1)[0]

    def first(self, pattern: re.Pattern[str]) -> str:
        match = pattern.search(self.folded)
        return self.words(*match.span()) if match else ""

    def find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return pattern.finditer(self.folded)

    def before(self, position: int, reach: int = 60) -> str:
        """The words of a clause that lead up to a position."""
        start = self.clause(position, reach)[0]
        if start and (cut_word := _INSIDE_A_WORD.match(self.folded, start, position)):
            start = cut_word.end()
        return self.folded[start:position]

    def after(self, position: int, reach: int = 60) -> str:
        """The words of a clause from a position on."""
        return self.folded[position : self.clause(position, reach)[1]]

    def clause(self, position: int, reach: int = 160) -> tuple[int, int]:
        return self._around(self._clause_ends, position, reach)

    def sentence(self, position: int, reach: int = 240) -> tuple[int, int]:
        return self._around(self._sentence_ends, position, reach)

    def sentence_at(self, position: int) -> str:
        start, end = self.sentence(position)
        return self.folded[start:end]

    def clauses(self) -> list[str]:
        return [clause for clause in map(str.strip, _CLAUSE_END.split(self.folded)) if clause]

    def sentences(self) -> list[str]:
        return [sentence for sentence in map(str.strip, _SENTENCE_END.split(self.folded)) if sentence]

    def _around(self, ends: list[int], position: int, reach: int) -> tuple[int, int]:
        """The reach keeps the work for each match constant in a text that has no punctuation."""
        following = bisect_left(ends, position)
        return max(ends[following - 1] + 1, position - reach), min(ends[following], position + reach)

    @cached_property
    def _clause_ends(self) -> list[int]:
        return [-1, *(end.start() for end in self.find(_CLAUSE_END)), len(self.folded)]

    @cached_property
    def _sentence_ends(self) -> list[int]:
        return [-1, *(end.start() for end in self.find(_SENTENCE_END)), len(self.folded)]
