"""Keeping what its owner has erased out of an import. Only tombstones are left to know it by."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, Self
from uuid import UUID

from django.db.models.functions import Left
from django.utils.translation import gettext as _

from gateways.mem0.labels import partition_of
from governance.actors import Actor
from governance.inputs.text import printable
from memory.erasure.redaction import DISTINCTIVE
from memory.erasure.tombstones import TombstoneFinder, digests_of, headings_of, is_loose
from memory.lessons import text_digest
from memory.models import Memory, Provenance, Tombstone, audiences_of
from memory.remarks import ERASED
from seconded_client.masking import mask
from transfer.imports.models import Item

_MOST_LINES = 20
_MOST_HEADINGS, _MEMORIES_FOR_HEADINGS, _LONGEST_HEADING = 100, 5000, 300


class Wording(NamedTuple):
    """What an item says, in one of the forms in which it may have been a memory. A part of it comes with its line."""

    line: int | None
    text: str
    partition: str


class _Tombstone(NamedTuple):
    memory: UUID
    digest: str
    created_at: datetime


def wordings_of(
    wholes: Iterable[str], others: Iterable[tuple[int | None, str]], partitions: Iterable[str]
) -> list[Wording]:
    """`wholes` are as they will be stored, and `others` as the file has them."""
    telling = [(line, text) for line, text in others if line is None or len(text.encode()) >= DISTINCTIVE]
    lines = {mask(printable(text)): line for line, text in reversed(telling)} | dict.fromkeys(wholes)
    return [Wording(line, text, partition) for text, line in lines.items() for partition in partitions]


def as_digests(wordings: Iterable[Wording], actor: Actor) -> dict[str, int | None]:
    """An item keeps these, so that a later erasure finds it."""
    return {known: line for line, text, partition in wordings for known in digests_of(text, actor.workspace, partition)}


class Erasures:
    """Some of one member's, whichever of their agents had the memory."""

    def __init__(self, actor: Actor, tombstones: Sequence[_Tombstone]) -> None:
        self._actor, self._tombstones = actor, tombstones
        self._buried = TombstoneFinder((each.digest for each in tombstones), actor.workspace)
        self._memories = {each.memory for each in tombstones}

    @classmethod
    def of(cls, actor: Actor, since: datetime | None = None) -> Self:
        theirs = Tombstone.objects.filter(audience__in=audiences_of(replace(actor, agent=None)))
        rows = theirs.filter(created_at__gte=since) if since else theirs
        return cls(actor, list(map(_Tombstone._make, rows.values_list("memory_id", "text_digest", "created_at"))))

    def later_than(self, moment: datetime) -> Self:
        """Those that have come since then. One that was under way may bear an earlier time, and is not among these."""
        known = {each for each in self._tombstones if each.created_at < moment}
        return type(self)(self._actor, [each for each in self.of(self._actor)._tombstones if each not in known])

    def leave_out(self, item: Item, wordings: Sequence[Wording]) -> None:
        """Skip the item if it says what was erased. The rest of it does not go in without those lines: one of them may
        be a step, or a condition of the others."""
        if not self._tombstones:
            return
        lines = {line for known, line in item.details["as_memories"].items() if known in self._buried.digests}
        lines |= {each.line for each in wordings if self._was_under_another_heading(each)}
        holding = {each.line for each in wordings if self._buried.is_in(each.text, each.partition)}
        if None in lines:
            item.forget(_("It was erased, and stays erased."))
        elif numbers := sorted(filter(None, lines | holding))[:_MOST_LINES]:
            why = _(
                "Part of it was erased from your memory, and stays erased. To import the rest, remove line %(lines)s."
            )
            item.forget(why % {"lines": ", ".join(map(str, numbers))})
        elif holding:
            item.forget(_("Part of it was erased from your memory, and stays erased."))

    def blank_quoting(self, items: Iterable[Item]) -> list[Item]:
        """Do to these what the erasures would have done had they found them stored. Returns those that it changed."""
        quoting = [item for item in items if self._tombstones and self._is_quoted_in(item)]
        for item in quoting:
            item.file = ERASED if self.is_quoted(item.file) else item.file
            item.forget(_("It quoted a memory that was erased."))
        return quoting

    def among(self, digests: Iterable[str]) -> set[str]:
        return set(self._buried.digests.intersection(digests))

    def holds(self, text: str) -> bool:
        """Whether it was erased, or has a line or a clause that was."""
        return bool(self.among(digests_of(text, self._actor.workspace, ""))) or self._buried.is_in(text, "")

    def is_quoted(self, text: str, partition: str = "") -> bool:
        is_telling = len(text.encode()) >= DISTINCTIVE
        is_it = is_telling and text_digest(text, self._actor.workspace, partition) in self._buried.digests
        return is_it or self._buried.is_in(text, partition, even_mid_sentence=True)

    def _is_quoted_in(self, item: Item) -> bool:
        details = dict(item.details)
        if item.memory_id in self._memories or not self._buried.digests.isdisjoint(details.pop("as_memories", ())):
            return True
        free_text = [
            details.get(name) for name in ("quote", "evidence", "said", "applies_when", "not_when", "metadata")
        ]
        # Fields that were not fetched are left to the erasure, which has had them to find.
        texts = {*_texts_in([item.file, item.text, item.reason, free_text, *map(vars(item).get, ("cells", "events"))])}
        texts |= set() if item.text.startswith(item.title.rstrip("…")) else {item.title}
        partitions = {"", partition_of(details.get("labels", {}))}
        return any(self.is_quoted(text, partition) for text in texts for partition in partitions)

    def _was_under_another_heading(self, wording: Wording) -> bool:
        """For tombstones that have no loose digest, the headings that the owner's other notes have are tried."""
        if not self._only_exact or "\n\n" in wording.text:
            return False
        bare = wording.text.rstrip(".。")
        forms = {bare, f"{bare}.", f"{bare}。", *(heading + wording.text for heading in self._headings)}
        return any(text_digest(each, self._actor.workspace, wording.partition) in self._only_exact for each in forms)

    @cached_property
    def _only_exact(self) -> set[str]:
        loosely_known = {each.memory for each in self._tombstones if is_loose(each.digest)}
        return {each.digest for each in self._tombstones if each.memory not in loosely_known}

    @cached_property
    def _headings(self) -> list[str]:
        imported = Memory.objects.visible_to(self._actor).filter(source=Provenance.IMPORT).order_by("-created_at")
        openings = imported.values_list(Left("text", _LONGEST_HEADING), flat=True)[:_MEMORIES_FOR_HEADINGS]
        counts = Counter(heading for opening in openings for heading in headings_of(opening))
        return [heading for heading, _count in counts.most_common(_MOST_HEADINGS)]


def _texts_in(value: Any) -> Iterator[str]:
    match value:
        case str() if value:
            yield value
        case list() | dict():
            for each in value.values() if isinstance(value, dict) else value:
                yield from _texts_in(each)
