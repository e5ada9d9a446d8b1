"""How likely a document is to help with a prompt that did not ask for it. Pure: it needs no database.

A ranking always has a best match, so its scores cannot say when to stay silent. This weighs what holds for any
workspace: how near the document is, against how near the prompt is to everyday prompts, and the uncommon words that
they share. `./run bench fit_gate` gives the weights.
"""

import math
from collections import Counter
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple
from uuid import UUID

from language.folding import is_chinese
from language.prompts import tells_of_trouble
from language.terms import whole_terms
from search.keywords import Statistics
from search.ordinary import rarity
from search.questions import Question
from search.ranking import COSINE_ENOUGH, Match


class Evidence(NamedTuple):
    """Counts and sums are logarithms."""

    constant: float = 0
    nearness: float = 0  # The cosine of its nearest passage.
    opening: float = 0  # That of its first, which says what all of it is about.
    shared: float = 0  # The terms of its best passage that are rare both here and in everyday prompts.
    recurring: float = 0  # The prompt's uncommon terms, by how many of its passages have them.
    missed: float = 0  # Those that it does not have.
    bm25: float = 0
    coverage: float = 0
    behind: float = 0  # How far its score is below the best of the ranking.
    is_translated: float = 0
    # The rest is alike for every document.
    ordinariness: float = 0
    terms: float = 0
    length: float = 0  # With `terms`, how much of the prompt has content.
    tells_of_trouble: float = 0
    size: float = 0  # Among more passages, the nearest is nearer by chance.

    @property
    def has_meaning(self) -> bool:
        return bool(self.nearness and self.ordinariness)

    @property
    def log_odds(self) -> float:
        return float(sum(map(mul, self, WEIGHTS if self.has_meaning else KEYWORD_WEIGHTS)))

    @property
    def is_related(self) -> bool:
        """The lower bar for a question that was asked. It is the same in a workspace of any size, and needs meaning."""
        is_chance = self.nearness < COSINE_ENOUGH and self.shared < TELLING
        if not self.has_meaning or (self.coverage >= MOST_WORDS and not is_chance):
            return True
        odds, gap = self._replace(size=math.log(USUAL_SIZE)).log_odds, self.ordinariness - self.nearness
        return odds >= (FLOOR if gap <= FURTHEST else BAR)

    def has_plainly(self, share: float) -> bool:
        """Whether it has this share of the prompt's words, and in their sense."""
        return self.coverage >= share and (not self.nearness or self.nearness >= PLAIN_NEARNESS)


WEIGHTS = Evidence(
    constant=3.76,
    nearness=16.83,
    opening=20.86,
    shared=4.09,
    recurring=2.23,
    missed=-0.46,
    bm25=1.27,
    coverage=-4.0,
    behind=-8.59,
    is_translated=-0.64,
    ordinariness=-31.4,
    terms=2.57,
    length=-2.73,
    tells_of_trouble=0.39,
    size=-0.67,
)
KEYWORD_WEIGHTS = Evidence(
    constant=3.35,
    shared=4.41,
    recurring=3.15,
    missed=0.3,
    bm25=4.18,
    coverage=-3.48,
    behind=-3.4,
    is_translated=0.01,
    terms=1.53,
    length=-2.79,
    tells_of_trouble=0.57,
    size=-0.53,
)
# The log-odds above which a prompt gets something.
BAR = 0.0
# The same for a question that was asked, unless everyday prompts are nearer to it by more than FURTHEST.
FLOOR, FURTHEST, USUAL_SIZE = -3.0, 0.04, 500
MOST_WORDS, TELLING = 0.6, 0.25
PLAIN_NEARNESS = 0.62
# The opening is taken to be this much further than the nearest passage, when it was not among the candidates.
UNSEEN_OPENING = 0.06
SMALLEST = 50
# What a part of an identifier counts for, beside a word.
A_PART = 0.3


def evidence_for(
    question: Question, matches: Sequence[Match], statistics: Statistics, ordinariness: float | None
) -> dict[UUID, Evidence]:
    whole = whole_terms(question.text)
    rare = {term: rarity(term) * (1 if term in whole else A_PART) for term in question.terms}
    rarest = statistics.weight_at(1)
    distinctive = {term: rare[term] * statistics.weights[term] / rarest for term in rare}
    in_chinese = is_chinese(question.text)
    of_the_prompt = Evidence(
        constant=1,
        ordinariness=ordinariness or 0,
        terms=math.log1p(len(rare)),
        length=math.log1p(len(question.text.encode())),
        tells_of_trouble=tells_of_trouble(question.text),
        size=math.log(max(statistics.passages, SMALLEST)),
    )

    def evidence(match: Match) -> Evidence:
        passages = match.passages
        nearness = max(each.cosine or 0 for each in passages)
        opening = next((each.cosine for each in passages if each.position == 0), None)
        found = Counter(term for each in passages for term in each.terms)
        is_translated = in_chinese != is_chinese(passages[0].title + passages[0].text)
        missed = (term for term in rare if term not in found and (term.isascii() or not is_translated))
        return of_the_prompt._replace(
            nearness=nearness,
            opening=opening or max(nearness - UNSEEN_OPENING, 0),
            shared=math.log1p(max(sum(distinctive[term] for term in each.terms) for each in passages)),
            recurring=math.log1p(sum(rare[term] * math.log(count) for term, count in found.items())),
            missed=math.log1p(sum(rare[term] for term in missed)),
            bm25=math.log1p(max(each.bm25 for each in passages) / rarest),
            coverage=max(each.coverage for each in passages),
            behind=matches[0].score - match.score,
            is_translated=is_translated,
        )

    return {match.document: evidence(match) for match in matches}
