"""Archiving memories and bringing them back, moving them between layers, and dropping the long archived."""

from collections.abc import Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, AnyActor, private_action
from governance.errors import Conflict
from memory.actions.edit import memory_to_change
from memory.actions.merge import unmerge
from memory.models import Layer, Memory, Served
from memory.verbs import Verb
from search import index


@private_action
def archive_memory(*, actor: Actor, memory: Memory) -> Memory:
    memory = memory_to_change(actor, memory)
    actor.require_person()
    if memory.pinned:
        raise Conflict(_("A pinned memory is never archived. Unpin it first."), code="pinned")
    if not memory.archived_at:
        archive(actor, [memory])
    return memory


@private_action
def bring_back(*, actor: Actor, memory: Memory) -> Memory:
    """Out of the archive, or out of the memory that it was merged into."""
    memory = memory_to_change(actor, memory)
    actor.require_person()
    if memory.merged_into_id and not unmerge(actor, [memory]):
        raise Conflict(_("Another memory now says exactly this."), code="duplicate")
    if memory.archived_at:
        unarchive(actor, [memory])
    return memory


def archive(actor: AnyActor, memories: Sequence[Memory]) -> Sequence[Memory]:
    _set(memories, archived_at=timezone.now())
    index.retire([memory.pk for memory in memories])
    audit.record_all(actor, [(Verb.ARCHIVED, memory, {}) for memory in memories])
    return memories


def unarchive(actor: AnyActor, memories: Sequence[Memory]) -> Sequence[Memory]:
    """Put them back in recall. They count as written today, so that the next sweep leaves them alone."""
    _set(memories, archived_at=None, is_compared=False, updated_at=timezone.now())
    index.revive([memory.pk for memory in memories])
    audit.record_all(actor, [(Verb.UNARCHIVED, memory, {}) for memory in memories])
    return memories


def move_to_layer(
    actor: AnyActor, memories: Sequence[Memory], layer: Layer, *, for_good: bool = False
) -> Sequence[Memory]:
    _set(memories, layer=layer, layer_is_chosen=for_good)
    audit.record_all(actor, [(Verb.MOVED, memory, {"layer": layer}) for memory in memories])
    return memories


def delete_archived(actor: AnyActor, memories: Sequence[Memory]) -> Sequence[Memory]:
    """Delete archived memories. Unlike erased ones, they can be learned again, or restored from a snapshot."""
    ids = [memory.pk for memory in memories]
    index.remove(ids)
    Served.objects.filter(owner__in={memory.owner_id for memory in memories}, document__in=ids).delete()
    audit.record_all(actor, [(Verb.DROPPED, memory, {}) for memory in memories])
    Memory.objects.filter(pk__in=ids).delete()
    return memories


def _set(memories: Sequence[Memory], **fields: object) -> None:
    Memory.objects.filter(pk__in=[memory.pk for memory in memories]).update(**fields)
    for memory in memories:
        vars(memory).update(fields)
