"""What the entailment model has answered for a promotion, kept so that no question is put to it twice."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from uuid import UUID

from inference.entailment import Inference, Pair, heads
from reviews.models import Answer, Promotion


def known_answers(pairs: Collection[Pair], promotions: Iterable[UUID]) -> dict[Pair, Inference]:
    by_digest = {_digest(pair): pair for pair in pairs}
    rows = Answer.objects.filter(promotion__in=promotions, digest__in=by_digest) if pairs else ()
    return {by_digest[row.digest]: Inference(*row.inference) for row in rows}


def keep_answers(promotion: Promotion, answers: Mapping[Pair, Inference]) -> None:
    rows = [Answer(promotion=promotion, digest=_digest(pair), inference=answers[pair]) for pair in answers]
    Answer.objects.bulk_create(rows, ignore_conflicts=True)


def _digest(pair: Pair) -> str:
    return hashlib.sha256("\0".join([heads.fingerprint(), *pair]).encode()).hexdigest()
