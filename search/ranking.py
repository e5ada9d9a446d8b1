"""From candidates to ranked documents. Pure: it needs no database.

A passage's own relevance fuses keywords and meaning. It is then raised by the dates and phrases that the question
names, and by its neighbours in a conversation, but never past the best of those. What speaks against a passage only
lowers it, so a note never outranks an entry of the same words. How often it has been served is not known here at all.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import lru_cache
from itertools import chain
from operator import attrgetter, itemgetter
from typing import NamedTuple
from uuid import UUID

from language.terms import query_terms
from search.questions import Question
from search.speakers import addressed_as, capitalised_in

KEYWORD_WEIGHT, KEYWORD_WEIGHT_IN_TALK = 0.45, 0.3
# At equal relevance, what was signed off comes before what was only noted.
PRIVATE_TRUST = 0.9

# Every model's cosines arrive on the default model's scale, where unrelated texts are far from zero.
COSINE_FLOOR = 0.45
COSINE_NAMED = 0.55
COSINE_RELATED = 0.62
COSINE_ENOUGH = 0.68
COVERAGE_RELATED = 0.15
COVERAGE_ENOUGH = 0.5

# The share of its lead that a turn passes on, by how many turns after it the receiver comes.
SHARED_WITH = {1: 0.22, 2: 0.28, -1: 0.1, -2: 0.12}
SHARED_WITH_ITS_ANSWER = 0.22
SHARED_WITH_ITS_THREAD = 0.3

# The share of the way to a full score that a second relevant passage can take a long text.
SECOND_PASSAGE = 0.15
IN_PERIOD = 0.26
TELLS_WHEN = 0.09
PHRASES = 0.03
ANOTHER_SPEAKER = 0.1
ONLY_ASKS = 0.03
SHORT_TURN, FULL_TURN = 0.045, 50  # For each factor of e by which it has fewer terms than a full one.
# People tell of a thing in the days after it, and seldom before.
DAYS_AFTER, DAYS_BEFORE = 7, 2

_TELLS_WHEN = re.compile(
    r"\b(?:yesterday|today|tomorrow|tonight|ago|recently|weekend|(?:year|month|week)s?|(?:19|20)\d\d"
    r"|(?:last|next|this) (?:night|morning|spring|summer|autumn|fall|winter)"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
    r"|[昨今明前][天晚年]|去年|[上下本每]个?[周月]|周[一二三四五六日末]|\d ?[年月日号天]"
)


class Candidate(NamedTuple):
    document: UUID
    position: int
    heading: str
    text: str
    bm25: float = 0
    coverage: float = 0
    terms: frozenset[str] = frozenset()  # Those of the question that it has.
    cosine: float | None = None  # None while the passage has no vector, or the embedder is off.
    is_private: bool = False
    title: str = ""
    kind: str = ""
    length: int = 0
    speaker: str = ""
    dated: date | None = None
    thread: str | None = None
    turn: int = 0

    @property
    def is_relevant(self) -> bool:
        """Either signal is enough when it is strong; when both are only fair, they must agree."""
        if self.cosine is None:
            return self.coverage >= COVERAGE_RELATED
        agree = self.cosine >= COSINE_RELATED and self.coverage >= COVERAGE_RELATED
        return agree or self.cosine >= COSINE_ENOUGH or self.coverage >= COVERAGE_ENOUGH


class Match(NamedTuple):
    """A document, with its passages best first. The score runs from 0 to 1."""

    document: UUID
    score: float
    passages: tuple[Candidate, ...]
    adjustments: Mapping[str, float] = {}

    @property
    def signals(self) -> dict[str, float]:
        """How much of the question it covers, its cosine, and whatever else raised or lowered its score."""
        best = self.passages[0]
        found = {"keyword": best.coverage, "vector": best.cosine or 0, **self.adjustments}
        return {name: rounded for name, value in found.items() if (rounded := round(value, 3))}

    def adjusted(self, signal: str, score: float) -> "Match":
        return Match(self.document, score, self.passages, {**self.adjustments, signal: score - self.score})


def rank(question: Question, candidates: Sequence[Candidate], *, everything: bool = False) -> list[Match]:
    """The relevant documents, best first, each scored by its best passages."""
    speakers = _speakers_named(question, candidates)
    is_relevant = [everything or _is_relevant(question, each) for each in candidates]
    if not any(is_relevant):
        return []
    own = _relevance(candidates)
    threads = _Threads(candidates, own, is_relevant)
    ceiling = 1 + IN_PERIOD * bool(question.period) + TELLS_WHEN * question.asks_when
    ceiling += PHRASES * sum(question.phrases.values())

    by_document = defaultdict(list)
    for candidate, relevance, relevant in zip(candidates, own, is_relevant, strict=True):
        if relevant or threads.vouch_for(candidate) or _was_said_then(question, candidate):
            adjustments = _adjustments(question, candidate, speakers)
            if candidate.thread:
                adjustments["neighbours"] = threads.lift(candidate.thread, candidate.turn, relevance)
            score = min(max(relevance + sum(adjustments.values()), 0) / ceiling, 1)
            by_document[candidate.document.int].append((score, candidate, adjustments))
    return sorted(map(_as_match, by_document.values()), key=attrgetter("score"), reverse=True)


def best_of(rankings: Iterable[Sequence[Match]]) -> list[Match]:
    """One ranking, with each document where it scored best."""
    best: dict[int, Match] = {}
    for match in sorted(chain.from_iterable(rankings), key=attrgetter("score"), reverse=True):
        best.setdefault(match.document.int, match)
    return list(best.values())


def _as_match(passages: list[tuple[float, Candidate, dict[str, float]]]) -> Match:
    passages.sort(key=itemgetter(0), reverse=True)
    score, best, adjustments = passages[0]
    if len(passages) > 1:
        adjustments["passages"] = SECOND_PASSAGE * passages[1][0] * (1 - score)
        score += adjustments["passages"]
    if best.is_private:
        adjustments["trust"] = score * (PRIVATE_TRUST - 1)
        score *= PRIVATE_TRUST
    return Match(best.document, score, tuple(map(itemgetter(1), passages)), adjustments)


def _is_relevant(question: Question, candidate: Candidate) -> bool:
    if question.period and question.asks_only_of_a_period and candidate.dated:
        return question.period.days_from(candidate.dated) == 0
    # The question is about this person, and what they said need not have its words.
    return candidate.is_relevant or (candidate.speaker in question.speakers and (candidate.cosine or 0) >= COSINE_NAMED)


def _was_said_then(question: Question, candidate: Candidate) -> bool:
    period = question.period
    return bool(period and candidate.speaker and candidate.dated and period.days_from(candidate.dated) == 0)


def _relevance(candidates: Sequence[Candidate]) -> list[float]:
    # The best keyword match is worth only as much of the question as any passage covers.
    per_point = math.sqrt(max(each.coverage for each in candidates)) / (max(each.bm25 for each in candidates) or 1)

    def fused(candidate: Candidate) -> float:
        keyword, weight = candidate.bm25 * per_point, KEYWORD_WEIGHT_IN_TALK if candidate.thread else KEYWORD_WEIGHT
        if candidate.cosine is None:
            return keyword
        meaning = min(max((candidate.cosine - COSINE_FLOOR) / (1 - COSINE_FLOOR), 0), 1)
        return weight * keyword + (1 - weight) * meaning

    return list(map(fused, candidates))


def _adjustments(question: Question, candidate: Candidate, speakers: set[str]) -> dict[str, float]:
    found, text = {}, candidate.text.casefold()
    if question.period and candidate.dated:
        found["date"] = IN_PERIOD * _nearness(
            question.period.days_from(candidate.dated), is_told=bool(candidate.speaker)
        )
    if question.asks_when and _TELLS_WHEN.search(text):
        found["time"] = TELLS_WHEN
    if question.phrases and candidate.coverage:
        everything = f"{candidate.title}\n{candidate.heading}\n".casefold() + text if candidate.title else text
        found["phrase"] = PHRASES * sum(share for phrase, share in question.phrases.items() if phrase in everything)
    if candidate.speaker and speakers and candidate.speaker not in speakers:
        found["speaker"] = -ANOTHER_SPEAKER
    if candidate.speaker and candidate.thread:
        brevity = SHORT_TURN * math.log(FULL_TURN / min(max(candidate.length, 1), FULL_TURN))
        found["substance"] = -brevity - ONLY_ASKS * text.endswith(("?", "？"))
    return found


def _nearness(days: int, *, is_told: bool) -> float:
    """A note is dated when it happened. In a conversation, it may be told of later."""
    return math.exp(-days / DAYS_AFTER if days > 0 and is_told else -abs(days) / DAYS_BEFORE)


def _speakers_named(question: Question, candidates: Sequence[Candidate]) -> set[str]:
    if question.speakers or not (turns := [(each.speaker, each.text) for each in candidates if each.speaker]):
        return set(question.speakers)
    named = {speaker for speaker, _text in turns if not _name_terms(speaker).isdisjoint(question.terms)}
    return named or {addressed_as(word, turns) for word in capitalised_in(question.text)[:4]} - {""}


@lru_cache(maxsize=1024)
def _name_terms(speaker: str) -> frozenset[str]:
    return frozenset(query_terms(speaker))


class _Threads:
    """What was found of each conversation."""

    def __init__(
        self, candidates: Sequence[Candidate], relevance: Sequence[float], is_relevant: Sequence[bool]
    ) -> None:
        self._scores: dict[str, dict[int, float]] = defaultdict(dict)
        self._asking: dict[tuple[str, int], bool] = {}  # The turns that ask something, and whether each is relevant.
        self._relevant = set()
        for each, score, relevant in zip(candidates, relevance, is_relevant, strict=True):
            if each.thread:
                turns = self._scores[each.thread]
                turns[each.turn] = max(score, turns.get(each.turn, 0))
                if relevant:
                    self._relevant.add(each.thread)
                if "?" in each.text or "？" in each.text:
                    self._asking[each.thread, each.turn] = relevant
        self._best = {thread: max(turns.values()) for thread, turns in self._scores.items()}

    def vouch_for(self, candidate: Candidate) -> bool:
        """A turn can answer without a word of the question. A mere note of the session must follow what was asked."""
        if candidate.thread not in self._relevant:
            return False
        return bool(candidate.speaker) or self._asking.get((candidate.thread, candidate.turn - 1), False)

    def lift(self, thread: str, turn: int, own: float) -> float:
        turns, lead = self._scores[thread], self._best[thread] - own
        lift = SHARED_WITH_ITS_THREAD * lead
        for distance, share in SHARED_WITH.items():
            if (ahead := turns.get(turn - distance, 0) - own) > 0:
                is_answer = distance == 1 and (thread, turn - 1) in self._asking
                lift += (share + SHARED_WITH_ITS_ANSWER * is_answer) * ahead
        return min(lift, lead)
