"""A session as capture reads it, and what it finds there."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from uuid import UUID

from governance.conditions import Context
from language.sentences import speech, split_sentences
from language.terms import query_terms
from memory.models import EventType, Kind, Speaker
from seconded_client.speech import spoken

LONGEST_SENTENCE = 600

_DECORATION = re.compile(r"^\s*(?:[-*+]|\d+[.)]|#+)\s+|\*\*")
_EVERYDAY = frozenset(
    query_terms(
        "yes no not ok okay sure now just only once time today go going ahead let lets get got make want need use "
        "run running try one all fine good thanks thank still again first next after before up out done thing "
        "好的 现在 这次 这样 先这 次先 可以 直接 已经 然后 继续 需要 执行 没有 一次 只在 问题"
    )
)


@dataclass(frozen=True, kw_only=True)
class Turn:
    """An event, as capture reads it. Of a tool's result, it knows only that it was a failure."""

    id: UUID
    sequence: int
    type: str
    role: str = ""
    name: str = ""
    text: str = ""
    context: Context = field(default_factory=dict)
    occurred_at: datetime
    is_one_off: bool = False

    @property
    def by_person(self) -> bool:
        return self.role == Speaker.USER

    @property
    def by_agent(self) -> bool:
        return self.role == Speaker.ASSISTANT

    @cached_property
    def words(self) -> str:
        """A message without what was pasted, attached or written by a machine. Lessons come from this, not `text`."""
        return spoken(self.text) if self.type == EventType.MESSAGE else ""

    @cached_property
    def sentences(self) -> list[str]:
        return spoken_sentences(self.words)


@dataclass(frozen=True, kw_only=True)
class FoundLesson:
    """A lesson, before any qualifier that was said earlier has been attached."""

    text: str
    kind: Kind
    quote: str
    turns: tuple[Turn, ...]
    # The sentences that make it a lesson. If one was recalled, it is no new one.
    claims: tuple[str, ...]
    in_own_words: bool = True  # Or in the agent's or a model's.
    is_one_off: bool = False
    confidence: float = 0.5
    settled_at: int = 0  # The sequence number at which it was certain, if that is later than its turns.

    @property
    def last(self) -> Turn:
        return max(self.turns, key=lambda turn: turn.sequence)


def spoken_sentences(text: str) -> list[str]:
    found = (sentence for line in speech(text) for sentence in split_sentences(_DECORATION.sub("", line)))
    return [sentence for sentence in found if len(sentence) <= LONGEST_SENTENCE]


def subject_terms(text: str) -> frozenset[str]:
    """The terms that say what a sentence is about."""
    return frozenset(term for term in query_terms(text) if len(term) > 1) - _EVERYDAY
