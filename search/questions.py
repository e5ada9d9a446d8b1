"""A query, read once for everything that ranking can use. Pure: it needs no database."""

import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

from inference.embedders.local import Embedder
from inference.embedders.vector_rows import Rows
from language.folding import fold
from language.phrases import phrases
from language.prompts import terms_beyond_steering
from language.sentences import split_sentences
from language.terms import is_stop_word, query_terms
from search.ordinary import rarity, vectors_by
from search.periods import Period, period_in
from search.speakers import without_names
from search.synonyms import Expansion, synonyms_in, translations_in

MAX_TERMS = 256
MAX_SYNONYMS = 24
MAX_TRANSLATIONS = 40
# How strongly each stands for the word that was asked.
TRANSLATION, NICKNAME = 0.8, 0.9
MAX_PHRASES = 16
# A sentence with fewer terms than this is matched by chance too easily to stand for a long prompt.
TERMS_IN_A_PART = 3

_WORD = re.compile(r"[^\W_]+|[^\w\s-]")
_QUOTED = re.compile(r'["“「]([^"“”「」\n]{3,100})["”」]')
_ASKS_WHEN = re.compile(
    r"(?i)(?:^|[.?!]\s)when\b|\bhow long\b|\b(?:what|which) (?:date|year|month|week|day|time)\b"
    r"|什么时候|何时|多久|哪[天年]"
)

_ANY_NEWS = phrases(
    "decid(?:e|ed)|decisions?|learn(?:ed|t)?|not(?:e|es|ed)|discuss(?:ed)?|talk(?:ed)?|sa(?:y|id)|agreed?|chang(?:e|es|ed)",
    "work(?:ed|ing)?|done|f(?:i|ou)nd|remember|recap|summar(?:y|i[sz]e)|anything|everything|remind|conclu(?:de|ded|sions?)",
    "决定|定|发生|学到|记录?|讨论|聊|结论|改动|干|忙|事情?|总结|回顾|些|过",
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
    today: date | None = None
    asks_when: bool = False
    speakers: frozenset[str] = frozenset()  # Those whom it names.
    embedder: Embedder | None = None
    # It waits for the embedder, which works on another thread while the caller asks the database other things.
    meaning: Callable[[], QueryVector | None] = lambda: None

    @classmethod
    def read(
        cls,
        text: str,
        embedder: Embedder | None,
        *,
        today: date | None = None,
        synonyms: Sequence[Sequence[str]] = (),
        translated: bool = False,
    ) -> Self:
        meaning, terms = _meaning(embedder, text), query_terms(text)[:MAX_TERMS]
        alternatives = _alternatives(synonyms_in(text, synonyms), terms, 1)[:MAX_SYNONYMS]
        if translated:
            alternatives += _alternatives(translations_in(text[:2000]), terms, TRANSLATION)[:MAX_TRANSLATIONS]
        sentences = [sentence for line in text.splitlines() for sentence in split_sentences(line)][:MAX_TERMS]
        parts = map(query_terms, sentences if len(sentences) > 1 else ())
        return cls(
            text=text,
            terms=terms,
            parts=[part for part in parts if len(part) >= TERMS_IN_A_PART and set(part) <= set(terms)],
            alternatives=alternatives,
            phrases=_phrases(text),
            period=period_in(text, today) if today else None,
            today=today,
            embedder=embedder,
            asks_when=_ASKS_WHEN.search(text) is not None,
            meaning=meaning,
        )

    def about(self, speakers: Mapping[str, str]) -> Self:
        """Given the words in it that name speakers, and whom."""
        meaning = _meaning(self.embedder, without_names(self.text, speakers))
        nicknames = [
            Alternative(tuple(query_terms(word)), tuple(query_terms(name)), NICKNAME) for word, name in speakers.items()
        ]
        alternatives = [*self.alternatives, *(each for each in nicknames if set(each.said) <= set(self.terms))]
        return replace(self, speakers=frozenset(speakers.values()), meaning=meaning, alternatives=alternatives)

    @cached_property
    def asks_only_of_a_period(self) -> bool:
        """As "What did we decide yesterday?" does."""
        if self.period is None or len(self.terms) > MAX_PHRASES:
            return False
        return not terms_beyond_steering(_ANY_NEWS.sub(" ", fold(self.text).replace(self.period.words, " ")))

    @property
    def all_terms(self) -> list[str]:
        return list(dict.fromkeys([*self.terms, *(term for each in self.alternatives for term in each.terms)]))


def preload(embedder: Embedder | None) -> None:
    """Load what the first question would otherwise wait for."""
    Question.read("yesterday's 备份", None, today=date(2000, 1, 2), translated=True)
    rarity("ready")
    if embedder:
        vectors_by(embedder)


def _meaning(embedder: Embedder | None, text: str) -> Callable[[], QueryVector | None]:
    def embed(by: Embedder) -> QueryVector | None:
        vector = by.embed_query(text)
        return None if vector is None else QueryVector(by, vector)

    return _embedding.submit(embed, embedder).result if embedder else lambda: None


def _alternatives(expansions: Sequence[Expansion], terms: Sequence[str], strength: float) -> list[Alternative]:
    found = []
    for expansion in expansions:
        if said := tuple(term for term in query_terms(expansion.said) if term in terms):
            found += [Alternative(said, tuple(query_terms(other)), strength) for other in expansion.others]
    return found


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
