"""What a workspace holds, and the numbers that the docs give."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

NOTHING, VIEW, PROPOSE, REVIEW, MANAGE = range(5)
RIGHTS = [None, "view", "propose", "review", "manage"]
BY_ROLE = {"member": PROPOSE, "reviewer": REVIEW, "admin": MANAGE}
TEAM = "dba"
TERM, ONE_OFF, GRACE, STALE, ARCHIVE, IN_MIND = (timedelta(days=days) for days in (180, 7, 30, 90, 365, 30))
NOTICE = timedelta(days=7)
CONFIDENCE = 0.5

# The envs that each line is true of. With no env it is unknown, which withholds nothing.
ENVS = {"env=test": {"test"}, "env=prod": {"prod"}, "env=test|staging": {"test", "staging"}}


class Refused(Exception):
    def __init__(self, status):
        self.status = status


def require(holds, status):
    if not holds:
        raise Refused(status)


class Who(NamedTuple):
    member: str
    agent: str = ""


class Lesson(NamedTuple):
    text: str
    applies_when: tuple = ()
    not_when: tuple = ()

    def is_withheld_in(self, env):
        fails = any(env not in ENVS[line] for line in self.applies_when)
        return bool(env) and (fails or any(env in ENVS[line] for line in self.not_when))


class Pack(NamedTuple):
    items: dict  # The lesson, by the name of its memory or entry.
    withheld: set
    corrections: set  # Of (entry, version, whether the reason is given).


@dataclass
class Member:
    role: str
    is_active: bool = True
    is_removed: bool = False
    erase_at: datetime | None = None
    is_erased: bool = False
    removals: int = 0
    erasures: int = 0
    served: set = field(default_factory=set)  # To them or any agent of theirs: memories, and (entry, version).


@dataclass
class Memory:
    writer: Who
    lesson: Lesson
    written_at: datetime
    expires_at: datetime | None = None
    one_off_in: str | None = None  # The env, or "" for a one-off that was learned in none.
    is_open: bool = False
    sightings: int = 0  # The independent ones.
    recalled_at: datetime | None = None
    archived_at: datetime | None = None
    is_flagged: bool = False
    is_kept: bool = False  # A person has written or changed it.
    is_put_away: bool = False  # The last that they did was to archive it.
    deleted_from: datetime | None = None  # What its owner was told.
    written_from: set = field(default_factory=set)
    wordings: set = field(default_factory=set)

    @property
    def has_limits(self):
        return self.one_off_in is not None or self.lesson != Lesson(self.lesson.text)

    @property
    def audience(self):
        return Who(self.writer.member) if self.is_open else self.writer

    def handled_by(self, who):
        if not who.agent:
            self.is_kept, self.is_put_away = True, False

    def is_heard_by(self, who):
        return who.member == self.writer.member and (not who.agent or self.audience.agent in ("", who.agent))


@dataclass
class Version:
    lesson: Lesson
    expires_at: datetime
    published_at: datetime
    is_retracted: bool = False


@dataclass
class Entry:
    collection: str
    versions: list
    is_disabled: bool = False
    disablings: int = 0


@dataclass
class Promotion:
    proposer: Who
    collection: str
    lesson: Lesson
    expires_at: datetime | None
    entry: str = ""
    base: int = 0
    source: str = ""
    status: str = "draft"
    revision: int = 1
    rule: str = ""  # As it was at submission.
    submitted_at: datetime | None = None
    signers: set = field(default_factory=set)
    contributors: set = field(default_factory=set)
    wordings: set = field(default_factory=set)

    @property
    def is_open(self):
        return self.status in ("draft", "in_review")


@dataclass
class Debt:
    """What is owed to a reader of one version, should it be retracted."""

    packs: int = 3
    sessions: set = field(default_factory=set)
