"""Which of a session's labelled lessons a memory holds. It goes by shared terms, so it is the same on every run."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.capture.playing import Row
from language.terms import query_terms

# Of the terms of a lesson's key phrases, or if it has none, of the labeller's own wording.
OF_ITS_KEYS, OF_ITS_WORDING = 0.7, 1 / 3


class Score(NamedTuple):
    wanted: int
    found: int
    kept: int
    junk: int


def holds(memory: Row, lesson: Row) -> bool:
    terms = set(query_terms(" ".join(lesson.get("keys") or [lesson["lesson"]])))
    shared = terms.intersection(query_terms(f"{memory['text']}\n{memory['quote']}"))
    return len(shared) >= len(terms) * (OF_ITS_KEYS if lesson.get("keys") else OF_ITS_WORDING)


def score(session: Row, memories: Sequence[Row]) -> Score:
    """A second memory of one lesson is junk too."""
    lessons = [*session["wanted"], *session.get("fine", [])]
    first = [next((at for at, memory in enumerate(memories) if holds(memory, lesson)), None) for lesson in lessons]
    found = sum(at is not None for at in first[: len(session["wanted"])])
    return Score(len(session["wanted"]), found, len(memories), len(memories) - len(set(first) - {None}))
