"""A write that is only near something served counts as an echo at first. Here the entailment model looks again."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance import audit
from governance.actors import SystemActor, private_action
from governance.db import locks
from governance.tenancy import workspace_scope
from inference.entailment import Entailer
from inference.entailment.backlogs import Backlog
from language.sentences import sentences
from memory.actions.archive import unarchive
from memory.echoes import JOB_KIND
from memory.models import Sighting
from memory.sightings import same_occasion
from memory.verbs import Verb
from search.similarity.same_matter import could_follow_from, nearest_passages

# Past these it stays an echo, as it does whenever we are unsure.
MOST_DOCUMENTS, MOST_SENTENCES = 6, 5


def unsure_echoes(has_model: bool) -> QuerySet[Sighting]:
    return Sighting.objects.exclude(resembles=[]).order_by("created_at") if has_model else Sighting.objects.none()


def recheck_echo(actor: SystemActor, pk: UUID, entailer: Entailer | None) -> None:
    assert entailer
    with workspace_scope(actor.workspace.pk):
        if (sighting := Sighting.objects.select_related("memory").filter(pk=pk).first()) is None:
            return
        text = sighting.memory.text
        is_readable = len(sighting.resembles) <= MOST_DOCUMENTS and 0 < len(sentences(text)) <= MOST_SENTENCES
        served = nearest_passages(text, sighting.resembles) if is_readable else {}
    unrelated = [document for document, passage in served.items() if not could_follow_from(entailer, passage, text)]
    _clear(actor=actor, owner=sighting.memory.owner_id, pk=pk, text=text, unrelated=unrelated)


@private_action
def _clear(*, actor: SystemActor, owner: UUID, pk: UUID, text: str, unrelated: Collection[UUID]) -> None:
    locks.lock_private(owner)
    if (sighting := Sighting.objects.select_related("memory").filter(pk=pk).first()) is None:
        return
    memory, resembled, sighting.resembles = sighting.memory, set(sighting.resembles), []
    if memory.text == text and not sighting.is_superseded:
        memory.origins.filter(document__in=unrelated).delete()
        sighting.is_echo = not resembled.issubset(unrelated)
    sighting.save(update_fields=["resembles", "is_echo"])
    if sighting.is_echo:
        return
    if _was_counted(sighting, list(memory.sightings.exclude(pk=pk))):
        sighting.delete()
    if memory.flagged_for and not memory.origins.exists():
        memory.flagged_for = None
        memory.save(update_fields=["flagged_for"])
    if memory.archived_at and memory.archived_at < sighting.created_at:
        unarchive(actor, [memory])
    audit.record(actor, Verb.FOUND_INDEPENDENT, memory)


def _was_counted(sighting: Sighting, others: Sequence[Sighting]) -> bool:
    """Each echo is a sighting of its own, but writing a lesson twice in one sitting is no second proof."""
    return any(same_occasion(sighting, other) for other in others if not other.is_echo)


backlog = Backlog(
    job_kind=JOB_KIND, label=_("Telling echoes from new lessons"), waiting=unsure_echoes, work=recheck_echo
)
