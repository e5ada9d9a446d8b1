"""Two small networks that read the entailment model's upper layers.

The model's own verdict cannot tell a dropped limit from a dropped anecdote, nor a contradiction from a sentence about
something else. Its layers can. `./run bench fit_heads` makes `heads.npz` from the project's own examples.
"""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILE = Path(__file__).with_name("heads.npz")
# A limit is seldom one token, and one token alone is often noise.
POOLED_TOKENS = 3
# Tokens that score within this of the best are part of the same limit.
SAME_LIMIT = 3.0

Floats = NDArray[np.float32]


def limit_scores(hypothesis: Floats) -> Floats:
    """For each token, a logit that it is part of a limit which the premise lacks."""
    weights = _weights()
    hidden = np.maximum(with_neighbours(hypothesis @ weights["limit_hidden"]) + weights["limit_shift"], 0)
    scores: Floats = hidden @ weights["limit_output"] + weights["limit_bias"]
    return scores


def with_neighbours(projected: Floats) -> Floats:
    """The first half of each row is the token's own. The second half is shared with the tokens around it."""
    own, shared = np.split(projected, 2, axis=1)
    mixed: Floats = own + neighbourhood(len(projected)) @ shared
    return mixed


def neighbourhood(tokens: int) -> Floats:
    nearness = np.exp(-abs(np.arange(tokens)[:, None] - np.arange(tokens)) / 3, dtype=np.float32)
    shares: Floats = nearness / nearness.sum(axis=1, keepdims=True)
    return shares


def pooled(scores: Floats) -> float:
    return float(np.sort(scores)[-POOLED_TOKENS:].mean())


def strongest_stretch(scores: Floats) -> tuple[int, int]:
    """Its first and last token. One weak token in the middle does not end it."""
    peak = int(scores.argmax())
    strong = np.flatnonzero(scores >= min(scores[peak] - SAME_LIMIT / 2, max(scores[peak] - SAME_LIMIT, -1)))
    stretch = next(run for run in np.split(strong, np.flatnonzero(np.diff(strong) > 2) + 1) if peak in run)
    return int(stretch[0]), int(stretch[-1])


def opposition(premise: Floats, hypothesis: Floats) -> float:
    weights = _weights()
    return float(summary(premise, hypothesis) @ weights["opposition"] + weights["opposition_bias"])


def summary(premise: Floats, hypothesis: Floats) -> Floats:
    return np.concatenate([premise.mean(axis=0), hypothesis.mean(axis=0)])


@cache
def fingerprint() -> str:
    """Stored answers are good only while this stays the same."""
    return hashlib.sha256(FILE.read_bytes()).hexdigest()


@cache
def _weights() -> dict[str, Floats]:
    with np.load(FILE) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
