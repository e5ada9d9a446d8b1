"""Whether two texts seem to say the same, or the opposite. It is good for a suggestion, and never for a merge."""

import re

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from inference.entailment import Inference
from language.contrast import contrast
from language.folding import caseless
from search.similarity.conflicts import LONGEST_CLAIM, Claim, is_conflict, is_worth_a_run, question_about
from search.similarity.same_matter import share_in_common

# In characters. The rest of a longer text is not read.
LONGEST = 4000
# Each share is of the terms that either text has. Each cosine is on the default model's scale.
LEAST_SHARE = 0.2
DUPLICATE_SHARE = 0.3
DUPLICATE_COSINE = 0.9
DUPLICATE_SHARE_ALONE = 0.7
CONFLICT_SHARE = 0.4
CONFLICT_COSINE = 0.85
SAME_MATTER_COSINE = 0.57

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Likeness(TextChoices):
    DUPLICATE = "duplicate", _("near-duplicate")
    CONFLICT = "conflict", _("possible conflict")


def claim_of(text: str) -> Claim:
    return Claim(text[:LONGEST])


def could_be_alike(one: Claim, other: Claim) -> bool:
    return _share(one, other) >= LEAST_SHARE


def could_conflict(one: Claim, other: Claim, cosine: float | None) -> bool:
    is_near = could_be_alike(one, other) if cosine is None else cosine >= SAME_MATTER_COSINE
    return is_near and is_worth_a_run(question_about(one.text, other.text))


def likeness(one: Claim, other: Claim, cosine: float | None, inference: Inference | None) -> Likeness | None:
    """With no inference it goes by wording alone. With no cosine either, it wants more shared words."""
    if inference and is_conflict(question_about(one.text, other.text), inference):
        return Likeness.CONFLICT
    if not could_be_alike(one, other):
        return None
    share, is_short = _share(one, other), _are_short(one, other)
    if contrast(one.text, other.text):
        return Likeness.CONFLICT
    if is_short and one.is_negated != other.is_negated:
        is_close = share >= DUPLICATE_SHARE_ALONE if cosine is None else cosine >= CONFLICT_COSINE
        return Likeness.CONFLICT if inference is None and is_close and share >= CONFLICT_SHARE else None
    ours, theirs = (set(_NUMBER.findall(caseless(each.text))) for each in (one, other))
    if is_short and ours - theirs and theirs - ours:
        return None  # Another host, version or day. `contrast` has found those that are another value.
    if cosine is None or not is_short:
        return Likeness.DUPLICATE if share >= DUPLICATE_SHARE_ALONE else None
    return Likeness.DUPLICATE if share >= DUPLICATE_SHARE and cosine >= DUPLICATE_COSINE else None


def _are_short(one: Claim, other: Claim) -> bool:
    return max(len(one.text), len(other.text)) <= LONGEST_CLAIM


def _share(one: Claim, other: Claim) -> float:
    return share_in_common(one.terms, other.terms)
