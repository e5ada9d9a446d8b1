"""What the making of a preview reports as it goes, so that a request can give up on it and a job can show it."""

import math
from enum import Enum


class Stage(Enum):
    """Each with the shares of the whole that are done when it starts and when it ends."""

    READ = (0, 0.15)
    PLAN = (0.15, 0.6)
    DECIDE = (0.6, 0.7)
    STORE = (0.7, 0.98)


class Progress:
    """This one has all the time that it takes, and tells nobody."""

    @property
    def seconds_left(self) -> float:
        return math.inf

    def expect(self, **amounts: int) -> None:
        """Before work on so much more of each thing in `limits.IN_A_REQUEST`."""

    def advance(self, stage: Stage, share: float) -> None:
        """Between two steps, with no transaction of theirs open."""
