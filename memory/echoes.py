"""Repetition is not proof: a lesson that was served to someone, and then written by them, is only an echo."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import F
from django.db.models.functions import Left

from governance import jobs
from governance.actors import Actor, SystemActor
from governance.events import announce
from governance.models import Member
from inference import entailment
from language.terms import query_terms
from memory.events import MemoriesEchoed
from memory.models import EarlierWording, Memory, Origin, Served, Sighting
from search.similarity.same_matter import SHARED_TERMS, Comparer, share_in_common

JOB_KIND = "clear_echoes"

# Earlier wordings are not in the index, so each write compares the openings of the latest few.
EARLIER_WORDINGS, OPENING = 100, 500


@dataclass(frozen=True)
class Echo:
    origins: frozenset[UUID]  # The served memories and versions that it repeats. Empty when we are only unsure.
    is_by_resemblance: bool = False  # It may be a new lesson on a nearby subject.


def note_served(member: Member, documents: Iterable[UUID]) -> None:
    # Sorted, so that two recalls at once take their row locks in the same order.
    rows = [Served(owner=member, document=document) for document in sorted(set(documents))]
    Served.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["workspace", "owner", "document"], update_fields=["last_at"]
    )


def served_to(member: Member) -> Comparer:
    return Comparer(Served.objects.filter(owner=member).values("document"))


def find_echoes(member: Member, memories: Sequence[Memory], comparer: Comparer | None = None) -> list[Echo | None]:
    """For each memory about to be written, whether its lesson, in any wording, has been served to this owner."""
    served = Served.objects.filter(owner=member).values("document")
    digests = {memory.text_digest for memory in memories}
    verbatim = defaultdict(set)
    for digest, pk in Memory.objects.filter(pk__in=served, text_digest__in=digests).values_list("text_digest", "pk"):
        verbatim[digest].add(pk)
    resemblances = (comparer or served_to(member)).resembled_by_each([memory.text for memory in memories])
    edits = EarlierWording.objects.filter(memory__in=served).exclude(text=F("memory__text"))[:EARLIER_WORDINGS]
    earlier = [(pk, set(query_terms(text))) for pk, text in edits.values_list("memory", Left("text", OPENING))]

    def echo_in(memory: Memory, resembled: set[UUID] | None) -> Echo | None:
        ours = set(query_terms(memory.text[:OPENING])) if earlier else set()
        once_said_it = {pk for pk, theirs in earlier if share_in_common(ours, theirs) >= SHARED_TERMS}
        repeated = verbatim[memory.text_digest] | once_said_it
        origins = repeated | (resembled or set())
        return Echo(frozenset(origins), is_by_resemblance=not repeated) if origins or resembled is None else None

    return list(map(echo_in, memories, resemblances))


def queue_unsure_echoes(actor: Actor, sightings: Sequence[Sighting], echoes: Sequence[Echo | None]) -> None:
    """Have the entailment model look again at those of these unsaved sightings that may be new lessons."""
    for sighting, echo in zip(sightings, echoes, strict=True):
        if echo and echo.is_by_resemblance and not entailment.is_off():
            sighting.resembles = sorted(echo.origins)
    if any(sighting.resembles for sighting in sightings):
        jobs.start_once(SystemActor(actor.workspace, "entailment"), JOB_KIND)


def note_origins(actor: Actor, memories: Sequence[Memory], echoes: Sequence[Echo | None]) -> None:
    origins = [
        Origin(memory=memory.survivor, document=document)
        for memory, echo in zip(memories, echoes, strict=True)
        for document in (echo.origins - {memory.pk, memory.survivor.pk} if echo else ())
    ]
    if origins:
        Origin.objects.bulk_create(origins, ignore_conflicts=True)
        announce(MemoriesEchoed(actor, origins))
