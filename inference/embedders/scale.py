"""Put any model's cosines on the default model's scale, for which every threshold was chosen.

One model gives unrelated texts 0.0 and another 0.75. A straight line takes a model's mean cosines for unrelated and
for related texts to the default model's.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from inference.embedders.vector_rows import Rows

Cosines = TypeVar("Cosines", float, Rows)

# A statement, the same in other words, and a question that it bears on. All in English, which every model reads.
SAMPLES = (
    (
        "Take a snapshot before you change the schema.",
        "Always snapshot the database ahead of a schema change.",
        "how do I prepare for a migration?",
    ),
    (
        "The replica fell behind because of one very large delete.",
        "A single huge delete made the replica lag.",
        "what causes replication lag?",
    ),
    (
        "The certificate for the login page expires in March.",
        "In March the sign-in page's certificate runs out.",
        "when must TLS be renewed?",
    ),
    (
        "She prefers short answers with no greeting.",
        "She likes replies that are brief and skip the hello.",
        "how should I write to her?",
    ),
    (
        "Old log files filled the disk on the build server.",
        "The build server's disk is full of old logs.",
        "why did the build run out of space?",
    ),
    (
        "We moved the weekly meeting to Thursday afternoon.",
        "The weekly meeting is now on Thursday afternoons.",
        "when does the team meet?",
    ),
    (
        "Refunds above two hundred euros need a manager's approval.",
        "A manager must approve any refund over 200 euros.",
        "who can authorise paying a customer back?",
    ),
    (
        "My brother adopted a grey kitten last winter.",
        "Last winter my brother took in a little grey cat.",
        "does anyone in the family have a pet?",
    ),
    (
        "Let the dough rest overnight in the fridge.",
        "Leave the dough in the refrigerator until morning.",
        "tips for baking bread",
    ),
    (
        "The night train to the coast leaves from platform four.",
        "Platform four is where the overnight coast train departs.",
        "how do I get to the seaside?",
    ),
    (
        "Heavy rain flooded the valley and closed two roads.",
        "Two roads were shut after a downpour flooded the valley.",
        "what damage did the storm do?",
    ),
    (
        "He has been learning the violin since he was six.",
        "He started violin lessons at the age of six.",
        "which instrument does he play?",
    ),
)

# The default model's mean cosines for the unrelated and the related pairs of those.
_BETWEEN_TEXTS = (0.533, 0.912)
_FROM_QUERIES = (0.502, 0.679)
_LEAST_SPREAD = 0.01


@dataclass(frozen=True)
class Scale:
    slope: float = 1
    intercept: float = 0

    def __call__(self, cosine: Cosines) -> Cosines:
        """What the default model would have said. It can pass 1 by a little."""
        return cosine * self.slope + self.intercept

    def raw(self, threshold: float) -> float:
        """This model's own cosine for one of the default model's."""
        return (threshold - self.intercept) / self.slope

    @classmethod
    def fitted(cls, cosines: Rows, target: tuple[float, float]) -> Self:
        """`cosines` has the related pairs on its diagonal."""
        is_related = np.eye(len(cosines), dtype=bool)
        unrelated, related = float(cosines[~is_related].mean()), float(cosines[is_related].mean())
        if related - unrelated < _LEAST_SPREAD:
            return cls()  # It cannot tell them apart, and stretching would only magnify noise.
        slope = (target[1] - target[0]) / (related - unrelated)
        return cls(slope, target[0] - slope * unrelated)


@dataclass(frozen=True)
class Scales:
    """Two, since some models embed a query differently from a passage."""

    between_texts: Scale = Scale()
    from_query: Scale = Scale()


def calibrate(passages: Callable[[Sequence[str]], Rows], queries: Callable[[Sequence[str]], Rows]) -> Scales:
    statements, rewordings, questions = zip(*SAMPLES, strict=True)
    stated = passages(statements)
    return Scales(
        between_texts=Scale.fitted(passages(rewordings) @ stated.T, _BETWEEN_TEXTS),
        from_query=Scale.fitted(queries(questions) @ stated.T, _FROM_QUERIES),
    )
