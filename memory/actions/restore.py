"""Putting back a snapshot's memories that are missing or have changed. Nothing newer is deleted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, islice
from typing import Any
from uuid import UUID

from django.db.models import Model, Q
from django.utils import timezone

from governance import audit
from governance.actors import SystemActor, private_action
from governance.console.links import page_path
from governance.db import locks
from governance.events import announce
from governance.models import Member, NoticeKind
from governance.notices.inbox import notify
from governance.snapshots.restore_in_place import Restore
from governance.snapshots.tables import StatisticsUpdater
from governance.sweeps.secrets import remasked
from governance.tenancy import workspace_scope
from memory import lessons
from memory.actions.archive import unarchive
from memory.actions.edit import compare_afresh
from memory.actions.merge import reindex, release_twins, unmerge
from memory.erasure.copies import blank_in_memories
from memory.erasure.redaction import Eraser
from memory.erasure.since_snapshot import ErasedSince
from memory.events import MemoriesEchoed, MemoriesRestored
from memory.models import AgentNote, EarlierWording, Event, Memory, Origin, Sighting
from memory.remarks import ERASED, RemarkSources
from memory.verbs import Verb
from search import index
from search.similarity.same_matter import restates

TEXTS = (*Memory.WORDING, "tags", "context", "evidence")
# Not who may read it, nor whether a retraction has flagged it: those stay as they are now.
CONTENT = (*TEXTS, "kind", "layer", "confidence", "temporary", "expires_at", "pinned", "speaker", "occurred_at")
IN_A_TRANSACTION = 100

# The apps above add the tables that they restore on `MemoriesRestored`.
kept_with_memories: list[type[Model]] = [Sighting, EarlierWording, Origin, AgentNote]


def restore_memories(restore: Restore) -> Iterator[float]:
    erased, growth, done = ErasedSince(restore), StatisticsUpdater(Memory, Sighting, *index.TABLES, waits=False), 0
    for memories in restore.archive.instances(Memory):
        with workspace_scope(restore.actor.workspace.pk):
            differing = _differing(memories, erased)
        if differing and not restore.is_preview:
            for model in kept_with_memories:
                restore.lookup.prepare(model, "memory_id")
        for (owner, partition), theirs in groupby(sorted(differing, key=_whose), _whose):
            while some := list(islice(theirs, IN_A_TRANSACTION)):
                step = _Step(restore, erased, owner, partition)
                step.take(actor=restore.actor, memories=some)
                growth.by(len(step.returned))
        yield (done := done + len(memories)) / restore.archive.count(Memory)


def _whose(memory: Memory) -> tuple[UUID, str]:
    return memory.owner_id, memory.partition


def _differing(memories: Sequence[Memory], erased: ErasedSince) -> list[Memory]:
    """A first look, which takes no lock."""
    erased.refresh()
    present, unerased = Memory.objects.in_bulk([memory.pk for memory in memories]), set(erased.without(memories))
    return [
        then
        for then in memories
        if (
            _differences(present[then.pk], then)
            if then.pk in present
            else not then.merged_into_id or then not in unerased
        )
    ]


@dataclass
class _Step:
    """One transaction, which puts a few of one owner's memories back whole."""

    restore: Restore
    erased: ErasedSince
    owner: UUID
    partition: str
    returned: set[UUID] = field(default_factory=set)
    rewritten: set[UUID] = field(default_factory=set)
    reworded: set[UUID] = field(default_factory=set)
    changed: set[UUID] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.actor, self.counts = self.restore.actor, self.restore.counts

    @private_action
    def take(self, *, actor: SystemActor, memories: Sequence[Memory]) -> None:
        if not self.restore.is_preview:
            locks.lock_private(self.owner)
            self.erased.refresh()
        wanted = self.erased.without(memories)
        self.counts["memories_erased"] += len(memories) - len(wanted)
        present = Memory.objects.in_bulk([memory.pk for memory in wanted])
        self._put_back([then for then in wanted if then.pk not in present and not then.merged_into_id])
        # What its owner has rewritten since the restore was asked for is newer than the wish to go back.
        since = EarlierWording.objects.filter(memory__in=present, created_at__gte=self.restore.job.created_at)
        left = set(since.values_list("memory", flat=True))
        for then in wanted:
            if then.pk in present and then.pk not in left:
                self._change_back(present[then.pk], then)
        if restored := self.returned | self.changed:
            eraser = self.erased.eraser_for(self.owner, self.partition)
            self._restore_their_records(eraser)
            if eraser.wordings:
                blank_in_memories(eraser, Memory.objects.filter(pk__in=restored))
            owner, path = Member.objects.get(pk=self.owner), page_path(actor, "restored-memories")
            notify(actor, NoticeKind.MEMORIES_RESTORED, owner, path=path, to=Q(pk=owner.pk), is_public=False)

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
                and {memory.audience, memory.agent_id or memory.owner_id} <= self.erased.audiences[memory.owner_id]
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

    def _restore_their_records(self, eraser: Eraser) -> None:
        find = partial(self.restore.lookup.find, column="memory_id", values=self.returned | self.reworded)
        sightings, origins = find(Sighting), find(Origin)
        remaining = [each.pk for each in sightings if each.memory_id in self.rewritten and not each.is_superseded]
        Sighting.objects.filter(pk__in=remaining).update(is_superseded=False)
        unerased = [each for each in sightings if each.merged_from not in self.erased.ids]
        Sighting.objects.bulk_create(self._theirs(unerased, eraser, "quote", "evidence"), ignore_conflicts=True)
        EarlierWording.objects.bulk_create(self._theirs(find(EarlierWording), eraser, *Memory.WORDING))
        AgentNote.objects.bulk_create(self._theirs(find(AgentNote), eraser, "file", "text"))
        # An owner who cleared a memory did so for its later wording.
        uncleared = [each for each in origins if each.memory_id in self.reworded and not each.is_cleared]
        for origin in uncleared:
            Origin.objects.filter(memory=origin.memory_id, document=origin.document).update(is_cleared=False)
        announce(MemoriesRestored(self.actor, self.restore.lookup, self.returned, eraser))
        if restored := [*uncleared, *Origin.objects.bulk_create(self._theirs(origins, eraser))]:
            announce(MemoriesEchoed(self.actor, restored))  # What they echoed may have been retracted since.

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
    gone = RemarkSources("event", events - set(map(str, whole)))
    for memory in memories:
        memory.said = remasked(gone.erased_from(memory.said))


def _differences(now: Memory, then: Memory) -> dict[str, Any]:
    changes = {name: getattr(then, name) for name in CONTENT if getattr(then, name) != getattr(now, name)}
    for name in ("quote", "evidence"):
        if ERASED in str(getattr(now, name)):
            changes.pop(name, None)
    return changes | ({"archived_at": None} if now.archived_at and not then.archived_at else {})
