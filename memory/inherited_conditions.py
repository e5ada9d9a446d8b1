"""An agent that writes down what it was served must not free it of its limits, or of the person's words."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from uuid import UUID

from django.utils import timezone

from governance import conditions
from governance.actors import Actor
from language.environments import is_production
from language.sentences import sentences
from language.terms import query_terms
from memory.echoes import Echo
from memory.lessons import fingerprint, set_context
from memory.models import Memory
from memory.remarks import Remark, added_to, copied
from search.similarity.same_matter import restates, share_in_common

MAX_SENTENCES = 200
LONGEST_TRANSLATED = 2000
# Long after a text has expired, no agent still has it before it, and writing the lesson is learning it again.
STILL_IN_MIND = timedelta(days=30)


@dataclass(frozen=True, kw_only=True)
class Original:
    """A served text, with where and until when it holds."""

    document: UUID
    text: str
    applies_when: list[str]
    not_when: list[str]
    expires_at: datetime | None
    partition: str | None = None  # Knowledge is in every one.
    one_off: Memory | None = None
    said: Sequence[Remark] = ()
    env: str = ""  # Where it was learned, unless that was production.

    @cached_property
    def is_conditional(self) -> bool:
        return bool(self.one_off or self.said or self.env or self.applies_when or self.not_when)

    def is_restated_by(self, memory: Memory) -> bool:
        if memory.pk == self.document or (memory.partition and self.partition not in (None, memory.partition)):
            return False
        ours = set(query_terms(memory.text))
        nearest = max(self._parts, key=lambda part: share_in_common(ours, self._parts[part]))
        # A translation shares few words with any part. Comparing by meaning is slow, so it is kept for conditions.
        parts = [nearest, *([self.text] if nearest != self.text and len(self.text) <= LONGEST_TRANSLATED else [])]
        return any(restates(memory.text, part, by_meaning=self.is_conditional) for part in parts)

    @cached_property
    def _parts(self) -> dict[str, set[str]]:
        return {part: set(query_terms(part)) for part in [self.text, *sentences(self.text)[:MAX_SENTENCES]]}


Finder = Callable[[Actor, Set[UUID]], Iterable[Original]]
_finders: list[Finder] = []


def finds_originals(finder: Finder) -> Finder:
    """For an app above this one that serves texts of its own."""
    _finders.append(finder)
    return finder


@finds_originals
def _memories_among(actor: Actor, documents: Set[UUID]) -> Iterator[Original]:
    for each in Memory.objects.visible_to(actor).filter(pk__in=documents).order_by("-temporary", "created_at"):
        env = conditions.value_of("env", each.context, actor.workspace.aliases)
        yield Original(
            document=each.pk,
            text=each.text,
            applies_when=each.applies_when,
            not_when=each.not_when,
            expires_at=each.expires_at,
            partition=each.partition,
            one_off=each if each.temporary else None,
            said=each.said,
            env=env if env and not is_production(env) else "",
        )


def inherit_conditions(actor: Actor, memories: Sequence[Memory], echoes: Sequence[Echo | None]) -> None:
    """Give each of these unsaved memories the limits that it has dropped."""
    pairs = zip(memories, echoes, strict=True)
    wanting = [(memory, echo.origins) for memory, echo in pairs if echo and _could_inherit(memory)]
    documents = {document for _memory, origins in wanting for document in origins}
    if actor.is_person or not documents:
        return
    originals = [original for find in _finders for original in find(actor, documents)]
    for memory, origins in wanting:
        if restated := [each for each in originals if each.document in origins and each.is_restated_by(memory)]:
            _inherit(memory, restated)
            fingerprint(memory, actor.workspace)


def _could_inherit(memory: Memory) -> bool:
    return not memory.temporary and not (memory.expires_at and (memory.applies_when or memory.not_when))


def _inherit(memory: Memory, restated: Sequence[Original]) -> None:
    memory.said = added_to(memory.said, (one for each in restated for one in copied(each.said, of=each.document)))
    if all(each.env for each in restated):
        set_context(memory, {**memory.context, "env": restated[0].env})
    ends = [each.expires_at for each in restated if each.expires_at]
    if memory.expires_at is None and len(ends) == len(restated) and max(ends) > timezone.now() - STILL_IN_MIND:
        memory.expires_at = max(ends)
    original = next((each for each in restated if each.one_off or each.applies_when or each.not_when), None)
    if original is None or memory.applies_when or memory.not_when:
        return
    memory.applies_when, memory.not_when = original.applies_when, original.not_when
    if one_off := original.one_off:
        memory.temporary, memory.expires_at = True, one_off.expires_at
        memory.quote = memory.quote or one_off.quote
        set_context(memory, one_off.context)
