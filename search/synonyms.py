"""Which of a workspace's synonyms a text uses, and which words of `glossary.txt`. Pure: it needs no database."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from language.folding import is_chinese
from language.terms import index_terms, telling_terms

Words = tuple[str, ...]

LONGEST_GLOSSED = 60  # In characters.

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
    return _compiled(tuple(map(tuple, groups))).expansions(text) if groups else []


def translations_in(text: str) -> list[Expansion]:
    """Engineering terms in the other language, and abbreviations with their long forms."""
    return [
        Expansion(each.said, tuple(other for other in each.others if _is_another_form(each.said, other)))
        for each in _glossary().expansions(text)
    ]


def with_glosses(texts: Sequence[str]) -> list[str]:
    """Each text, and then in English those that are short and Chinese, if the glossary has most of their words.

    To an embedder, a few words are nearer to any text in their own language than to their translation.
    """
    return [
        *texts,
        *filter(None, (_gloss(text) for text in texts if len(text) <= LONGEST_GLOSSED and is_chinese(text))),
    ]


def _gloss(text: str) -> str:
    words, gloss = _words(text), list[str]()
    position = known = unknown = 0
    while position < len(words):
        phrases, length = _glossary().longest_at(words, position)
        if words[position].isascii():
            gloss, length = [*gloss, words[position]], 1
        elif phrases:
            gloss, known = [*gloss, phrases[0]], known + length
        else:
            unknown += bool(telling_terms(words[position]))
        position += length
    return " ".join(filter(None, gloss)) if known > unknown else ""


def _is_another_form(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    is_abbreviation = short.isascii() and short[0] == long[0] and len(short) <= min(4, len(long) / 2)
    return one.isascii() != other.isascii() or is_abbreviation


@cache
def _glossary() -> "_Thesaurus":
    """It is model-written. Each line is a group of words for one thing, in English first."""
    lines = (files(__package__) / "glossary.txt").read_text(encoding="utf-8").splitlines()
    return _Thesaurus([line.split(", ") for line in lines])


class _Thesaurus:
    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        self._groups = groups
        self._phrases: dict[Words, list[tuple[int, str]]] = defaultdict(list)
        lengths = defaultdict(set)
        for group, phrases in enumerate(groups):
            for phrase in phrases:
                if words := _words(phrase):
                    self._phrases[words].append((group, phrase))
                    lengths[words[0]].add(len(words))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def expansions(self, text: str) -> list[Expansion]:
        covered: dict[int, int] = {}
        said: dict[tuple[int, str], None] = {}
        for group, phrase, end in self._find(_words(text)):
            if end > covered.get(group, 0):
                covered[group] = end
                said[group, phrase] = None
        return [
            Expansion(phrase, tuple(each for each in self._groups[group] if each != phrase)) for group, phrase in said
        ]

    def longest_at(self, words: Words, start: int) -> tuple[Sequence[str], int]:
        """The group of the longest phrase that starts there, and its length. With none, one word is passed over."""
        for length in self._lengths.get(words[start], ()):
            if start + length <= len(words) and (found := self._phrases.get(words[start : start + length])):
                return self._groups[found[0][0]], length
        return (), 1

    def _find(self, words: Words) -> Iterator[tuple[int, str, int]]:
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
