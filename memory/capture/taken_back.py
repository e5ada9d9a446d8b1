"""“Scratch that”: which of the things that a person said they have withdrawn."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from memory.capture.reader import Reader
from memory.capture.turns import Turn, subject_terms

_OF_TAKING_BACK = subject_terms(
    "scratch forget ignore said say wrong wait back actually mind changed told earlier about"
)


class Withdrawal(NamedTuple):
    turn: Turn
    previous: Turn  # The person's message before it.

    def among(self, lessons: Sequence[tuple[int, str]]) -> set[int]:
        """Given lessons' sequence numbers and texts: the number of the one that it names best, or else of the last."""
        named = subject_terms(self.turn.words) - _OF_TAKING_BACK
        shared = [(len(named & subject_terms(text)), at) for at, text in lessons if at < self.turn.sequence]
        count, best = max(shared, default=(0, 0))
        # A correction of what was just said may share a word with anything earlier.
        follows_one = any(at == self.previous.sequence for _count, at in shared)
        return {best} if count > follows_one else {self.previous.sequence}


def withdrawals(turns: Sequence[Turn], reader: Reader, *, after: int = 0) -> Iterator[Withdrawal]:
    for previous, turn in pairwise(turn for turn in turns if turn.by_person):
        if turn.sequence > after and reader.takes_back(turn):
            yield Withdrawal(turn, previous)
