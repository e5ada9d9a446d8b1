"""What every kind of qualifier is compared with, and what the comparison can come to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from language.folding import HAN
from language.phrases import Text
from language.terms import query_terms

# Reading a cue's clause is the dear part, and no lesson has this many of one kind.
MAX_CUES = 1000

_CHINESE = re.compile(f"[{HAN}]")
_GRAMMAR_ZH = (
    "的了是在时和与及或把被对给从到为有要该会能请用做都也还又就这那它他她我你们个可以不没别吧啊呢得先再去来上里中下"
)
_GRAMMAR_EN = "not no never dont doesnt isnt cant only all anything one use run get ever still leave"
_GRAMMAR = frozenset([*query_terms(_GRAMMAR_EN), *_GRAMMAR_ZH])


class Comparison(Enum):
    LOST = auto()
    REVERSED = auto()
    """The draft affirms what the source denies."""
    KEPT = auto()
    MIRRORED = auto()
    """Kept by naming the other side: "not before 8.0" as "from 8.0 on", or "never in production" as "on test"."""


@dataclass(frozen=True)
class Finding:
    """Where a qualifier stands in the folded source, and what became of it."""

    start: int
    end: int
    fate: Comparison

    @property
    def positions(self) -> range:
        return range(self.start, self.end)


@dataclass(frozen=True)
class Draft:
    says: Text
    """The draft's words, followed by its `applies_when` lines."""
    requires: Text
    excludes: Text

    @classmethod
    def of(cls, words: str, applies_when: Sequence[str], not_when: Sequence[str]) -> Self:
        says, requires, excludes = (
            Text(";\n".join(lines)) for lines in ([words, *applies_when], applies_when, not_when)
        )
        return cls(says, requires, excludes)

    @property
    def parts(self) -> tuple[Text, Text]:
        return self.says, self.excludes

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(part.folded) for part in self.parts)


def topics(words: str) -> frozenset[str]:
    """What some words are about: English stems, and Chinese characters, which outlast a rewording better than pairs."""
    # A text of nothing but stop words is its own query, so one telling word goes along and is dropped with the grammar.
    stems = query_terms(_CHINESE.sub(" ", f"not {words}"))
    return frozenset(stems + _CHINESE.findall(words)) - _GRAMMAR


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    """How much of `part` is in `whole`."""
    return len(part & whole) / len(part) if part else 0
