"""Capture with no language model. It keeps whole what was said, or nothing: most turns give nothing."""

from collections.abc import Sequence

from memory.capture.exceptions_made import exceptions_made
from memory.capture.findings import findings
from memory.capture.qualifiers import Qualifier, with_qualifiers
from memory.capture.reader import Reader
from memory.capture.statements import stated_lessons
from memory.capture.taken_back import withdrawals
from memory.capture.turns import FoundLesson, Turn
from memory.lessons import Lesson
from memory.models import Kind


def find_lessons(
    turns: Sequence[Turn], qualifiers: Sequence[Qualifier], reader: Reader, *, after: int = 0
) -> list[FoundLesson]:
    """The lessons that became certain after the sequence number `after`. Earlier turns are read as background."""
    messages = [turn for turn in turns if turn.by_person or turn.by_agent]
    finds = [
        find
        for position, turn in enumerate(messages)
        if turn.by_person and turn.sequence > after
        for find in stated_lessons(turn, messages[:position], reader)
    ]
    for find in [*findings(turns, reader, after=after), *exceptions_made(turns, qualifiers, after=after)]:
        is_said_already = any(find.text in other.quote or find.text in other.text for other in finds)
        if max(find.settled_at, find.last.sequence) > after and not is_said_already:
            finds.append(find)
    return finds


def still_standing(finds: Sequence[FoundLesson], turns: Sequence[Turn], reader: Reader) -> list[FoundLesson]:
    """For a whole conversation, none of which is stored yet."""
    stated = [(find.last.sequence, find.text) for find in finds if find.last.by_person and find.kind != Kind.CASE]
    gone = {at for each in withdrawals(turns, reader) for at in each.among(stated)}
    return [find for find in finds if find.kind == Kind.CASE or find.last.sequence not in gone]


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
