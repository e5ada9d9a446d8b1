"""Whether two texts seem to say the same, or the opposite. It is good for a suggestion, and never for a merge."""

import re
from functools import cached_property

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from language.contrast import contrast
from language.phrases import RULES_OUT, Text
from language.terms import query_terms

# In characters. The rest of a longer text is not read.
LONGEST = 4000
# Each share is of the terms that either text has. Each cosine is on the default model's scale.
LEAST_SHARE = 0.2
DUPLICATE_SHARE = 0.3
DUPLICATE_COSINE = 0.9
DUPLICATE_SHARE_ALONE = 0.7
CONFLICT_SHARE = 0.4
CONFLICT_COSINE = 0.85
# In a long text, some negation or number always differs.
LONGEST_CONFLICT = 600

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Likeness(TextChoices):
    DUPLICATE = "duplicate", _("near-duplicate")
    CONFLICT = "conflict", _("possible conflict")


class Reading:
    def __init__(self, text: str) -> None:
        self.text = text[:LONGEST]
        self.terms = frozenset(query_terms(self.text))

    @cached_property
    def _folded(self) -> str:
        return Text(self.text).folded

    @cached_property
    def negations(self) -> int:
        return len(RULES_OUT.findall(self._folded))

    @cached_property
    def numbers(self) -> frozenset[str]:
        return frozenset(_NUMBER.findall(self._folded))


def could_be_alike(one: Reading, other: Reading) -> bool:
    return _share(one, other) >= LEAST_SHARE


def likeness(one: Reading, other: Reading, cosine: float | None) -> Likeness | None:
    """With no cosine it goes by shared words alone, and wants more of them."""
    share, is_short = _share(one, other), max(len(one.text), len(other.text)) <= LONGEST_CONFLICT
    if contrast(one.text, other.text):
        return Likeness.CONFLICT
    if is_short and bool(one.negations) != bool(other.negations):
        is_close = share >= DUPLICATE_SHARE_ALONE if cosine is None else cosine >= CONFLICT_COSINE
        return Likeness.CONFLICT if is_close and share >= CONFLICT_SHARE else None
    if is_short and one.numbers - other.numbers and other.numbers - one.numbers:
        return None  # Another host, version or day. `contrast` has found those that are another value.
    if cosine is None or not is_short:
        return Likeness.DUPLICATE if share >= DUPLICATE_SHARE_ALONE else None
    return Likeness.DUPLICATE if share >= DUPLICATE_SHARE and cosine >= DUPLICATE_COSINE else None


def _share(one: Reading, other: Reading) -> float:
    return len(one.terms & other.terms) / (len(one.terms | other.terms) or 1)
