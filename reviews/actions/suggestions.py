"""Turning down a suggestion to promote a memory."""

from collections.abc import Sequence

from governance import audit
from governance.actors import Actor, private_action
from governance.models import Scope
from memory.models import Memory
from reviews.models import Dismissal
from reviews.verbs import Verb


@private_action
def dismiss_suggestion(*, actor: Actor, memories: Sequence[Memory]) -> None:
    """Stop suggesting these memories until there is new evidence for them."""
    actor.require_person()
    actor.require(Scope.PROPOSE)
    for given in memories:
        memory = Memory.objects.visible_to(actor).with_sightings().find(given.pk)
        Dismissal.objects.create(memory=memory, independent=memory.independent_count)
        audit.record(actor, Verb.SUGGESTION_DISMISSED, memory)
