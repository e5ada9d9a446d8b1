"""Writing memories together with their labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from gateways.mem0.labels import clean_metadata, partition_of
from gateways.models import Labels
from governance import audit
from governance.actors import Actor, private_action
from governance.errors import Conflict, Forbidden
from governance.models import Scope
from memory.actions.edit import edit_memory
from memory.actions.erase import erase_memories
from memory.actions.remember import Remembered, remember, remember_all
from memory.lessons import Lesson
from memory.models import Memory
from memory.verbs import Verb


def add(
    *,
    actor: Actor,
    lessons: Sequence[Lesson],
    labels: Mapping[str, str],
    metadata: Mapping[str, Any],
    skip_erased: bool,
) -> list[Remembered]:
    """With `skip_erased`, a conversation that still holds an erased sentence does not lose its other ones."""
    metadata = clean_metadata(metadata)
    lessons = [replace(lesson, partition=partition_of(labels)) for lesson in lessons]
    try:
        results = remember_all(actor=actor, batch=lessons)
    except Conflict:
        if not skip_erased:
            raise
        results = [result for lesson in lessons if (result := _unless_erased(actor, lesson))]
    if labels or metadata:
        _label(actor=actor, results=results, labels=labels, metadata=metadata)
    return results


@private_action
def update(*, actor: Actor, memory: Memory, metadata: Mapping[str, Any] | None = None, **changes: Any) -> Memory:
    if memory.temporary and "expires_at" in changes:
        raise Forbidden(_("Only its owner can keep a one-off, or change where it holds."), code="person_required")
    memory = edit_memory(actor=actor, memory=memory, **changes)
    if metadata is not None:
        _set_metadata(actor, Labels.objects.get_or_create(memory=memory)[0], clean_metadata(metadata))
    return memory


@private_action
def erase_matching(*, actor: Actor, condition: Q) -> int:
    actor.require(Scope.REMEMBER)
    matching = Memory.objects.visible_to(actor).filter(condition)
    matching = matching.filter(agent=actor.agent) if actor.agent else matching
    count = matching.count()
    erase_memories(actor=actor, memories=matching)
    return count


def _unless_erased(actor: Actor, lesson: Lesson) -> Remembered | None:
    try:
        return remember(actor=actor, lesson=lesson)
    except Conflict as conflict:
        if conflict.code != "erased":
            raise
        return None


@private_action
def _label(*, actor: Actor, results: Sequence[Remembered], labels: Mapping[str, str], metadata: dict[str, Any]) -> None:
    Labels.objects.bulk_create(
        Labels(memory=each.memory, metadata=metadata, **labels) for each in results if each.is_new
    )
    for memory in {each.memory for each in results if not each.is_new}:
        known = Labels.objects.get_or_create(memory=memory, defaults=labels)[0]
        _set_metadata(actor, known, clean_metadata(known.metadata | metadata))


def _set_metadata(actor: Actor, labels: Labels, metadata: dict[str, Any]) -> None:
    if metadata != labels.metadata:
        labels.metadata = metadata
        labels.save(update_fields=["metadata"])
        labels.memory.save(update_fields=["updated_at"])
        audit.record(actor, Verb.EDITED, labels.memory, changed={"metadata": True})
