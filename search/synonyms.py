"""Which of a workspace's synonyms a text uses. Pure: it needs no database."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from language.terms import index_terms

Words = tuple[str, ...]

_CLAUSE_END = re.compile(r"[,;!?，；！？、。]|\.\s")
# The index also has wholes beside their parts: `read-only`, and each pair of Chinese, Japanese or Korean characters.
_COMPOUND = re.compile(r"[-._]|^[\u3005-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003ffff]{2}")


@dataclass(frozen=True)
class Expansion:
    """`said` is spelled as its group has it, and `others` are the rest of that group."""

    said: str
    others: tuple[str, ...]


def synonyms_in(text: str, groups: Sequence[Sequence[str]]) -> list[Expansion]:
    """One expansion for each phrase that the text has, in its order, but none for a part of a longer synonym."""
    if not groups:
        return []
    frozen = tuple(map(tuple, groups))
    covered: dict[int, int] = {}
    said: dict[tuple[int, str], None] = {}
    for group, phrase, end in _compiled(frozen).find(_words(text)):
        if end > covered.get(group, 0):
            covered[group] = end
            said[group, phrase] = None
    return [Expansion(phrase, tuple(each for each in frozen[group] if each != phrase)) for group, phrase in said]


class _Thesaurus:
    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        self._phrases: dict[Words, list[tuple[int, str]]] = defaultdict(list)
        lengths = defaultdict(set)
        for group, phrases in enumerate(groups):
            for phrase in phrases:
                if words := _words(phrase):
                    self._phrases[words].append((group, phrase))
                    lengths[words[0]].add(len(words))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def find(self, words: Words) -> Iterator[tuple[int, str, int]]:
        """Each phrase with its group and where it ends: from left to right, and at one place the longest first."""
        for start, first in enumerate(words):
            for length in self._lengths.get(first, ()):
                if (end := start + length) <= len(words):
                    for group, phrase in self._phrases.get(words[start:end], ()):
                        yield group, phrase, end


_compiled = lru_cache(maxsize=64)(_Thesaurus)


def _words(text: str) -> Words:
    """The smallest terms, with an empty one between clauses so that no phrase is found across two."""
    words: list[str] = []
    # Folded first, or `OOMKilled` would come apart where `oomkilled` does not.
    for clause in _CLAUSE_END.split(text.casefold()):
        if terms := [term for term in index_terms(clause) if not _COMPOUND.search(term)]:
            words += ["", *terms]
    return tuple(words[1:])
