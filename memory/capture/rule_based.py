"""Capture with no language model. The rules are cautious: most sessions give nothing."""

from collections.abc import Sequence

from memory.capture.episodes import exceptions_made, solved_problems
from memory.capture.qualifiers import Qualifier, with_qualifiers
from memory.capture.statements import stated_lessons
from memory.capture.turns import FoundLesson, Turn
from memory.lessons import Lesson


def find_lessons(turns: Sequence[Turn], qualifiers: Sequence[Qualifier], *, after: int = 0) -> list[FoundLesson]:
    """The lessons that became certain after the sequence number `after`. Earlier turns are read as background."""
    messages = [turn for turn in turns if turn.by_person or turn.by_agent]
    finds = [
        find
        for position, turn in enumerate(messages)
        if turn.by_person and turn.sequence > after
        for find in stated_lessons(turn, messages[:position])
    ]
    for find in [*exceptions_made(turns, qualifiers, after=after), *solved_problems(turns)]:
        is_said_already = any(find.text in other.quote for other in finds)
        if max(find.settled_at, find.last.sequence) > after and not is_said_already:
            finds.append(find)
    return finds


def as_lesson(find: FoundLesson, qualifiers: Sequence[Qualifier], session: str) -> Lesson:
    lesson = Lesson(
        text=find.text,
        kind=find.kind,
        quote=find.quote,
        context=find.last.context,
        confidence=find.confidence,
        temporary=find.is_one_off,
        session=session,
        occurred_at=find.last.occurred_at,
    )
    return with_qualifiers(lesson, qualifiers)


def sources_of(find: FoundLesson, qualifiers: Sequence[Qualifier]) -> list[Turn]:
    return [*find.turns, *(each.turn for each in qualifiers)]
