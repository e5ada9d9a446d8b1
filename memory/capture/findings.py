"""What an agent found out, in a paragraph of its own, once the fix has held."""

import re
from collections.abc import Iterator, Sequence
from math import log
from typing import NamedTuple

from language.phrases import Text, phrases
from language.sentences import is_question, joined
from language.tokens import estimate_tokens
from language.troubles import reports_trouble
from memory.capture.reader import Reader, confirmation_in
from memory.capture.turns import FoundLesson, Turn, spoken_sentences, subject_terms
from memory.models import ENDINGS, EventType, Kind

# In log-odds, and what it counts for that the person confirms the fix, or had only asked a question.
BAR, CONFIRMED, CONFIRMED_AS_TOLD, ONLY_ASKED = 0.0, 1.0, 3.0, -3.0
# In the person's turns: how long a fix must go uncontested, and how far back its problem is looked for.
HOLDS_AFTER, PATIENCE = 2, 8
MOST_PARAGRAPHS, LONGEST_PARAGRAPH, FEWEST_TOKENS = 12, 1_200, 20

_BLOCK = re.compile(r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)|^(?![ \t]*(?:$|#|```)).+?(?=\n[ \t]*(?:\n|#|```)|\Z)")
_CAUSE = phrases(
    r"root cause|caused by|the (?:problem|issue|cause|culprit|bug) (?:is|was)|(?:it|that|this) was because|turned out",
    r"i (?:have )?fixed .{1,80} by \w+ing",
    r"根因|根本原因|原因是|原因在于|是因为|是由于|导致的|问题出在|问题在于",
)
_SOLVED = phrases(
    r"(?<!be )(?<!not )(?:fixed|resolved|solved)|the (?:fix|solution) (?:is|was)|fix(?=:)",
    r"now (?:succeeds|passes|works|starts|builds|connects)",
    r"已经?(?:修复|解决|恢复)|(?:修复|解决|修好)了|(?:解决|修复)(?:办法|方法|方案)|后(?:就|问题)?(?:恢复|解决|正常|好了)",
)


class Paragraph(NamedTuple):
    odds: float
    text: str
    turn: Turn


def findings(turns: Sequence[Turn], reader: Reader, *, after: int = 0) -> Iterator[FoundLesson]:
    """One at most from each of the agent's answers. Only those that were settled after `after` are read."""
    moves = [turn for turn in turns if turn.by_person or (turn.type == EventType.STATE and turn.name in ENDINGS)]
    replies = [turn for turn in turns if turn.by_agent]
    for at, asked in enumerate(moves[:-1]):
        reactions = _until_settled(moves[at + 1 : at + 1 + HOLDS_AFTER])
        if not reactions or reactions[-1].sequence <= after or not asked.by_person:
            continue
        best = best_paragraph(
            [each for each in replies if asked.sequence < each.sequence < reactions[0].sequence], reader
        )
        said = _since_the_problem(moves[max(at - PATIENCE, 0) : at + 1])
        is_a_question = all(map(is_question, asked.sentences)) and not reports_trouble(joined(said[0].sentences))
        credit = CONFIRMED_AS_TOLD if best and _tells_of_a_fix(best.text) else CONFIRMED
        prior = credit * bool(confirmation_in(reactions[-1])) + ONLY_ASKED * is_a_question
        if best and best.odds + prior >= BAR and _has_held(reactions, reader):
            yield _as_case(best, said, reactions[-1])


def best_paragraph(replies: Sequence[Turn], reader: Reader) -> Paragraph | None:
    """Among more paragraphs, one more often looks like a finding by chance."""

    def weighed(turn: Turn, text: str) -> Paragraph:
        return Paragraph(reader.odds("finding", text, is_cued=_tells_of_a_fix(text)) - log(len(paragraphs)), text, turn)

    paragraphs = [(turn, text) for turn in replies for text in _paragraphs(turn.words)][-MOST_PARAGRAPHS:]
    return max((weighed(*each) for each in paragraphs), key=lambda each: each.odds, default=None)


def _until_settled(reactions: Sequence[Turn]) -> Sequence[Turn]:
    """None while it is too early to tell."""
    for count, turn in enumerate(reactions, start=1):
        if count == HOLDS_AFTER or not turn.by_person or confirmation_in(turn):
            return reactions[:count]
    return ()


def _has_held(reactions: Sequence[Turn], reader: Reader) -> bool:
    def contests(turn: Turn) -> bool:
        return reader.says_it_failed(turn) or (reports_trouble(joined(turn.sentences)) and not confirmation_in(turn))

    return not any(map(contests, reactions))


def _paragraphs(reply: str) -> list[str]:
    """One that ends in a colon goes with the list or the code that it leads to."""
    paragraphs: list[str] = []
    for block in _BLOCK.findall(reply[-20_000:]):
        if paragraphs and _leads_on(paragraphs[-1]):
            paragraphs[-1] += f"\n\n{block.strip()}"
        else:
            paragraphs.append(block.strip())
    return [
        text
        for text in paragraphs
        if len(text) <= LONGEST_PARAGRAPH
        and not (_leads_on(text) or text.startswith("|"))
        and estimate_tokens(joined(spoken_sentences(text))) >= FEWEST_TOKENS
    ]


def _leads_on(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def _since_the_problem(said: Sequence[Turn]) -> Sequence[Turn]:
    """From the person's first report of trouble that nothing has settled. If there is none, their last message."""
    start = len(said) - 1
    for at in reversed(range(len(said))):
        if not said[at].by_person or (confirmation_in(said[at]) and at < len(said) - 1):
            break
        start = at if reports_trouble(joined(said[at].sentences)) else start
    return said[start:]


def _tells_of_a_fix(paragraph: str) -> bool:
    return bool(Text(paragraph).first(_CAUSE) and Text(paragraph).first(_SOLVED))


def _as_case(found: Paragraph, said: Sequence[Turn], settling: Turn) -> FoundLesson:
    confirmation = confirmation_in(settling)
    return FoundLesson(
        text=found.text,
        kind=Kind.CASE,
        quote="\n".join(filter(None, [joined(said[0].sentences[:2]), confirmation])),
        turns=(*said, found.turn, *([settling] if confirmation else [])),
        claims=tuple(each for each in spoken_sentences(found.text) if len(subject_terms(each)) > 2),
        in_own_words=False,
        confidence=0.7 if confirmation else 0.5,
        settled_at=settling.sequence,
    )
