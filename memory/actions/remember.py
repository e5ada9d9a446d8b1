"""Writing memories: new ones are stored, and known ones gain a sighting."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from django.utils.translation import gettext as _

from governance import audit, limits
from governance.actors import Actor, private_action
from governance.errors import Conflict, Invalid, TooLarge, about_item
from governance.inputs.text import MAX_LINES
from governance.models import Scope, Via
from governance.tenancy import workspace_scope
from memory import lessons, remarks
from memory.actions.archive import unarchive
from memory.actions.attach_remarks import attach_remarks
from memory.actions.join_roads import join_roads
from memory.actions.keep import keep
from memory.echoes import Echo, find_echoes, note_origins, queue_unsure_echoes, served_to
from memory.inherited_conditions import inherit_conditions
from memory.lessons import Lesson
from memory.models import Memory, Provenance, Session, Tombstone, audiences_of
from memory.sightings import Occasions, sighting_of
from memory.verbs import Verb
from search import index

MAX_BATCH = 500
MAX_BATCH_TEXT = 4_000_000
MAX_FACETS = 200


class Remembered(NamedTuple):
    memory: Memory
    is_new: bool


def remember(*, actor: Actor, lesson: Lesson) -> Remembered:
    return remember_all(actor=actor, batch=[lesson])[0]


def remember_all(*, actor: Actor, batch: Sequence[Lesson]) -> list[Remembered]:
    """Store lessons privately, all or none. One that is already known gains a sighting instead of a twin."""
    actor.require(Scope.REMEMBER)
    if len(batch) > MAX_BATCH:
        raise Invalid(_("A batch holds at most %(limit)d memories.") % {"limit": MAX_BATCH}, field="memories")
    require_small_batch(sum(len(lesson.text) + len(lesson.quote) for lesson in batch))
    written = []
    for position, lesson in enumerate(batch):
        with _naming(position, batch):
            written.append(build_memory(actor, lesson))
    with workspace_scope(actor.workspace.pk):
        # Comparing by meaning is the slow part, so it is done before other writers are made to wait.
        comparer = served_to(actor.member)
        echoes = find_echoes(actor.member, written, comparer)
        inherit_conditions(actor, written, echoes)
        results = store(actor=actor, written=written, echoes=echoes)
        comparer.lend_vectors([result.memory.pk for result in results if result.is_new])
        return _with_roads_joined(actor, results)


def _with_roads_joined(actor: Actor, results: list[Remembered]) -> list[Remembered]:
    """Capture may have kept the same lesson from the same session a moment before."""
    written = [each.memory for each in results if each.is_new and each.memory.source != Provenance.CAPTURE]
    quoted = {remark["session"] for memory in written for remark in memory.said if "memory" not in remark}
    if not (actor.agent and (quoted := quoted - {""})):
        return results
    for session in Session.objects.filter(pk__in=quoted):
        join_roads(actor=actor, session=session)
    now = Memory.objects.in_bulk([memory.pk for memory in written])
    joined = (now.get(each.memory.pk, each.memory) for each in results)
    return [
        Remembered(memory.survivor, is_new=False)
        if each.is_new and memory.merged_into_id
        else each._replace(memory=memory)
        for each, memory in zip(results, joined, strict=True)
    ]


def require_small_batch(characters: int) -> None:
    if characters > MAX_BATCH_TEXT:
        raise TooLarge(_("A batch holds at most %(limit)d characters. Send smaller ones.") % {"limit": MAX_BATCH_TEXT})


def build_memory(actor: Actor, lesson: Lesson) -> Memory:
    """The memory that a lesson would become: cleaned, masked, and marked if it is a one-off."""
    blank = Memory(owner=actor.member, agent=actor.agent, audience=actor.caller_id)
    blank.source = Provenance.CAPTURE if actor.via == Via.JOB else actor.via
    memory = lessons.fill_memory(blank, lesson, actor.workspace)
    memory.temporary = memory.temporary or lessons.sounds_temporary(memory)
    if memory.temporary and not (actor.is_person and memory.expires_at):
        soon = lessons.one_off_expiry(actor.workspace)
        memory.expires_at = min(soon, memory.expires_at or soon)
    lessons.fingerprint(memory, actor.workspace)
    return memory


@private_action
def store(*, actor: Actor, written: Sequence[Memory], echoes: Sequence[Echo | None]) -> list[Remembered]:
    """Save those that are new, and add a sighting to each. `echoes` has an item for each that was written."""
    _require_not_erased(actor, written)
    attach_remarks(actor, [each for each in written if each.source not in (Provenance.CAPTURE, Provenance.IMPORT)])
    known: dict[str, list[Memory]] = {memory.text_digest: [] for memory in written}
    audiences = {memory.audience for memory in written}
    for memory in Memory.objects.filter(audience__in=audiences, text_digest__in=known).order_by("-merged_into"):
        known[memory.text_digest].append(memory)

    twins = []
    for memory in written:
        same_text = known[memory.text_digest]
        same = (
            each for each in same_text if (each.audience, each.terms_digest) == (memory.audience, memory.terms_digest)
        )
        twins.append(twin := next(same, None))
        if twin is None:
            same_text.append(memory)
    new = [memory for memory, twin in zip(written, twins, strict=True) if twin is None]
    Memory.objects.bulk_create(new)
    index.add([lessons.as_document(memory, actor.workspace) for memory in new])

    results = [Remembered(twin or memory, is_new=twin is None) for memory, twin in zip(written, twins, strict=True)]
    _add_sightings(actor, written, results, echoes)
    note_origins(actor, [result.memory for result in results], echoes)
    return results


def _add_sightings(
    actor: Actor, written: Sequence[Memory], results: Sequence[Remembered], echoes: Sequence[Echo | None]
) -> None:
    """Writing a merged memory again counts for the one that it was merged into."""
    occasions = Occasions([result.memory.survivor for result in results if not result.is_new], written)
    changes, sightings = [], []
    for again, (known, is_new), echo in zip(written, results, echoes, strict=True):
        memory = known.survivor
        sighting = sighting_of(memory, again, actor.workspace, is_echo=echo is not None)
        sightings.append(sighting)
        sighting.merged_from = known.pk if known != memory else None
        is_fresh = not (is_new or echo or occasions.was_imported(sighting))
        if is_fresh and memory.archived_at:
            unarchive(actor, [memory])
        is_reinforced = is_fresh and _reinforce(actor, memory, again)
        if occasions.add(sighting) or is_reinforced:
            changes.append((Verb.REMEMBERED if is_new else Verb.SEEN_AGAIN, memory, {"echo": sighting.is_echo}))
        elif memory.source != again.source:  # A program wrote it in this sitting, and now perhaps its owner has.
            keep(actor, [memory])
    limits.spend_writes(actor, len(changes))
    queue_unsure_echoes(actor, sightings, echoes)
    occasions.save()
    audit.record_all(actor, changes)


def _reinforce(actor: Actor, memory: Memory, again: Memory) -> bool:
    """Learning a lesson afresh revives it, or lengthens its life. Says whether anything changed."""
    before = memory.expires_at, memory.tags, memory.facets, memory.said
    memory.said = remarks.added_to(memory.said, again.said)
    memory.facets = sorted({*memory.facets, *again.facets}) if len(memory.facets) < MAX_FACETS else memory.facets
    outlives = memory.expires_at and again.expires_at and again.expires_at > memory.expires_at
    if outlives or (memory.is_expired and not again.is_expired):
        memory.expires_at, memory.is_compared = again.expires_at, False
    if (tags := list(dict.fromkeys([*memory.tags, *again.tags]))[:MAX_LINES]) != memory.tags:
        memory.tags = tags
        index.replace(lessons.as_document(memory, actor.workspace))
    if has_changed := (memory.expires_at, memory.tags, memory.facets, memory.said) != before:
        memory.save(update_fields=["expires_at", "tags", "facets", "said", "is_compared", "updated_at"])
    return has_changed


def _require_not_erased(actor: Actor, written: Sequence[Memory]) -> None:
    """Only the owner in person, and only as something that happened since, can write an erased text again."""
    tombstones = Tombstone.objects.filter(text_digest__in=[memory.text_digest for memory in written])
    tombstones = tombstones.filter(audience__in=audiences_of(actor), is_spoken=False).order_by("created_at")
    erased_at = dict(tombstones.values_list("text_digest", "created_at"))
    for position, memory in enumerate(written):
        when = erased_at.get(memory.text_digest)
        if when and (not actor.is_person or memory.occurred_at <= when):
            with _naming(position, written):
                raise Conflict(_("This memory was erased. Only its owner can write it again."), code="erased")


def _naming(position: int, batch: Sequence[object]) -> AbstractContextManager[None]:
    return about_item(f"memories.{position}" if len(batch) > 1 else "")
