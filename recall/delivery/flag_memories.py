"""Following a retraction to the memories that were written from it."""

from django.db.models import QuerySet

from governance.actors import SystemActor
from governance.models import Workspace
from knowledge.models import Version
from language.contrast import contrast
from language.sentences import sentences
from memory.actions.flag import flag_memories
from memory.models import Kind, Memory, Origin

COMPARED_SENTENCES = 50


def flag_descendants(workspace: Workspace, version: Version, origins: QuerySet[Origin]) -> None:
    """Flag the memories written from a retracted version, and those written from them in turn."""
    claims = sentences(version.body)[:COMPARED_SENTENCES]

    def repeats_it(memory: Memory) -> bool:
        # A note that the entry is wrong resembles it too, and is the last thing that should leave recall.
        said = sentences(memory.text)[:COMPARED_SENTENCES]
        return memory.kind != Kind.CORRECTION and not any(contrast(one, claim) for one in said for claim in claims)

    while memories := list(
        filter(
            repeats_it,
            Memory.objects.filter(pk__in=origins.filter(is_cleared=False).values("memory"), flagged_for=None),
        )
    ):
        flag_memories(actor=SystemActor(workspace, "retraction"), memories=memories, entry_id=version.entry_id)
        origins = Origin.objects.filter(document__in=[memory.pk for memory in memories])
