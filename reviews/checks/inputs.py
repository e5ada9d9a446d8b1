"""Everything that the checks look at, as plain data."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self
from uuid import UUID

from governance.condition_overlap import Terms
from governance.conditions import Aliases, Context
from knowledge.models import Content
from knowledge.sections import Section
from reviews.statements import Statement, split

# Every source is compared with what is said of it, so a long draft must not be read whole for each.
SAID_BEYOND_SOURCE = 5000


@dataclass(frozen=True, kw_only=True)
class SourceText(Terms):
    """What reviewers are shown of one source memory."""

    id: UUID
    excerpt: str
    quote: str = ""
    said: Sequence[str] = ()
    context: Context = field(default_factory=dict)
    also_learned_in: Sequence[Context] = ()
    is_preference: bool = False
    is_a_case: bool = False
    temporary: bool = False
    independent: int = 1
    is_flagged: bool = False

    @property
    def contexts(self) -> list[Context]:
        return [self.context, *self.also_learned_in]


@dataclass(frozen=True, kw_only=True)
class Neighbour(Terms):
    """A live entry on the same matter, or with no `entry`, a draft that is in review."""

    entry: UUID | None = None
    promotion: UUID | None = None
    title: str
    body: str
    cosine: float = 0

    @classmethod
    def of(cls, content: Content, **which: Any) -> Self:
        terms = content.terms
        return cls(
            title=content.title, body=content.body, applies_when=terms.applies_when, not_when=terms.not_when, **which
        )


@dataclass(frozen=True, kw_only=True)
class Retracted:
    """A retracted version. Its body is empty once it has been purged."""

    entry: UUID
    body: str
    digest: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class CheckInput(Terms):
    """One revision, with all that it is checked against."""

    title: str
    body: str
    triggers: Sequence[str] = ()
    sources: Sequence[SourceText] = ()
    citations: Mapping[str, Sequence[UUID]] = field(default_factory=dict)
    inherited: frozenset[str] = frozenset()  # Statements that the entry being changed already makes.
    held_to: Sequence[str] = ()  # The conditions of that entry.
    template: Sequence[Section] = ()
    neighbours: Sequence[Neighbour] = ()
    retractions: Sequence[Retracted] = ()
    cosine: Callable[[str, str], float] = field(default=lambda one, other: 0)
    aliases: Aliases = field(default_factory=dict)

    @cached_property
    def statements(self) -> list[Statement]:
        return split(self.body)

    @cached_property
    def uncited(self) -> list[Statement]:
        return [each for each in self.statements if not self.citations.get(each.key) and each.key not in self.inherited]

    def citing(self, source: SourceText) -> list[Statement]:
        """A source that nothing cites may have been rewritten past recognition, into any uncited statement."""
        return self._citing.get(source.id) or self.uncited

    @cached_property
    def _citing(self) -> dict[UUID, list[Statement]]:
        citing = defaultdict(list)
        for statement in self.statements:
            for source in dict.fromkeys(self.citations.get(statement.key, ())):
                citing[source].append(statement)
        return dict(citing)

    @cached_property
    def sources_in_use(self) -> list[SourceText]:
        return [source for source in self.sources if self.citing(source)]

    def drawing_on(self, source: SourceText) -> list[Statement]:
        """Someone may have added its qualifier as a sentence of its own, which then cites nothing."""
        return sorted({*self.citing(source), *self.uncited}, key=lambda statement: statement.number)

    def said_of(self, source: SourceText) -> str:
        """What the draft says in this source's name, with the title and headings that qualify it."""
        parts = [self.title, *(text for each in self.citing(source) for text in (*each.headings, each.text))]
        said = "\n".join(dict.fromkeys([*parts, *(each.text for each in self.uncited)]))
        return said[: len(source.excerpt) + SAID_BEYOND_SOURCE]
