"""A query, read once for everything that ranking can use. Pure: it needs no database."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from typing import NamedTuple, Self

from inference.embedders.local import Embedder
from inference.embedders.vector_rows import Rows
from language.sentences import split_sentences
from language.terms import is_stop_word, query_terms
from search.periods import Period, period_in
from search.synonyms import synonyms_in

MAX_TERMS = 256
MAX_SYNONYMS = 24
MAX_PHRASES = 16
# A sentence with fewer terms than this is matched by chance too easily to stand for a long prompt.
TERMS_IN_A_PART = 3

_WORD = re.compile(r"[^\W_]+|[^\w\s-]")
_QUOTED = re.compile(r'["“「]([^"“”「」\n]{3,100})["”」]')
_ASKS_WHEN = re.compile(
    r"(?i)(?:^|[.?!]\s)when\b|\bhow long\b|\b(?:what|which) (?:date|year|month|week|day|time)\b"
    r"|什么时候|何时|多久|哪[天年]"
)

_embedding = ThreadPoolExecutor(32, thread_name_prefix="question")


class Alternative(NamedTuple):
    """A passage that has all of `terms` counts as having `said`, at this strength."""

    said: tuple[str, ...]
    terms: tuple[str, ...]
    strength: float = 1


@dataclass(frozen=True)
class QueryVector:
    embedder: Embedder
    vector: Rows


@dataclass(frozen=True, kw_only=True)
class Question:
    text: str
    terms: Sequence[str]
    parts: Sequence[Sequence[str]] = ()  # The terms of each sentence, if there are several.
    alternatives: Sequence[Alternative] = ()
    phrases: dict[str, float] = field(default_factory=dict)  # Each with its share of the bonus for phrases.
    period: Period | None = None
    asks_when: bool = False
    # It waits for the embedder, which works on another thread while the caller asks the database other things.
    meaning: Callable[[], QueryVector | None] = lambda: None

    @classmethod
    def read(
        cls, text: str, embedder: Embedder | None, *, today: date | None = None, synonyms: Sequence[Sequence[str]] = ()
    ) -> Self:
        meaning = _embedding.submit(_meaning, embedder, text).result if embedder else lambda: None
        terms = query_terms(text)[:MAX_TERMS]
        sentences = [sentence for line in text.splitlines() for sentence in split_sentences(line)][:MAX_TERMS]
        parts = map(query_terms, sentences if len(sentences) > 1 else ())
        return cls(
            text=text,
            terms=terms,
            parts=[part for part in parts if len(part) >= TERMS_IN_A_PART and set(part) <= set(terms)],
            alternatives=_synonyms(text, terms, synonyms),
            phrases=_phrases(text),
            period=period_in(text, today) if today else None,
            asks_when=_ASKS_WHEN.search(text) is not None,
            meaning=meaning,
        )

    @property
    def all_terms(self) -> list[str]:
        return list(dict.fromkeys([*self.terms, *(term for each in self.alternatives for term in each.terms)]))


def _meaning(embedder: Embedder, text: str) -> QueryVector | None:
    vector = embedder.embed_query(text)
    return None if vector is None else QueryVector(embedder, vector)


def _synonyms(text: str, terms: Sequence[str], groups: Sequence[Sequence[str]]) -> list[Alternative]:
    found = []
    for expansion in synonyms_in(text, groups):
        if said := tuple(term for term in query_terms(expansion.said) if term in terms):
            found += [Alternative(said, tuple(query_terms(other))) for other in expansion.others]
    return found[:MAX_SYNONYMS]


def _phrases(text: str) -> dict[str, float]:
    """What is in quotation marks, or else each pair of telling words. Chinese terms are pairs already."""
    if quoted := [" ".join(each.casefold().split()) for each in _QUOTED.findall(text)][:MAX_PHRASES]:
        return dict.fromkeys(quoted, 4 / len(quoted))
    words = [
        word if word.isalnum() and word.isascii() and not is_stop_word(word) else ""
        for word in _WORD.findall(text.casefold())
    ]
    pairs = [f"{one} {other.removesuffix('s')}" for one, other in pairwise(words) if one and other][:MAX_PHRASES]
    return {pair: 1 / len(pairs) for pair in pairs}
