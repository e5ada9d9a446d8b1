"""What the person said around a lesson. It is kept as it was said, so that nothing depends on our understanding it.

Each copy names where it came from, which is how an erasure finds it. Nothing here touches the database.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

from language.environments import environments_named
from language.negation import RULES_OUT
from language.one_offs import is_one_off
from language.phrases import Text
from language.sentences import FEW_LINES, joined, speech, split_sentences
from language.tokens import estimate_tokens
from seconded_client.speech import spoken

ERASED = "[erased]"
GAP = "[…]"
MOST_REMARKS = 24
LONGEST_REMARK = 1500
REMARK_TOKENS = 250


class Remark(TypedDict):
    """One message of the person's, without what they pasted."""

    text: str
    session: str  # Its id, or for a remark that was imported, its name.
    event: NotRequired[str]
    memory: NotRequired[str]  # The one that it was copied from, by a merge or an echo.


@dataclass(frozen=True)
class RemarkSources:
    """The remarks that came from some sessions, events or memories."""

    key: Literal["session", "event", "memory"]
    values: Collection[str]

    def erased_from(self, said: Iterable[Remark]) -> list[Remark]:
        """A gap stays, so that readers know that something was said."""
        return [Remark(text=ERASED, session="") if each.get(self.key) in self.values else each for each in said]


def words_of(message: str) -> str:
    lines = speech(spoken(message), generously=True)
    said = [_shortened(sentence) for line in lines for sentence in split_sentences(" ".join(line.split()))]
    return joined(lines_that_fit(said, REMARK_TOKENS))[:LONGEST_REMARK]


def lines_of(quote: str) -> list[str]:
    """A captured quote has a line for each message. One of very many lines is a paste."""
    lines = quote.splitlines()
    return list(map(words_of, lines if len(lines) <= FEW_LINES else [quote]))


def added_to(said: Sequence[Remark], more: Iterable[Remark]) -> list[Remark]:
    """The earliest stay when there is no more room: they are from where the lesson was first learned."""
    kept = list(said)
    for remark in more:
        is_new = all(each["text"] != remark["text"] and each.get("event", "") != remark.get("event") for each in kept)
        if remark["text"] and is_new and len(kept) < MOST_REMARKS:
            kept.append(remark)
    return kept


def copied(said: Iterable[Remark], *, of: object) -> list[Remark]:
    return [{"memory": str(of), **remark} for remark in said]


def lines_not_in(text: str, lines: Iterable[str]) -> list[str]:
    """The lines that say something which the text does not already hold word for word."""
    known = " ".join(text.split())
    return [line for line in lines if any(sentence not in known for sentence in split_sentences(line))]


def lines_that_fit(lines: Sequence[str], tokens: int) -> list[str]:
    """As many as fit, in their order. What sounds like a limit goes in first, then the last and the first inwards."""
    costs = list(map(estimate_tokens, lines))
    if sum(costs) <= tokens:
        return list(lines)
    kept = set()
    for at in sorted(range(len(lines)), key=lambda at: (not may_limit(lines[at]), min(at + 0.5, len(lines) - 1 - at))):
        if costs[at] <= tokens:
            kept.add(at)
            tokens -= costs[at]
    return [line if at in kept else GAP for at, line in enumerate(lines) if at in kept or at == 0 or at - 1 in kept]


def may_limit(line: str) -> bool:
    return bool(Text(line).first(RULES_OUT) or is_one_off(line) or environments_named(line))


def _shortened(sentence: str) -> str:
    """Some people type with no full stops. The middle of what is too long to keep is left out."""
    tokens = estimate_tokens(sentence)
    if tokens <= REMARK_TOKENS:
        return sentence
    end = len(sentence) * REMARK_TOKENS // tokens // 3
    return f"{sentence[:end]} {GAP} {sentence[-end:]}"
