"""Which digests stand for an erased wording, and finding it again by them. Nothing here touches the database.

An *exact* digest knows the same text. A *loose* one, which only imports ask for, knows it whatever its heading, list
marker, case, punctuation and line breaks. Stored tombstones depend on how both are made, so this module does not use
the folding and the sentence splitter of `language/`, which may change.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from itertools import islice
from typing import Any, NamedTuple

from governance.models import Workspace
from language.folding import caseless
from memory.lessons import digest, text_digest

# In UTF-8 bytes of letters and digits: the least that tells a whole item, a line of a text, and a part of a line.
_ITEM, _LINE, _CLAUSE = 4, 10, 20
_MOST_HEADINGS = 6
_LOOSE = "w"

_HEADING_LINE = re.compile(r"#{1,6} ")
_HEADING_END = re.compile(r": |：|\n(?=[\n`|>])")
_MARKERS = re.compile(
    r"\A(?:(?:[-*+•·●▪–—>#]|\(?\d{1,3}[.)、](?!\d)|\(?[a-z]\)|\[[ x]?\]|[\[【] ?(?:temp|temporary|临时) ?[\]】]) ?)+"
)
# The signs are kept because they change the meaning: a corrected `>= 8.0` or `-5` is another lesson.
_TOKEN = re.compile(
    r"""
      (?P<number>\d{1,3}(?:,\d{3})+(?!\d) | \d+)
    | (?P<word>[\u3400-\u9fff] | [^\W\d_\u3400-\u9fff]+ | (?<![-=])> | =(?!>) | [<+%$€£¥≤≥≠] | !(?==)
        | (?<!\w)-(?=\d) | (?<=[a-z])\#)
    | (?P<stop>[.:](?!\w) | (?<=[\u3400-\u9fff]): | :(?=[\u3400-\u9fff]) | [。!?;|›“”"「」()—] | \ [-–]\ )
    """,
    re.VERBOSE,
)


class _Letters(NamedTuple):
    """A text without its markup and punctuation, and the offsets at which its parts meet."""

    content: bytes
    lines: set[int]
    clauses: set[int]
    words: set[int]


def tombstones_for(texts: Set[str], quotes: Set[str], workspace: Workspace, partition: str) -> list[dict[str, Any]]:
    """The fields of a memory's tombstones, from every text and quote that it has had."""
    is_spoken = {text_digest(words, workspace, partition): words not in texts for words in texts | quotes}
    for text in texts:
        # An import puts the heading before an item, and which colon ends it can no longer be told.
        for at, heading in enumerate(["", *headings_of(text)]):
            if len(letters := _letters(text[len(heading) :]).content) >= (_ITEM if at < 2 else _LINE):
                is_spoken[_loose(letters, workspace, partition)] = False
    return [{"text_digest": each, "is_spoken": spoken} for each, spoken in is_spoken.items()]


def digests_of(text: str, workspace: Workspace, partition: str) -> list[str]:
    """One of these is a tombstone's if this whole text has been erased."""
    return [text_digest(text, workspace, partition), _loose(_letters(text).content, workspace, partition)]


def is_loose(tombstone_digest: str) -> bool:
    return tombstone_digest.startswith(_LOOSE)


def headings_of(text: str) -> list[str]:
    """Each opening of it that may be a heading, with what joins that to the rest."""
    ends = _HEADING_END.finditer(text, 0, len(text.partition("\n")[0]) + 2)
    return [text[: end.end()] for end in islice(ends, _MOST_HEADINGS)]


class TombstoneFinder:
    """Finds erased wordings inside other texts."""

    def __init__(self, digests: Iterable[str], workspace: Workspace) -> None:
        self.digests, self._workspace = frozenset(digests), workspace
        self._lengths = defaultdict[str, set[int]](set)
        for each in filter(is_loose, self.digests):
            self._lengths[each[1:5]].add(int(each[5:11], 16))

    def is_in(self, text: str, partition: str, *, even_mid_sentence: bool = False) -> bool:
        """As whole lines or clauses. Otherwise the words around it, such as a “never”, may make it another lesson."""
        if not self._lengths:
            return False
        letters = _letters(text)
        edges = letters.words if even_mid_sentence else letters.clauses
        for start in edges:
            opening = _opening(letters.content[start : start + _LINE], self._workspace)
            for length in self._lengths.get(opening, ()):
                end = start + length
                least = _LINE if {start, end} <= letters.lines else _CLAUSE
                is_a_part = end in edges and length >= least
                if is_a_part and _loose(letters.content[start:end], self._workspace, partition) in self.digests:
                    return True
        return False


def _letters(text: str) -> _Letters:
    content, lines, clauses, words = bytearray(), {0}, {0}, {0}
    for line in _lines(text):
        for number, word, stop in _TOKEN.findall(line):
            # The dot keeps 1.5 from being 15.
            content += (f"{number.replace(',', '')}." if number else word).encode()
            (clauses if stop else words).add(len(content))
        lines.add(len(content))
    return _Letters(bytes(content), lines, clauses | lines, words)


def _lines(text: str) -> Iterator[str]:
    lines = [caseless(line) for line in text.splitlines()]
    body = [line for line in lines if line and not _HEADING_LINE.match(line)]
    return (_MARKERS.sub("", line) for line in body or lines)


def _loose(letters: bytes, workspace: Workspace, partition: str) -> str:
    """It starts with 16 bits of a hash of the opening, and the length, so that a search need not hash every stretch."""
    hint = f"{_LOOSE}{_opening(letters[:_LINE], workspace)}{len(letters):06x}"
    return hint + digest(workspace, _LOOSE, letters.decode(), partition)[len(hint) :]


def _opening(letters: bytes, workspace: Workspace) -> str:
    return hashlib.blake2s(workspace.pk.bytes + letters, digest_size=2).hexdigest()
