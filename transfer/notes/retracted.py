"""Notes that repeat what was retracted before they were written."""

from collections.abc import Sequence

from governance.actors import Actor
from knowledge.models import Entry, Version
from memory.echoes import Echo, note_origins
from memory.inherited_conditions import Original
from memory.models import Memory
from search.similarity.same_matter import Comparer


def flag_repeats(actor: Actor, memories: Sequence[Memory]) -> None:
    """An echo is flagged already. This is for a text that came by another road, and that the agent may read."""
    if not memories:
        return
    retracted = Version.objects.filter(retractions__isnull=False, entry__in=Entry.objects.visible_to(actor))
    resembled = Comparer(retracted.values("pk")).resembled_by_each([memory.text for memory in memories])
    bodies = retracted.filter(pk__in={pk for each in resembled for pk in each or ()}).values_list("pk", "body")
    originals = {
        pk: Original(document=pk, text=body, applies_when=[], not_when=[], expires_at=None) for pk, body in bodies
    }
    echoes = [
        Echo(frozenset(pk for pk in versions or () if originals[pk].is_restated_by(memory)))
        for memory, versions in zip(memories, resembled, strict=True)
    ]
    note_origins(actor, memories, echoes)
