"""What a snapshot holds that has been erased since. People go on erasing while it is restored."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from governance.models import Agent, Member
from governance.snapshots.restore_in_place import Restore
from memory.erasure.redaction import Eraser
from memory.lessons import text_digest
from memory.models import Memory, Tombstone
from memory.remarks import ERASED


class ErasedSince:
    def __init__(self, restore: Restore) -> None:
        self._restore, self._tombstone_count = restore, 0
        rows = restore.archive.rows(Memory._meta.label_lower)
        self._twins = {row["id"]: (row["merged_into_id"], row["lent_tags"]) for row in rows if row["merged_into_id"]}
        restore.lookup.prepare(Memory, "id", "text_digest")
        self.ids: set[UUID] = set()
        self._buried: dict[str, set[UUID]] = defaultdict(set)  # The audiences in which each text was erased.
        self._words: dict[tuple[UUID, str], set[str]] = defaultdict(set)  # By owner and partition.
        self._erasers: dict[tuple[UUID, str], Eraser] = {}
        self._lent_tags: dict[str, set[str]] = defaultdict(set)

    def refresh(self) -> None:
        """What it then knows of an owner stays true for as long as their private data is locked."""
        self.audiences = defaultdict(set, {pk: {pk} for pk in Member.objects.values_list("pk", flat=True)})
        for pk, owner in Agent.objects.values_list("pk", "owner"):
            self.audiences[owner].add(pk)
        self._erased_owners = set(Member.objects.erased().values_list("pk", flat=True))
        if (count := Tombstone.objects.count()) != self._tombstone_count:
            self._tombstone_count = count
            self._read_tombstones()

    def without(self, memories: Sequence[Memory]) -> list[Memory]:
        """The others, less the tags that an erased twin lent them, and a quote that is an erased text."""
        kept = [memory for memory in memories if not self._is_erased(memory)]
        for memory in kept:
            memory.tags = [tag for tag in memory.tags if tag not in self._lent_tags.get(str(memory.pk), ())]
            if self._is_buried(text_digest(memory.quote, self._restore.actor.workspace, memory.partition), memory):
                memory.quote = ERASED
        return kept

    def eraser_for(self, owner: UUID, partition: str) -> Eraser:
        if (owner, partition) not in self._erasers:
            self._erasers[owner, partition] = Eraser(self._words[owner, partition])
        return self._erasers[owner, partition]

    def _is_erased(self, memory: Memory) -> bool:
        """An erased text can also be another memory's wording before an edit."""
        is_owner_gone = memory.owner_id in self._erased_owners
        return is_owner_gone or memory.pk in self.ids or self._is_buried(memory.text_digest, memory)

    def _is_buried(self, digest: str, memory: Memory) -> bool:
        return not self.audiences[memory.owner_id].isdisjoint(self._buried.get(digest, ()))

    def _read_tombstones(self) -> None:
        new = set(Tombstone.objects.values_list("memory_id", flat=True)) - self.ids
        self.ids |= new
        since = Tombstone.objects.filter(memory_id__in=new, created_at__gte=self._restore.archive.taken_at)
        texts = list(since.filter(is_spoken=False).values_list("text_digest", "audience"))
        for digest, audience in texts:
            self._buried[digest].add(audience)
        find = self._restore.lookup.find
        for memory in [*find(Memory, "id", new), *find(Memory, "text_digest", dict(texts))]:
            if self._is_erased(memory):
                self._words[memory.owner_id, memory.partition].add(memory.text)
                self._erasers.pop((memory.owner_id, memory.partition), None)
        for erased in map(str, new):
            heir = erased
            while heir in self._twins:
                heir = self._twins[heir][0]
                self._lent_tags[heir].update(self._twins[erased][1])
