"""What a pack is made of."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Any
from uuid import UUID

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from governance.conditions import Judgement, Verdict


class Role(TextChoices):
    """How far to trust an item."""

    STANDARD = "standard", _("standard")
    PROCEDURE = "procedure", _("procedure")
    PROFILE = "profile", _("profile")
    LEAD = "lead", _("lead")
    PREFERENCE = "preference", _("preference")


class ItemType(TextChoices):
    KNOWLEDGE = "knowledge"
    MEMORY = "memory"


class WithheldCause(TextChoices):
    CONDITION = "condition"
    TRIAL = "trial"
    BUDGET = "budget"
    COPY = "copy"


class BriefingReason(TextChoices):
    """Why a briefing holds an item that nobody asked for."""

    PINNED = "pinned"
    LATELY = "lately"


class Home(Enum):
    """Which project an item belongs to, as the caller sees it."""

    HERE = auto()
    ANYWHERE = auto()
    ELSEWHERE = auto()


@dataclass(frozen=True)
class Turn:
    role: str
    text: str
    occurred_at: datetime


@dataclass(frozen=True)
class Extract:
    text: str
    passages: tuple[int, ...] | None = None  # None for the whole text, and empty for a hint.


@dataclass(frozen=True, kw_only=True)
class Item:
    id: UUID
    document: UUID  # The version, or the memory itself.
    type: ItemType
    role: Role
    title: str
    score: float
    judgement: Judgement
    extracts: tuple[Extract, ...]  # The forms that it could be served in, fullest first. The first is the one served.
    dated: datetime
    expires_at: datetime | None  # Its last moment, in the workspace's zone.
    source: dict[str, Any]
    temporary: bool = False
    quote: str = ""
    learned_in: str = ""  # A memory's env, instance and project.
    differs: str = ""  # What is otherwise here.
    said: tuple[str, ...] = ()  # The person's words, unless here is known to be where they were said.
    home: Home = Home.ANYWHERE
    on_trial: bool = False
    builtin: bool = False
    occasion: BriefingReason | None = None
    conflicts_with: tuple[UUID, ...] = ()  # Always served beside it.
    superseded_by: UUID | None = None  # A later memory in the same pack, which gives another value.

    @property
    def text(self) -> str:
        return self.extracts[0].text

    @property
    def is_excerpt(self) -> bool:
        return self.extracts[0].passages is not None

    @property
    def is_hint(self) -> bool:
        return self.extracts[0].passages == ()

    @property
    def applies_when(self) -> list[str]:
        return [checked.line for checked in self.judgement.applies_when]

    @property
    def not_when(self) -> list[str]:
        return [checked.line for checked in self.judgement.not_when]

    @property
    def unknown(self) -> list[str]:
        checks = [*self.judgement.applies_when, *self.judgement.not_when]
        return [checked.line for checked in checks if checked.verdict == Verdict.UNKNOWN]


@dataclass(frozen=True)
class Withheld:
    id: UUID
    type: ItemType
    cause: WithheldCause
    reason: str


@dataclass(frozen=True, kw_only=True)
class Correction:
    """For a reader who has since lost access to the entry, everything but the id and version is None."""

    id: UUID
    version: int
    version_id: UUID
    title: str | None = None
    reason: str | None = None
    replacement: UUID | None = None
    retracted_at: datetime | None = None


@dataclass(frozen=True)
class PackTopic:
    slug: str
    name: str
    guessed: bool


@dataclass(frozen=True, kw_only=True)
class Pack:
    receipt: UUID
    corrections: list[Correction]
    printed: list[Correction]  # Those for which the text had room.
    items: list[Item]
    withheld: list[Withheld]
    turns: list[Turn]
    notices: list[str]
    advice: list[str]  # What Seconded itself asks of the agent. Only what the text had room for.
    context: dict[str, str]
    context_source: str
    text: str
    tokens: int
    topic: PackTopic | None = None
    triggers_stamp: str | None = None
    timings: dict[str, float] = field(default_factory=dict)
