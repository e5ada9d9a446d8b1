"""What a message does in a conversation, as four linear classifiers read it from the entailment model's layers.

`./run bench fit_capture` makes `messages.npz` from the project's own examples.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inference.entailment.entailer import Entailer
from inference.entailment.heads import Floats

FILE = Path(__file__).with_name("messages.npz")
# The model reads a message against this, and the classifiers read what it then makes of these words.
HYPOTHESIS = "This is a lasting rule or fact."
LONGEST = 700  # In characters.


class Reading(NamedTuple):
    """Log-odds. The first three are for a person's words, and the last for an agent's."""

    lesson: float
    failed: float  # The last fix did not work.
    taken_back: float
    finding: float


def read(entailer: Entailer, text: str) -> Reading:
    weights, bias = _weights()
    return Reading(*(features_of(entailer, text) @ weights + bias).tolist())


def features_of(entailer: Entailer, text: str) -> Floats:
    features: Floats = entailer.states((text[:LONGEST], HYPOTHESIS)).hypothesis.mean(axis=0)
    return features


@cache
def _weights() -> tuple[Floats, Floats]:
    with np.load(FILE) as stored:
        return stored["weights"], stored["bias"]
