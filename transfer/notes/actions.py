"""Keeping an agent's memories in step with its own notes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import audit, conditions, limits
from governance.actors import Actor, private_action
from governance.errors import Conflict, Forbidden, Invalid, about_item
from governance.models import Scope
from memory.actions.archive import archive, unarchive
from memory.actions.attach_remarks import attach_remarks
from memory.actions.edit import edit_memory
from memory.actions.erase import store_tombstones
from memory.actions.qualify import SpokenLimits, link
from memory.actions.remember import MAX_BATCH, remember_all, require_small_batch
from memory.actions.sessions import is_paused
from memory.lessons import Lesson
from memory.models import AgentNote, Memory, Pause, Provenance, Tombstone
from memory.person_written import decided_by_owner
from memory.verbs import Verb
from search.similarity.same_matter import restates
from transfer.imports.erased_texts import Erasures
from transfer.notes.changes import Change, ChangeInput, Written, edits_among, read_change
from transfer.notes.retracted import flag_repeats

MAX_REMOVED = 1_000


@dataclass(frozen=True)
class Synced:
    added: int = 0
    edited: int = 0
    removed: int = 0
    paused: bool = False


def sync_notes(*, actor: Actor, changes: Sequence[ChangeInput]) -> Synced:
    """A new note becomes a memory, an edit updates it and a deletion archives it. Sending them again does nothing."""
    actor.require(Scope.REMEMBER)
    if actor.is_person:
        raise Forbidden(_("Only an agent has notes of its own. Import yours."), code="agent_required")
    _require_few(sum(len(each.added) for each in changes), MAX_BATCH)
    _require_few(sum(len(each.removed) for each in changes), MAX_REMOVED)
    require_small_batch(sum(len(note["text"]) for each in changes for note in each.added))
    read = []
    for position, given in enumerate(changes):
        with about_item(f"changes.{position}"):
            read.append(read_change(actor, given))
    _require_few(sum(len(each.written) for each in read), MAX_BATCH)
    return _sync(actor=actor, changes=read)


def _require_few(count: int, limit: int) -> None:
    if count > limit:
        raise Invalid(_("A batch holds at most %(limit)d notes.") % {"limit": limit}, field="changes")


@private_action
def _sync(*, actor: Actor, changes: Sequence[Change]) -> Synced:
    paused, erasures = is_paused(actor), Erasures.of(actor)
    keys = {key for each in changes for key in (*each.removed, *(note.key for note in each.written))}
    rows = list(AgentNote.objects.filter(key__in=keys).select_related("memory").order_by("pk"))
    known = {row.key for row in rows} | erasures.among(keys)
    removed = {key for each in changes for key in each.removed}
    gone = [row for row in rows if row.key in removed]
    written = [note for each in changes for note in each.written if note.key not in known]
    edits = edits_among(written, gone)
    buried = _bury_edits_of_erased(changes, [note for note in written if note not in edits], erasures)

    heard = [each for each in changes if not (paused or _was_paused(actor, each))]
    wanted = {note for each in heard for note in each.written} - buried
    written = [
        note for note in written if note in wanted and not any(map(erasures.holds, {note.lesson.text, note.said}))
    ]
    AgentNote.objects.filter(pk__in=[row.pk for row in gone]).delete()
    _store(actor, written, edits)

    # An edit that may not be stored is no deletion.
    refused = {old.key for new, old in edits.items() if new not in written}
    deleted = {key for each in heard for key in each.removed} - refused
    unwritten = Memory.objects.filter(pk__in=[row.memory_id for row in gone if row.key in deleted], notes=None)
    archive(actor, list(unwritten.at_hand().filter(source=Provenance.NOTES).exclude(decided_by_owner())))

    edited = sum(note in edits for note in written)
    if actor.agent and (written or gone or buried):
        audit.record(actor, Verb.NOTES_CHANGED, actor.agent, count=len(written) + len(gone) - edited)
    return Synced(len(written) - edited, edited, len(gone) - edited, paused)


def _was_paused(actor: Actor, change: Change) -> bool:
    at = change.occurred_at
    return Pause.objects.filter(owner=actor.member, created_at__lte=at, ended_at__gt=at).exists()


def _bury_edits_of_erased(changes: Sequence[Change], new: Sequence[Written], erasures: Erasures) -> set[Written]:
    """What takes the place of an erased note may be its next wording, and no text is left to compare it with."""
    buried = set()
    for change in changes:
        if erased := Tombstone.objects.filter(text_digest__in=erasures.among(change.removed)).first():
            buried |= (heirs := set(change.written).intersection(new))
            store_tombstones(erased.memory_id, erased.audience, [{"text_digest": n.key} for n in heirs], timezone.now())
    return buried


def _store(actor: Actor, written: Sequence[Written], edits: Mapping[Written, AgentNote]) -> None:
    spoken, memories, fresh = SpokenLimits(actor), {}, {}
    for note in written:
        earlier = edits[note].memory if note in edits else _deleted_before(actor, note)
        if earlier and (memory := _follow(actor, earlier, note, spoken)):
            memories[note] = _place(note, memory)
        else:
            fresh[note] = spoken.attached_to(_limited_as(earlier, note.lesson) if earlier else note.lesson)
    limits.spend_writes(actor, len(memories))
    results = remember_all(actor=actor, batch=[lesson for lesson, _turns in fresh.values()]) if fresh else []
    for (note, (_lesson, turns)), result in zip(fresh.items(), results, strict=True):
        link(result.memory, turns)
        memories[note] = _place(note, result.memory)
    flag_repeats(actor, [memory for note, memory in memories.items() if memory.text_digest == note.digest])


def _deleted_before(actor: Actor, note: Written) -> Memory | None:
    """Deleting a note and writing it again must not free it of its limits."""
    same = Memory.objects.archived().filter(agent=actor.agent, source=Provenance.NOTES, text_digest=note.digest)
    context, aliases = note.lesson.context, actor.workspace.aliases
    return next((each for each in same if not conditions.projects_differ(each.context, context, aliases)), None)


def _follow(actor: Actor, memory: Memory, note: Written, spoken: SpokenLimits) -> Memory | None:
    """The memory, brought up to date with its note. None if the note needs a memory of its own."""
    is_reworded = memory.text_digest != note.digest
    # Only its owner can take a flag off, so a note that no longer says what was retracted starts again.
    if is_reworded and memory.flagged_for and not restates(note.lesson.text, memory.text, by_meaning=False):
        return None
    if Memory.objects.filter(decided_by_owner(), pk=memory.pk).exists():
        return memory
    if is_reworded and (memory.merged_into_id or memory.source != Provenance.NOTES or memory.notes.exists()):
        return None
    if memory.archived_at and not memory.merged_into_id:
        unarchive(actor, [memory])
    if not is_reworded:
        return memory
    lesson, turns = spoken.attached_to(_limited_as(memory, note.lesson))
    names = ["text", "kind", *(["session", "occurred_at"] if lesson.session else [])]
    names += ["applies_when", "not_when", *([] if memory.temporary else ["quote", "temporary"])]
    names += ["context"] if lesson.temporary and not memory.temporary else []
    with suppress(Conflict, Invalid):
        memory = edit_memory(actor=actor, memory=memory, **{name: getattr(lesson, name) for name in names})
        link(memory, turns)
        attach_remarks(actor, [memory])
        memory.save(update_fields=["said"])
        return memory
    return None


def _limited_as(memory: Memory, lesson: Lesson) -> Lesson:
    """A note that has lost a limit in an edit stays limited."""
    return replace(
        lesson,
        quote=memory.quote,
        context=memory.context if memory.temporary else lesson.context,
        applies_when=memory.applies_when or lesson.applies_when,
        not_when=memory.not_when or lesson.not_when,
        temporary=memory.temporary or lesson.temporary,
        expires_at=memory.expires_at or lesson.expires_at,
    )


def _place(note: Written, memory: Memory) -> Memory:
    AgentNote.objects.create(
        memory=memory,
        key=note.key,
        file=note.file,
        text=note.lesson.text,
        project=note.project,
        is_global=note.is_global,
    )
    return memory
