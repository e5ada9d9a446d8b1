"""A shortcut that was taken under a “just this once”."""

import re
from collections.abc import Iterator, Sequence

from language.sentences import is_question
from memory.capture.qualifiers import Qualifier
from memory.capture.shortcuts import reports_own_shortcut, shortcuts, skipping_flags
from memory.capture.turns import FoundLesson, Turn, subject_terms
from memory.models import EventType, Kind


def exceptions_made(turns: Sequence[Turn], qualifiers: Sequence[Qualifier], *, after: int = 0) -> Iterator[FoundLesson]:
    """What was set aside under each one-off: once for each safeguard, however often it is mentioned."""
    one_offs = [each for each in qualifiers if each.is_one_off]
    for qualifier, following in zip(one_offs, [*one_offs[1:], None], strict=False):
        end = min(qualifier.reaches_to, following.turn.sequence - 1 if following else qualifier.reaches_to)
        reached = [turn for turn in turns if qualifier.reaches_from <= turn.sequence <= end]
        # What has been captured stands. Of the rest, a spoken sentence says more than a command's flag.
        reached.sort(key=lambda turn: (turn.sequence > after, turn.type == EventType.TOOL_CALL))
        mentioned: set[str] = set()
        for turn in reached:
            for sentence in _reports(turn, qualifier):
                terms = _set_aside(turn, sentence)
                if terms and mentioned.isdisjoint(terms):
                    mentioned |= terms
                    yield FoundLesson(
                        text=sentence,
                        kind=Kind.NOTE,
                        quote=qualifier.words,
                        turns=(qualifier.turn, turn),
                        claims=(sentence,),
                        in_own_words=turn.by_person,
                        is_one_off=True,
                    )


def _reports(turn: Turn, qualifier: Qualifier) -> list[str]:
    if turn.type == EventType.TOOL_CALL:
        return [f"Ran {turn.name or 'a tool'} with {flag}" for flag in skipping_flags(turn.text)]
    said = [sentence for sentence in turn.sentences if not is_question(sentence)]
    return (
        said
        if turn is qualifier.turn
        else [sentence for sentence in said if turn.by_agent and reports_own_shortcut(sentence)]
    )


def _set_aside(turn: Turn, report: str) -> frozenset[str]:
    if turn.type == EventType.TOOL_CALL:
        return subject_terms(" ".join(re.split("[-_]+", report.rpartition(" --")[2])[1:]))
    return frozenset().union(*shortcuts(report))
