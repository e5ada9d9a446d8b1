"""Capture by a language model. It words the lessons; whether the person really said them is checked here."""

import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

from governance.inputs.text import printable
from inference.language_model import LanguageModel, object_schema, string_schema
from language.sentences import joined
from memory.capture.turns import FoundLesson, Turn, subject_terms
from memory.lessons import without_spacing
from memory.models import Kind

EARLIER_TURNS = 12
TURNS_AT_ONCE = 30
LONGEST_TURN = 1_500
MOST_LESSONS = 8
KINDS = [Kind.FACT, Kind.PREFERENCE, Kind.CORRECTION, Kind.PROCEDURE, Kind.CASE, Kind.NOTE]


def ask_for_lessons(model: LanguageModel, turns: Sequence[Turn], *, after: int) -> Iterator[FoundLesson]:
    """Raises ModelError. The model sees what was spoken, and no tool's input or output, code or quoted text."""
    spoken = [turn for turn in turns if (turn.by_person or turn.by_agent) and turn.sentences]
    first_new = sum(turn.sequence <= after for turn in spoken)
    for start in range(first_new, len(spoken), TURNS_AT_ONCE):
        shown = spoken[max(start - EARLIER_TURNS, 0) : start + TURNS_AT_ONCE]
        yield from _ask(model, shown, new_from=spoken[start].sequence)


def _ask(model: LanguageModel, turns: Sequence[Turn], *, new_from: int) -> Iterator[FoundLesson]:
    described = [
        {
            "number": number,
            "speaker": "person" if turn.by_person else "agent",
            "new": turn.sequence >= new_from,
            "text": joined(turn.sentences)[:LONGEST_TURN],
        }
        for number, turn in enumerate(turns, start=1)
    ]
    number = {"type": "integer", "minimum": 1, "maximum": len(turns)}
    lesson = object_schema(
        text=string_schema(600),
        kind={"type": "string", "enum": [kind.value for kind in KINDS]},
        quote=string_schema(600),
        turns={"type": "array", "items": number, "minItems": 1, "maxItems": 8},
        one_off={"type": "boolean"},
    )
    reply = model.ask_json(
        system=files(__package__).joinpath("prompt.md").read_text(encoding="utf-8"),
        user=json.dumps({"turns": described}, ensure_ascii=False),
        schema=object_schema(lessons={"type": "array", "items": lesson, "maxItems": MOST_LESSONS}),
    )
    finds = (_checked(each, [turns[int(number) - 1] for number in each["turns"]]) for each in reply["lessons"])
    return (find for find in finds if find and find.last.sequence >= new_from)


def _checked(lesson: dict[str, Any], cited: Sequence[Turn]) -> FoundLesson | None:
    text, quote = printable(lesson["text"]).strip(), lesson["quote"].strip()
    was_said = any(
        turn.by_person and without_spacing(quote) in without_spacing(joined(turn.sentences)) for turn in cited
    )
    terms, spoken = subject_terms(text), subject_terms(joined([each for turn in cited for each in turn.sentences]))
    is_grounded = len(terms) >= 2 and len(terms & spoken) >= len(terms) / 2
    if not (was_said and len(subject_terms(quote)) >= 2 and is_grounded):
        return None
    return FoundLesson(
        text=text,
        kind=Kind(lesson["kind"]),
        quote=quote,
        turns=tuple(cited),
        claims=(text, quote),
        in_own_words=False,
        is_one_off=lesson["one_off"],
    )
