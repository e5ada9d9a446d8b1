"""“Just this once” and “only on test” go on applying after they are said. This finds them, and what they govern.

A lost qualifier turns an exception into a rule, and a wrongly attached one only narrows a private memory, in plain
sight of its owner. So in doubt a qualifier governs, except over a warning, which must never be narrowed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from governance import conditions
from governance.conditions import Aliases, Condition
from language.environments import NOT_PRODUCTION, PRODUCTION, find_environments, is_ruled_out
from language.one_offs import FROM_NOW_ON, is_one_off
from language.phrases import Text, phrases
from language.sentences import is_question, joined
from memory.capture.shortcuts import shortcuts
from memory.capture.turns import FoundLesson, Turn, subject_terms
from memory.lessons import Lesson
from memory.models import Kind

# How many of the person's turns a qualifier reaches over by itself. On the same subject, it reaches any number.
REACH = 12
LONGEST_CONDITION = 500

_WARNING = phrases("never|must|always|do not|don't|必须|务必|一定要|不能|不要|不许|不得|禁止|严禁|切勿|千万")
_LEAVE = phrases(r"can|may|fine|ok|okay|safe|allowed|works?|directly|可以|能|没问题|允许|就行|即可|直接")
_POINTS_BACK = phrases(
    r"(?:that|it|this)(?:'s| is| was) (?:only|just|temporary|a one[- ]off)", r"刚才|刚刚|上面|[这那]个?只是"
)
_ONLY = phrases(
    r"only (?:\S+ ){0,3}?(?:on|in|for|against|with|under|when|if|appl(?:y|ies))|[a-z]+[- ]only|specific to",
    r"(?:on|in|for) (?:\S+ ){1,3}only|[只仅](?:能|可以|允许)?(?:在|限|适用|针对|对)|限于",
)
_VERSION = re.compile(r"(?<![\d.])\d+\.(?:\d+|x)|version|版本")


@dataclass(frozen=True)
class Qualifier:
    turn: Turn
    words: str  # Empty once they have been erased.
    is_one_off: bool
    env: str | None
    subject: frozenset[str]
    # Sequence numbers. “That was only for today” reaches back over the exchange before it.
    reaches_from: int
    reaches_to: float


def find_qualifiers(turns: Sequence[Turn], aliases: Aliases) -> list[Qualifier]:
    said = [turn for turn in turns if turn.by_person]
    named_so_far = None
    found = []
    for position, turn in enumerate(said):
        named = _named_env(turn.sentences)
        named_so_far = named or named_so_far
        words = [each for each in turn.sentences if (turn.is_one_off and is_one_off(each)) or _is_limit(each)]
        if not words and not turn.is_one_off:
            continue
        in_context = conditions.value_of("env", turn.context, aliases)
        # Words can move a one-off away from production, but never onto it.
        env = named if named not in (None, PRODUCTION) else in_context or named_so_far
        answered = [each for each in turns if each.by_agent and each.sequence < turn.sequence][-1:]
        points_back = position > 0 and Text(joined(words)).first(_POINTS_BACK)
        found.append(
            Qualifier(
                turn=turn,
                words=joined(words),
                is_one_off=turn.is_one_off,
                env=env if turn.is_one_off else _named_env(words),
                subject=subject_terms(
                    joined([*turn.sentences, *(s for each in answered for s in each.sentences[-3:])])
                ),
                reaches_from=(said[position - 1] if points_back else turn).sequence,
                reaches_to=said[position + REACH].sequence if position + REACH < len(said) else float("inf"),
            )
        )
    return found


def qualifiers_for(find: FoundLesson, qualifiers: Sequence[Qualifier]) -> list[Qualifier]:
    """The latest one-off and the latest limit that apply to a lesson."""
    applying = [each for each in qualifiers if each.reaches_from <= find.last.sequence and _governs(each, find)]
    return list({each.is_one_off: each for each in applying}.values())


def with_qualifiers(lesson: Lesson, qualifiers: Sequence[Qualifier]) -> Lesson:
    """With the qualifiers' words in its quote, and held to where they were said."""
    for each in sorted(qualifiers, key=lambda each: each.is_one_off):
        condition = str(Condition("env", "=", (each.env,))) if each.env else ""
        is_checkable = each.is_one_off or (condition and not _VERSION.search(each.words))
        prose = "" if is_checkable else each.words[:LONGEST_CONDITION]
        kept = [line for line in lesson.applies_when if not (condition and line.startswith("env="))]
        lesson = replace(
            lesson,
            quote=lesson.quote if each.words in lesson.quote else f"{each.words}\n{lesson.quote}".strip(),
            applies_when=[*kept, *filter(None, [condition, prose])],
            temporary=lesson.temporary or each.is_one_off,
        )
        if each.is_one_off:
            context = {key: value for key, value in each.turn.context.items() if key.strip().lower() != "env"}
            lesson = replace(lesson, context=context | ({"env": each.env} if each.env else {}))
    return lesson


def _governs(qualifier: Qualifier, find: FoundLesson) -> bool:
    if qualifier.words and qualifier.words in find.quote:
        return True
    text, takes_shortcut = Text(find.text), any(True for _terms in shortcuts(find.text))
    if text.first(_WARNING) and not takes_shortcut:
        return False
    if find.last.sequence < qualifier.turn.sequence:
        return True
    # The person has since made a rule of it. An agent cannot.
    if qualifier.is_one_off and find.last.by_person and find.in_own_words and text.first(FROM_NOW_ON):
        return False
    is_near = find.last.sequence <= qualifier.reaches_to
    is_related = bool(qualifier.subject & subject_terms(find.text))
    if takes_shortcut:
        return is_near or is_related
    if find.kind == Kind.CASE and min(turn.sequence for turn in find.turns) <= qualifier.turn.sequence:
        return True
    if qualifier.turn in find.turns and not find.in_own_words:
        return True
    return is_related and (not qualifier.is_one_off or bool(text.first(_LEAVE)))


def _is_limit(sentence: str) -> bool:
    """“Only” with a place or a version. Alone, it is mostly about the task in hand."""
    is_bounded = _named_env([sentence]) or _VERSION.search(sentence)
    return bool(is_bounded and Text(sentence).first(_ONLY)) and not is_question(sentence)


def _named_env(sentences: Sequence[str]) -> str | None:
    """The one environment that they name and do not rule out. Beside another, production is only a contrast."""
    text = Text("\n".join(sentences))
    named = {each.name for each in find_environments(text) if not is_ruled_out(text, each)} - {NOT_PRODUCTION}
    named = named - {PRODUCTION} or named
    return named.pop() if len(named) == 1 else None
