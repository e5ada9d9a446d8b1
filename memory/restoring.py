"""Putting back a snapshot's memories that are missing or have changed. Nothing newer is deleted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any
from uuid import UUID

from django.utils import timezone

from governance import audit
from governance.events import announce
from governance.models import Agent, Member
from governance.snapshotting.restoring import Restore
from governance.snapshotting.tables import Growth
from governance.sweeping.remasking import remasked
from memory import lessons
from memory.actions.archive import unarchive
from memory.actions.edit import compare_afresh
from memory.actions.merge import reindex, release_twins, unmerge
from memory.erasing import Eraser
from memory.events import MemoriesEchoed, MemoriesRestored
from memory.models import EarlierWording, Event, Memory, Origin, Sighting, Tombstone
from memory.said import ERASED, Whence
from memory.verbs import Verb
from search import index
from search.similarity import restates

TEXTS = (*Memory.WORDING, "tags", "context", "evidence")
# Not who may read it, nor whether a retraction has flagged it: those stay as they are now.
CONTENT = (*TEXTS, "kind", "layer", "confidence", "temporary", "expires_at", "pinned", "speaker", "occurred_at")


@dataclass
class MemoryRestore:
    restore: Restore
    returned: set[UUID] = field(default_factory=set)
    rewritten: set[UUID] = field(default_factory=set)
    reworded: set[UUID] = field(default_factory=set)
    erased_twins: set[UUID] = field(default_factory=set)
    changed: set[UUID] = field(default_factory=set)
    erased_words: dict[tuple[UUID, str], set[str]] = field(default_factory=dict)  # By owner and partition.

    def __post_init__(self) -> None:
        self.actor, self.archive, self.counts = self.restore.actor, self.restore.archive, self.restore.counts
        self.growth = Growth(Memory, *index.TABLES)
        self.audiences = defaultdict(set, {pk: {pk} for pk in Member.objects.values_list("pk", flat=True)})
        for pk, owner in Agent.objects.values_list("pk", "owner"):
            self.audiences[owner].add(pk)
        self.erased_owners = set(Member.objects.erased().values_list("pk", flat=True))

    def run(self) -> None:
        erased_tags = self._tags_lent_by_the_erased()
        for memories in self.archive.instances(Memory):
            for memory in memories:
                memory.tags = [tag for tag in memory.tags if tag not in erased_tags.get(str(memory.pk), ())]
            self._restore(memories)
        if self.returned or self.reworded:
            self._restore_their_records()
        if restored := self.returned | self.changed:
            self._erase_again_from(restored)

    def _erase_again_from(self, restored: set[UUID]) -> None:
        for (owner, partition), words in self.erased_words.items():
            if owner not in self.erased_owners:
                theirs = Memory.objects.filter(pk__in=restored, owner=owner, partition=partition)
                Eraser(words).blank_in_memories(theirs)

    def _tags_lent_by_the_erased(self) -> dict[str, set[str]]:
        rows = self.archive.rows(Memory._meta.label_lower)
        twins = {row["id"]: (row["merged_into_id"], row["lent_tags"]) for row in rows if row["merged_into_id"]}
        self.erased_twins = set(Tombstone.objects.filter(memory_id__in=twins).values_list("memory_id", flat=True))
        tags = defaultdict(set)
        for erased in map(str, self.erased_twins):
            heir = erased
            while heir in twins:
                heir = twins[heir][0]
                tags[heir].update(twins[erased][1])
        return tags

    def _restore(self, memories: Sequence[Memory]) -> None:
        present = Memory.objects.in_bulk([memory.pk for memory in memories])
        differing = [then for then in memories if then.pk not in present or _differences(present[then.pk], then)]
        wanted = self._not_erased(differing)
        self.counts["memories_erased"] += len(differing) - len(wanted)
        self._put_back([then for then in wanted if then.pk not in present and not then.merged_into_id])
        for then in wanted:
            if then.pk in present:
                self._change_back(present[then.pk], then)

    def _not_erased(self, memories: Sequence[Memory]) -> list[Memory]:
        """An erased text can also be another memory's quote, or its wording before an edit."""
        ids = set(Tombstone.objects.filter(memory_id__in=[each.pk for each in memories]).values_list("memory_id"))
        quotes = {each.pk: lessons.text_digest(each.quote, self.actor.workspace, each.partition) for each in memories}
        digests = [*quotes.values(), *(memory.text_digest for memory in memories)]
        since = Tombstone.objects.filter(text_digest__in=digests, created_at__gte=self.archive.taken_at)
        buried = defaultdict(set)
        for digest, audience in since.filter(is_spoken=False).values_list("text_digest", "audience"):
            buried[digest].add(audience)
        kept = []
        for memory in memories:
            theirs = self.audiences[memory.owner_id]
            if (memory.pk,) in ids or memory.owner_id in self.erased_owners or buried[memory.text_digest] & theirs:
                self.erased_words.setdefault((memory.owner_id, memory.partition), set()).add(memory.text)
                continue
            if buried[quotes[memory.pk]] & theirs:
                memory.quote = ERASED
            kept.append(memory)
        return kept

    def _put_back(self, memories: Sequence[Memory]) -> None:
        """One whose lesson has been learned again meanwhile is not missing."""
        for memory in memories:
            self._mask(memory)
        same_text = Memory.objects.filter(text_digest__in=[each.text_digest for each in memories], merged_into=None)
        taken = set(same_text.values_list("audience", "text_digest", "terms_digest"))
        missing = []
        for memory in memories:
            key = (memory.audience, memory.text_digest, memory.terms_digest)
            if (
                key not in taken
                and {memory.audience, memory.agent_id or memory.owner_id} <= self.audiences[memory.owner_id]
            ):
                taken.add(key)
                memory.is_compared, memory.archived_at = False, memory.archived_at and timezone.now()
                missing.append(memory)
        self.counts["memories_missing"] += len(missing)
        if missing and not self.restore.is_preview:
            _keep_what_may_be_said_again(missing)
            Memory.objects.bulk_create(missing)
            index.add([lessons.as_document(memory, self.actor.workspace) for memory in missing])
            index.retire([memory.pk for memory in missing if memory.archived_at])
            audit.record_all(self.actor, [(Verb.RESTORED, memory, {"was_missing": True}) for memory in missing])
            self.growth.by(len(missing))
            self.returned.update(memory.pk for memory in missing)

    def _change_back(self, memory: Memory, then: Memory) -> None:
        then.audience = memory.audience
        self._mask(then)
        if not (changes := _differences(memory, then)) or then.duplicate():
            return
        self.counts["memories_changed"] += 1
        if self.restore.is_preview:
            return
        self.changed.add(memory.pk)
        if "archived_at" in changes:
            (unmerge if memory.merged_into_id else unarchive)(self.actor, [memory])
        if changes.keys() & Memory.WORDING:
            EarlierWording.objects.create(memory=memory, **memory.wording)
            compare_afresh(memory)
            self.reworded.add(memory.pk)
        is_rewritten = "text" in changes and not restates(memory.text, then.text)
        is_another_lesson = is_rewritten or memory.terms_digest != then.terms_digest
        lessons.set_context(memory, then.context)
        vars(memory).update({name: changes[name] for name in CONTENT if name in changes})
        lessons.fingerprint(memory, self.actor.workspace)
        memory.save()
        if is_another_lesson:
            release_twins(self.actor, memory)
        if is_rewritten:
            memory.sightings.update(is_superseded=True)
            self.rewritten.add(memory.pk)
        if changes.keys() - {"archived_at"}:
            reindex(self.actor, memory)
        audit.record(self.actor, Verb.RESTORED, memory, changed=dict.fromkeys(sorted(changes), True))

    def _restore_their_records(self) -> None:
        eraser = Eraser(chain(*self.erased_words.values()))
        for sightings in self.archive.instances(Sighting):
            standing = [each.pk for each in sightings if each.memory_id in self.rewritten and not each.is_superseded]
            Sighting.objects.filter(pk__in=standing).update(is_superseded=False)
            unerased = [each for each in sightings if each.merged_from not in self.erased_twins]
            Sighting.objects.bulk_create(self._theirs(unerased, eraser, "quote", "evidence"), ignore_conflicts=True)
        for wordings in self.archive.instances(EarlierWording):
            EarlierWording.objects.bulk_create(self._theirs(wordings, eraser, *Memory.WORDING))
        for origins in self.archive.instances(Origin):
            # An owner who cleared a memory did so for its later wording.
            uncleared = [each for each in origins if each.memory_id in self.reworded and not each.is_cleared]
            for origin in uncleared:
                Origin.objects.filter(memory=origin.memory_id, document=origin.document).update(is_cleared=False)
            if restored := [*uncleared, *Origin.objects.bulk_create(self._theirs(origins, eraser))]:
                announce(MemoriesEchoed(self.actor, restored))  # What they echoed may have been retracted since.
        announce(MemoriesRestored(self.actor, self.archive, self.returned, eraser))

    def _theirs(self, rows: Sequence[Any], eraser: Eraser, *texts: str) -> list[Any]:
        theirs = [row for row in rows if row.memory_id in self.returned]
        for row in theirs:
            vars(row).update({name: remasked(getattr(row, name)) for name in texts})
            if "quote" in texts and eraser.is_all_of(row.quote):
                row.quote = ERASED
        return theirs

    def _mask(self, memory: Memory) -> None:
        """Mask it again: the snapshot may be older than a pattern that finds one of its secrets."""
        vars(memory).update({name: remasked(getattr(memory, name), by_name=name == "context") for name in TEXTS})
        lessons.fingerprint(memory, self.actor.workspace)


def _keep_what_may_be_said_again(memories: Sequence[Memory]) -> None:
    """Only words whose message is still here, whole. Whether the others were erased since cannot be told."""
    events = {remark.get("event") for memory in memories for remark in memory.said}
    whole = Event.objects.filter(pk__in=events - {None}, is_redacted=False).values_list("pk", flat=True)
    gone = Whence("event", events - set(map(str, whole)))
    for memory in memories:
        memory.said = remasked(gone.erased_from(memory.said))


def _differences(now: Memory, then: Memory) -> dict[str, Any]:
    changes = {name: getattr(then, name) for name in CONTENT if getattr(then, name) != getattr(now, name)}
    for name in ("quote", "evidence"):
        if ERASED in str(getattr(now, name)):
            changes.pop(name, None)
    return changes | ({"archived_at": None} if now.archived_at and not then.archived_at else {})
