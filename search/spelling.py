"""What a word that is in no passage may have been meant as."""

import re
from collections.abc import Collection, Iterator
from string import ascii_lowercase

from language.terms import stems

# Among shorter words, one letter's difference is mostly another word.
_LONG_WORD = re.compile(r"\b[a-z]{6,24}\b(?![_.-]\w)")
MOST_WORDS = 2


def near_spellings(text: str, unknown: Collection[str]) -> dict[str, set[str]]:
    """For the longest words whose terms are unknown: the terms of all that are one slip of the hand away."""
    words = list(dict.fromkeys(_LONG_WORD.findall(text.casefold()))) if unknown else []
    misspelt = [(word, term) for word, term in zip(words, stems(words), strict=True) if term in unknown]
    misspelt.sort(key=lambda pair: -len(pair[0]))
    return {term: set(stems(list(_slips(word)))) - {term} for word, term in misspelt[:MOST_WORDS]}


def _slips(word: str) -> Iterator[str]:
    """People seldom get the first letter wrong, and a wrong letter is mostly a vowel or a neighbouring key."""
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield head + tail
        yield head + tail[:1] + letter + tail[1:]
        yield from (head + other + tail for other in _MISTAKEN_FOR[letter])
        yield from (head + missing + letter + tail for missing in ascii_lowercase)


def _mistaken_for(letter: str) -> set[str]:
    rows = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
    beside = {row[at] for row in rows for at in range(len(row)) if letter in row[max(at - 1, 0) : at + 2]}
    return beside.union(*(group for group in ("aeiouy", "cks", "sz") if letter in group)) - {letter}


_MISTAKEN_FOR = {letter: _mistaken_for(letter) for letter in ascii_lowercase}
