"""What the client sends and gets back. A newer server may answer with more fields."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal, Required, TypedDict

Json = dict[str, Any]
Result = Literal["helped", "failed", "outdated"]


class LessonFields(TypedDict, total=False):
    kind: str
    layer: str
    tags: Sequence[str]
    context: Mapping[str, str]
    applies_when: Sequence[str]
    not_when: Sequence[str]
    quote: str
    evidence: Sequence[str]
    confidence: float
    temporary: bool
    session: str
    speaker: str
    occurred_at: date | str
    expires_at: date | str | None


class Lesson(LessonFields, total=False):
    text: Required[str]


class Memory(TypedDict):
    """An agent is not shown the words of one that has expired or been flagged."""

    id: str
    title: str | None
    text: str | None
    quote: str | None
    said: list[str]
    status: str
    flagged_for: str | None
    merged_into: str | None
    notice: str | None
    source: str
    kind: str
    layer: str
    tags: list[str]
    context: dict[str, str]
    applies_when: list[str]
    not_when: list[str]
    evidence: list[str]
    confidence: float
    temporary: bool
    open: bool
    pinned: bool
    events: list[str]
    agent: dict[str, str] | None
    sightings: dict[str, int]
    session: str
    speaker: str
    occurred_at: str
    expires_at: str | None
    archived_at: str | None
    created_at: str
    updated_at: str


class Event(TypedDict, total=False):
    id: str
    type: Literal["message", "tool_call", "tool_result", "state"]
    role: Literal["user", "assistant", "system"]
    name: str
    text: str
    is_error: bool
    context: Mapping[str, str]
    occurred_at: date | str


class Logged(TypedDict):
    session: str | None
    stored: int
    duplicates: int
    paused: bool
    job: str | None


class BriefingFields(TypedDict, total=False):
    context: Mapping[str, str]
    session: str
    seen: Sequence[str]
    budget: int


class RecallFields(BriefingFields, total=False):
    where: Mapping[str, str]
    turns: int
    topic: str
    deep: bool
    limit: int
    unasked: bool
    before: Sequence[str]


class Item(TypedDict):
    id: str
    type: str
    role: str
    title: str
    text: str
    excerpt: bool
    hint: bool
    score: float
    applies_when: list[str]
    not_when: list[str]
    unknown: list[str]
    temporary: bool
    quote: str
    learned_in: str
    differs: str
    said: list[str]
    trial: bool
    builtin: bool
    occasion: str | None
    conflicts_with: list[str]
    superseded_by: str | None
    source: Json


class Correction(TypedDict):
    """A reader who has lost access gets the id and the version alone."""

    id: str
    version: int
    title: str | None
    reason: str | None
    replacement: str | None
    retracted_at: str | None


class Withheld(TypedDict):
    id: str
    type: str
    cause: str
    reason: str


class Pack(TypedDict):
    receipt: str
    corrections: list[Correction]
    items: list[Item]
    withheld: list[Withheld]
    turns: list[dict[str, str]]
    topic: Json | None
    notices: list[str]
    advice: list[str]
    context: dict[str, str]
    context_source: str
    text: str
    tokens: int
    triggers_stamp: str | None


class Receipt(TypedDict):
    id: str
    member: dict[str, str]
    agent: dict[str, str] | None
    channel: str
    via: str
    session: str
    query: str
    context: dict[str, str]
    items: list[Json]
    acknowledged_at: str | None
    created_at: str


class OutcomeFields(TypedDict, total=False):
    context: Mapping[str, str]
    comment: str
    correction: str
    evidence: Sequence[str]


class Outcome(TypedDict):
    id: str
    receipt: str
    item: str
    version: int | None
    result: str
    status: str
    place: str
    context: dict[str, str]
    comment: str
    correction: str
    evidence: list[str]
    member: dict[str, str]
    agent: dict[str, str] | None
    confirmed_by: dict[str, str] | None
    decided_by: dict[str, str] | None
    decision: str
    promotion: str | None
    created_at: str


class AskFields(TypedDict, total=False):
    context: Mapping[str, str]
    session: str
    wait: int


class Citation(TypedDict):
    number: int
    id: str
    type: str
    role: str
    title: str | None
    version: int | None
    standing: str
    link: str | None


class Answer(TypedDict):
    id: str
    status: Literal["answered", "incomplete", "waiting"]
    waiting_for: Literal["answer", "confirmation"] | None
    question: str
    answer: str
    citations: list[Citation]
    corrections: list[Correction]
    call: Json | None
    shortfall: str | None
    next_question: str
    gap: str | None
    steps: list[Json]
    tokens: int
    session: str
    receipt: str | None
    link: str
    created_at: str
    finished_at: str | None
