"""The doubts that can be raised, and how each is put to a reviewer."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self
from uuid import UUID

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from inference.entailment import Inference, Pair


class DoubtKind(TextChoices):
    LOST_CONDITION = "lost_condition", _("Lost condition")
    MIXED_CONTEXTS = "mixed_contexts", _("Mixed contexts")
    CONFLICT = "conflict", _("Possible conflict")
    SECRET = "secret", _("Secret")
    MISSING_SECTION = "missing_section", _("Missing section")
    INSTRUCTION = "instruction", _("Instruction to the agent")
    IMPLIED_PRIVILEGE = "implied_privilege", _("Implied privilege")
    MISSING_VERSION = "missing_version", _("Missing version")
    PERSONAL_PREFERENCE = "personal_preference", _("Personal preference")
    UNSUPPORTED = "unsupported", _("Unsupported")
    ECHO_ONLY = "echo_only", _("Echoes only")
    DUPLICATE = "duplicate", _("Duplicate")
    BROAD_TRIGGER = "broad_trigger", _("Broad trigger")
    CRITIC = "critic", _("Critic")
    REVIEWER = "reviewer", _("Reviewer")


BLOCKING_BY_DEFAULT = (
    DoubtKind.LOST_CONDITION,
    DoubtKind.MIXED_CONTEXTS,
    DoubtKind.CONFLICT,
    DoubtKind.SECRET,
    DoubtKind.MISSING_SECTION,
    DoubtKind.INSTRUCTION,
)


class Reason(TextChoices):
    """Each value starts with its kind."""

    LOST_WORDS = "lost_condition.words", _("The source says “%(words)s”, and the draft does not.")
    LOST_LINE = (
        "lost_condition.line",
        _("The source is limited by “%(words)s”, but no condition keeps the entry from being served elsewhere."),
    )
    LOST_SPOKEN = "lost_condition.spoken", _("The person said “%(words)s”, and the draft does not.")
    ONE_OFF = "lost_condition.one_off", _("This source is a one-off. Strike it, or say why the team should have it.")
    WIDENED = "lost_condition.widened", _("Widened: learned only on %(words)s; will be served everywhere.")
    WIDENED_TO = "lost_condition.widened_to", _("Widened: learned only on %(words)s; will be served on %(note)s.")
    ENTRY_WIDENED = "lost_condition.entry_widened", _("Widened: until now, the entry was served only on %(words)s.")
    MIXED = (
        "mixed_contexts",
        _("This was learned on %(words)s and other sources on %(note)s. The draft does not tell them apart."),
    )
    SOURCES_DISAGREE = "conflict.sources", _("“%(words)s” disagrees with another source: “%(note)s”")
    ENTRY_DISAGREES = "conflict.entry", _("“%(words)s” seems to disagree with live knowledge.")
    RIVAL_DISAGREES = "conflict.rival", _("“%(words)s” seems to disagree with another draft that is in review.")
    RETRACTED = "conflict.retracted", _("This repeats a text that was retracted: “%(note)s”")
    RETRACTED_SOURCE = "conflict.retracted_source", _("This source was written from an entry that has been retracted.")
    SECRET = "secret", _("A secret was masked here. Say where to get it instead, and have it changed.")
    MISSING_SECTION = "missing_section", _("This collection requires something under “%(words)s”.")
    INSTRUCTION = "instruction", _("“%(words)s” speaks to the agent, to widen its rights or override its orders.")
    IMPLIED_PRIVILEGE = "implied_privilege", _("“%(words)s” takes rights that the draft does not name.")
    VAGUE_VERSION = "missing_version.vague", _("“%(words)s” depends on a version that the draft does not give.")
    UNSTATED_VERSION = "missing_version.source", _("This was learned on %(words)s, and the draft names no version.")
    PREFERENCE = "personal_preference", _("“%(words)s” is how one person likes things, not something the team knows.")
    UNSUPPORTED = "unsupported", _("No source says this.")
    ECHO_ONLY = "echo_only", _("This source was only ever written after being recalled, so it confirms nothing.")
    DUPLICATE = "duplicate", _("An entry already says much the same. Revise that one instead?")
    RIVAL_REPEATS = "duplicate.rival", _("Another draft that is in review says much the same.")
    BROAD_COMMAND = (
        "broad_trigger.command",
        _("“%(words)s” matches everyday commands, such as “%(note)s”. Add the words that make it risky."),
    )
    BROAD_PATH = "broad_trigger.path", _("“%(words)s” matches files all over a project. Name a folder or a file.")
    BROAD_ERROR = (
        "broad_trigger.error",
        _("“%(words)s” is in many unrelated errors. Give words that only this one has."),
    )
    CRITIC = "critic", "%(note)s"
    REVIEWER = "reviewer", "%(note)s"

    @property
    def kind(self) -> DoubtKind:
        return DoubtKind(self.partition(".")[0])

    @property
    def always_blocks(self) -> bool:
        return self in (Reason.RETRACTED, Reason.RETRACTED_SOURCE)


@dataclass(frozen=True)
class Finding:
    reason: Reason
    words: str = ""
    note: str = ""
    statement: str = ""
    source: UUID | None = None
    entry: UUID | None = None
    rival: UUID | None = None  # Another promotion that is in review.
    needs_model: bool = False  # The word lists would not have found it.

    @property
    def key(self) -> str:
        """Includes the statement, so a reason given for one wording does not excuse the next."""
        parts = [
            self.reason.value,
            self.words,
            self.note,
            self.statement,
            str(self.source),
            str(self.entry or self.rival),
        ]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()

    @property
    def by_the_model(self) -> Self:
        return replace(self, needs_model=True)

    def about(self, words: str) -> Self:
        return replace(self, words=words)

    def given(self, answers: Mapping[Pair, Inference]) -> Iterable["Finding"]:
        return [self]


@dataclass(frozen=True)
class Question:
    """One run of the entailment model. Until that has been made, `judge` is given None and goes by the word lists."""

    pair: Pair
    judge: Callable[[Inference | None], Iterable[Finding]]

    def given(self, answers: Mapping[Pair, Inference]) -> Iterable[Finding]:
        return self.judge(answers.get(self.pair))
