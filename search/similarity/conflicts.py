"""How likely two statements are to be in conflict. Pure: it needs no database.

The entailment model calls any two sentences about different things contradictory. So its verdict is weighed with the
signs that they are about the same thing. `./run bench fit_heads conflicts` gives the weights.
"""

import math
from functools import cached_property
from typing import NamedTuple

from inference.entailment import Inference, Pair
from language.contrast import contrast
from language.folding import fold
from language.negation import RULES_OUT
from language.terms import query_terms

# In characters. In a longer text, some negation or number always differs.
LONGEST_CLAIM = 600
# Enough to suggest a pair, of the thousands that a sweep compares; and enough to raise a doubt about a draft.
LIKELY, POSSIBLE = 0.5, 0.3
# A stronger verdict counts for no more.
_MOST_OPPOSED = Inference(entails=0, contradicts=0.98, opposes=3, limits=0, start=0, end=0)


class WordingSignals(NamedTuple):
    contradiction: float
    opposition: float
    worded_alike: float
    one_is_negated: float
    same_opening: float
    shared_terms: float
    own_terms_of_longer: float
    own_terms_of_shorter: float
    like_in_length: float
    length_of_shorter: float
    constant: float = 1


WEIGHTS = WordingSignals(
    contradiction=0.3,
    opposition=0.46,
    worded_alike=3.6,
    one_is_negated=0.55,
    same_opening=0.38,
    shared_terms=2.97,
    own_terms_of_longer=1.32,
    own_terms_of_shorter=1.56,
    like_in_length=1.15,
    length_of_shorter=-2.81,
    constant=1.51,
)


class Claim:
    def __init__(self, text: str) -> None:
        self.text = text
        self.terms_in_order = query_terms(fold(text))
        self.terms = frozenset(self.terms_in_order)

    @cached_property
    def is_negated(self) -> bool:
        return RULES_OUT.search(fold(self.text)) is not None


def question_about(one: str, other: str) -> Pair:
    """The longer is the premise. It is the same question from either side, so it is answered once."""
    premise, hypothesis = sorted((one, other), key=lambda text: (-len(text), text))
    return premise, hypothesis


def signals_of(pair: Pair, inference: Inference) -> WordingSignals:
    longer, shorter = map(Claim, pair)
    shared = longer.terms & shorter.terms
    contradicts = min(max(inference.contradicts, 1e-4), _MOST_OPPOSED.contradicts)
    one_is_negated = longer.is_negated != shorter.is_negated
    is_a_denial = one_is_negated and len(shared) >= 0.8 * min(len(longer.terms), len(shorter.terms))
    return WordingSignals(
        contradiction=math.log(contradicts / (1 - contradicts)),
        opposition=min(inference.opposes, _MOST_OPPOSED.opposes),
        worded_alike=is_a_denial or contrast(*pair) is not None,
        one_is_negated=one_is_negated,
        same_opening=not longer.terms.isdisjoint(shorter.terms_in_order[:1]),
        shared_terms=len(shared) / max(len(shorter.terms), 1),
        own_terms_of_longer=math.log1p(min(len(longer.terms - shared), 20)),
        own_terms_of_shorter=math.log1p(min(len(shorter.terms - shared), 8)),
        like_in_length=len(shorter.text) / max(len(longer.text), 1),
        length_of_shorter=math.log1p(len(shorter.text.encode())),
    )


def chance_of_conflict(pair: Pair, inference: Inference) -> float:
    logit = sum(weight * sign for weight, sign in zip(WEIGHTS, signals_of(pair, inference), strict=True))
    return 1 / (1 + math.exp(-logit))


def is_conflict(pair: Pair, inference: Inference, *, bar: float = LIKELY) -> bool:
    return chance_of_conflict(pair, inference) >= bar


def is_worth_a_run(pair: Pair, *, bar: float = LIKELY) -> bool:
    """Whether any verdict of the model could make a conflict of it."""
    return max(map(len, pair)) <= LONGEST_CLAIM and is_conflict(pair, _MOST_OPPOSED, bar=bar)
