"""Creating and updating the memories that a preview listed."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from gateways.models import Labels
from governance.actions.keys import agent_called
from governance.actors import Actor, private_action, team_action
from governance.errors import Conflict
from governance.models import Agent
from memory.actions.edit import edit_memory
from memory.actions.imports import ExistingMatch, import_memories
from memory.models import Derivation, Event, Memory, Session
from transfer.imports.memory_inputs import as_given, changes_to, give_way_to, imported_lesson
from transfer.imports.models import Item, Trace


def create_memories(*, actor: Actor, items: Sequence[Item], agents: Mapping[str, Agent]) -> None:
    imported = [imported_lesson(as_given(item), agents.get(item.details["agent"])) for item in items]
    made = []
    for item, result in zip(items, import_memories(actor=actor, imported=imported), strict=True):
        if isinstance(result, ExistingMatch):
            give_way_to(item, result)
        else:
            item.memory_id = result.pk
            made.append(item)
    Trace.objects.bulk_create(_trace(actor, item) for item in made)
    Labels.objects.bulk_create(
        Labels(memory_id=item.memory_id, metadata=item.details["metadata"], **item.details["labels"])
        for item in made
        if item.details["labels"] or item.details["metadata"]
    )
    for item in made:
        _link_to_events(actor, item)


@private_action
def update_memory(*, actor: Actor, item: Item) -> None:
    memory = Memory.objects.visible_to(actor).find(item.memory_id or "")
    if memory.history.filter(created_at__gt=item.parent.created_at).exists():
        raise Conflict(_("The memory was edited after the preview. Import the file again."))
    edit_memory(actor=actor, memory=memory, **changes_to(item, memory))
    _trace(actor, item).save()


@team_action
def own_agent(*, actor: Actor, name: str) -> Agent:
    """It has no key. Connecting an agent of this name gives it its memories back."""
    return agent_called(name, owner=actor.member, actor=actor)


def _trace(actor: Actor, item: Item) -> Trace:
    return Trace(member=actor.member, key=item.key, digest=item.digest, memory_id=item.memory_id)


def _link_to_events(actor: Actor, item: Item) -> None:
    """So that erasing it erases the messages that it came from."""
    if keys := item.details["events"]:
        sessions = Session.objects.visible_to(actor).filter(name=item.details["session"])
        events = Event.objects.filter(session__in=sessions, key__in=keys)
        Derivation.objects.bulk_create(Derivation(memory_id=item.memory_id, event=event) for event in events)
