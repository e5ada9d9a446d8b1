"""The deep pass: a cross-encoder reads each of the best matches beside the question."""

import math
from collections.abc import Sequence

from inference.reranker import Reranker
from search.ranking import Candidate, Match

REREAD = 20
WEIGHT = 0.3
# Logits run from about -10 to 10. Dividing by this keeps their order telling at both ends.
TEMPERATURE = 3
LONGEST_QUESTION = 500


def reranked(reranker: Reranker, question: str, matches: Sequence[Match]) -> list[Match]:
    """Best first. A match that was not reread keeps its place behind those that were."""
    texts = [_as_read(match.passages[0]) for match in matches[:REREAD]]
    verdicts = [
        1 / (1 + math.exp(-logit / TEMPERATURE)) for logit in reranker.score(question[:LONGEST_QUESTION], texts)
    ]
    verdicts += [min(verdicts, default=0)] * len(matches[REREAD:])
    rescored = [
        match.adjusted("deep", (1 - WEIGHT) * match.score + WEIGHT * verdict)
        for match, verdict in zip(matches, verdicts, strict=True)
    ]
    return sorted(rescored, key=lambda match: -match.score)


def _as_read(passage: Candidate) -> str:
    text = f"{passage.speaker}: {passage.text}" if passage.speaker else passage.text
    return "\n".join(filter(None, [passage.title, passage.heading, text]))
