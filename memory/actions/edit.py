"""Changing a memory."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, private_action
from governance.errors import Conflict, Forbidden, Invalid
from governance.models import Scope
from memory import lessons
from memory.actions.keep import keep
from memory.actions.merge import release_twins
from memory.echoes import Echo, find_echoes, note_origins, queue_unsure_echoes
from memory.inherited_conditions import inherit_conditions
from memory.lessons import Lesson
from memory.models import EarlierWording, Memory, Pair, PairStatus, Tombstone, audiences_of
from memory.sightings import sighting_of
from memory.verbs import Verb
from search import index
from search.similarity.same_matter import restates

_WHAT_BINDS_A_ONE_OFF = ("temporary", "expires_at", "context", "quote")


def memory_to_change(actor: Actor, memory: Memory) -> Memory:
    """The memory as it is now, if the actor is its owner or the agent that wrote it."""
    memory = Memory.objects.visible_to(actor).find(memory.pk)
    actor.require(Scope.REMEMBER)
    if actor.agent and memory.agent_id != actor.agent.pk:
        raise Forbidden(_("An agent can change only the memories that it wrote."))
    return memory


@private_action
def edit_memory(
    *, actor: Actor, memory: Memory, is_open: bool | None = None, pinned: bool | None = None, **changes: Any
) -> Memory:
    """Change any of a lesson's fields, pin a memory, or open it to all of its owner's agents. Old wordings are kept."""
    memory = memory_to_change(actor, memory)
    if memory.archived_at:
        raise Conflict(_("This memory is in the archive. Bring it back first."), code="archived")
    before, indexed, audience = _as_lesson(memory), lessons.as_document(memory, actor.workspace), memory.audience
    lessons.fill_memory(memory, replace(before, **changes), actor.workspace)
    changed = {name for name in changes if getattr(memory, name) != getattr(before, name)}
    if is_open is not None and is_open != memory.is_open:
        _set_audience(actor, memory, is_open=is_open)
    if pinned is not None and pinned != memory.pinned:
        actor.require_person()
        memory.pinned = pinned
        changed.add("pinned")
    if not changed and memory.audience == audience:
        keep(actor, [memory] if changes == {"expires_at": None} else [])  # “Keep it”, when it has no expiry to lose.
        return memory

    if before.temporary and actor.agent and changed.intersection(_WHAT_BINDS_A_ONE_OFF):
        raise Forbidden(_("Only its owner can keep a one-off, or change where it holds."), code="person_required")
    _mark_if_one_off(actor, memory, before, changed, changes)
    terms = memory.terms_digest
    lessons.fingerprint(memory, actor.workspace)
    is_rewritten = "text" in changed and not restates(memory.text, before.text)
    echo = _as_if_written(actor, memory) if "text" in changed else None
    if is_rewritten:
        inherit_conditions(actor, [memory], [echo])
    inherited = (*Memory.WORDING, *_WHAT_BINDS_A_ONE_OFF)  # An echo may have taken these from what it repeats.
    changed |= {name for name in inherited if getattr(memory, name) != getattr(before, name)}
    _require_distinct(memory)
    memory.layer_is_chosen |= "layer" in changed
    if changed.intersection(Memory.WORDING) or memory.audience != audience:
        compare_afresh(memory)
    memory.is_compared &= "expires_at" not in changed
    if memory.audience != audience:
        _take_twins_along(memory)
    memory.save()
    if changed.intersection(Memory.WORDING):
        EarlierWording.objects.create(memory=memory, **{name: getattr(before, name) for name in Memory.WORDING})
    if is_rewritten or memory.terms_digest != terms:
        release_twins(actor, memory)
    if is_rewritten:
        _start_counting_afresh(actor, memory, echo)
    if lessons.as_document(memory, actor.workspace) != indexed:
        index.replace(lessons.as_document(memory, actor.workspace))
    audit.record(actor, Verb.EDITED, memory, open=memory.is_open, changed=dict.fromkeys(sorted(changed), True))
    if echo:
        note_origins(actor, [memory], [echo])
        memory.refresh_from_db(fields=["flagged_for"])
    return memory


def compare_afresh(memory: Memory) -> None:
    """What dedup made of its old words no longer holds, but a pair that was dismissed stays so."""
    memory.is_compared = False
    Pair.objects.involving(memory).exclude(status=PairStatus.DISMISSED).delete()


def _take_twins_along(memory: Memory) -> None:
    """Give its twins its new audience, or writing a twin's text would lead an agent to a memory closed to it."""
    for twin in memory.twins.all():
        twin.audience = memory.audience
        twin.save(update_fields=["audience"])
        _take_twins_along(twin)


def _as_if_written(actor: Actor, memory: Memory) -> Echo | None:
    """New words meet the guards that a new memory would, or an edit would be the way round them."""
    erased = Tombstone.objects.filter(audience__in=audiences_of(actor), text_digest=memory.text_digest, is_spoken=False)
    if not actor.is_person and erased.exists():
        raise Conflict(_("This memory was erased. Only its owner can write it again."), code="erased")
    return find_echoes(actor.member, [memory])[0]


def _start_counting_afresh(actor: Actor, memory: Memory, echo: Echo | None) -> None:
    """The places where one lesson was seen are no evidence for another."""
    memory.sightings.update(is_superseded=True)
    sighting = sighting_of(memory, memory, actor.workspace, is_echo=echo is not None)
    sighting.occurred_at = timezone.now()
    queue_unsure_echoes(actor, [sighting], [echo])
    sighting.save()


def _as_lesson(memory: Memory) -> Lesson:
    return Lesson(**{field.name: getattr(memory, field.name) for field in fields(Lesson)})


def _set_audience(actor: Actor, memory: Memory, *, is_open: bool) -> None:
    actor.require_person()
    if memory.agent_id is None:
        raise Invalid(_("A memory that you wrote yourself is always open to your agents."), field="open")
    memory.audience = memory.owner_id if is_open else memory.agent_id


def _mark_if_one_off(
    actor: Actor, memory: Memory, before: Lesson, changed: set[str], changes: Mapping[str, Any]
) -> None:
    overruled = actor.is_person and "temporary" in changes
    if changed & {"text", "quote"} and not overruled and lessons.sounds_temporary(memory):
        memory.temporary = True
    if memory.temporary != before.temporary and not (actor.is_person and "expires_at" in changed):
        memory.expires_at = lessons.one_off_expiry(actor.workspace) if memory.temporary else None


def _require_distinct(memory: Memory) -> None:
    if twin := memory.duplicate():
        raise Conflict(_("Memory %(id)s already says this.") % {"id": twin.pk}, code="duplicate")
