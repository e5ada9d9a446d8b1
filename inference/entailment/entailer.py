"""One run of the model: a premise, a hypothesis, and what it makes of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inference.entailment import heads
from inference.model_files.recipe import Recipe
from inference.runtime import ModelRunner
from language.folding import caseless, simplified

Pair = tuple[str, str]  # The premise, then the hypothesis.

_SURELY_NOT = -20


class Inference(NamedTuple):
    """It holds no text, so it can be stored and outlive an erasure."""

    entails: float
    contradicts: float
    opposes: float  # A logit: that they disagree about one and the same thing.
    limits: float  # A logit: that the hypothesis has a limit which the premise lacks.
    start: int  # Where in the hypothesis that limit most likely stands.
    end: int


class States(NamedTuple):
    logits: NDArray[np.float32]
    premise: NDArray[np.float32]  # A row for each token, with the layers side by side.
    hypothesis: NDArray[np.float32]
    spans: list[tuple[int, int]]  # Of the hypothesis's tokens, in characters.


class Entailer:
    """Threads may share one."""

    def __init__(self, folder: Path) -> None:
        self._network = ModelRunner(folder, Recipe.read(folder), share_tokenizer=False)

    def infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        return self._network.map(self._infer, pairs)

    def states(self, pair: Pair) -> States:
        premise, hypothesis = (simplified(text) for text in pair)
        encoding, (logits, *layers) = self._network.run_whole((premise, hypothesis))
        rows = np.concatenate([layer.reshape(-1, layer.shape[-1]) for layer in layers], axis=1)
        # They stand as [CLS] premise [SEP] hypothesis [SEP].
        second = encoding.type_ids.index(1)
        pieces = self._network.pieces(encoding.ids[second:-1])
        return States(logits.ravel(), rows[1 : second - 1], rows[second:-1], _spans(pieces, hypothesis))

    def _infer(self, pair: Pair) -> Inference:
        logits, premise, hypothesis, spans = self.states(pair)
        if not (len(premise) and len(hypothesis)):
            return Inference(1, 0, _SURELY_NOT, _SURELY_NOT, 0, 0)
        entails, _neutral, contradicts = np.exp(logits - np.logaddexp.reduce(logits)).tolist()
        scores = heads.limit_scores(hypothesis)
        first, last = heads.strongest_stretch(scores)
        opposes = heads.opposition(premise, hypothesis)
        return Inference(entails, contradicts, opposes, heads.pooled(scores), spans[first][0], spans[last][1])


def _spans(pieces: Sequence[str], text: str) -> list[tuple[int, int]]:
    """The tokenizer gives no offsets. A piece that is not found nearby, such as an unknown sign, has no width."""
    plain = "".join(folded if len(folded := caseless(character)) == 1 else " " for character in text)
    spans, position = [], 0
    for piece in pieces:
        wanted = caseless(piece.replace("▁", ""))
        start = plain.find(wanted, position, position + len(wanted) + 8) if wanted else -1
        spans.append((start, start + len(wanted)) if start >= 0 else (position, position))
        position = spans[-1][1]
    return spans
