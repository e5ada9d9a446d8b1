"""Making two memories one. The twin keeps its row, out of recall, so that it can be undone."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from governance import audit, conditions
from governance.actors import AnyActor
from governance.inputs.text import MAX_LINES
from memory import lessons
from memory.models import Memory, Pair, PairStatus, Sighting
from memory.remarks import added_to, copied
from memory.sightings import same_occasion
from memory.verbs import Verb
from search import index
from search.similarity.same_or_opposite import Likeness


def merge(actor: AnyActor, twin: Memory, *, into: Memory, is_one_occasion: bool = False) -> None:
    """Move its sightings and tags over. A sighting of the same occasion stays, or it would pass for a second proof."""
    theirs = list(into.sightings.all())
    moving = [
        sighting.pk
        for sighting in twin.sightings.filter(is_superseded=False)
        if not (is_one_occasion or any(same_occasion(sighting, other) for other in theirs))
    ]
    Sighting.objects.filter(pk__in=moving).update(memory=into, merged_from=Coalesce("merged_from", Value(twin.pk)))
    twin.lent_tags = [tag for tag in twin.tags if tag not in into.tags][: MAX_LINES - len(into.tags)]
    twin.merged_into, twin.archived_at = into, timezone.now()
    twin.save()
    index.retire([twin.pk])

    into.tags, into.pinned = [*into.tags, *twin.lent_tags], into.pinned or twin.pinned
    into.facets = sorted({*into.facets, *twin.facets})
    into.said = added_to(into.said, copied(twin.said, of=twin.pk))
    into.save()
    if twin.lent_tags:
        reindex(actor, into)
    audit.record(actor, Verb.MERGED, twin, into=into.pk, sightings=len(moving))


def unmerge(actor: AnyActor, twins: Sequence[Memory], *, archived: bool = False) -> list[Memory]:
    """Returns those that could stand alone again. The pair is then dismissed, or a sweep would merge it anew."""
    parted = []
    for twin in twins:
        twin.refresh_from_db()
        if (into := twin.merged_into) is None or twin.duplicate():
            continue
        sightings_from(twin).update(memory=twin)
        twin.sightings.filter(merged_from=twin.pk).update(merged_from=None)
        take_back_labels(actor, twin)

        twin.merged_into, twin.lent_tags, twin.archived_at = None, [], twin.archived_at if archived else None
        twin.save()
        reindex(actor, twin)
        first, second = sorted([twin.pk, into.pk])
        Pair.objects.update_or_create(
            first_id=first,
            second_id=second,
            defaults={"status": PairStatus.DISMISSED},
            create_defaults={"status": PairStatus.DISMISSED, "kind": Likeness.DUPLICATE, "owner_id": twin.owner_id},
        )
        audit.record(actor, Verb.UNMERGED, twin, out_of=into.pk)
        parted.append(twin)
    return parted


def release_twins(actor: AnyActor, memory: Memory) -> None:
    """For a memory that has become another lesson: unmerge its twins, which stay in the archive."""
    if unmerge(actor, list(memory.twins.all()), archived=True):
        memory.refresh_from_db(fields=["tags", "facets", "said"])


def sightings_from(twin: Memory) -> QuerySet[Sighting]:
    """The sightings that were this twin's, or its own twins', before it was merged."""
    return Sighting.objects.filter(memory__in=_heirs(twin), merged_from__in=_family(twin))


def take_back_labels(actor: AnyActor, twin: Memory) -> None:
    """Remove the tags, facets and words that merging this twin added. Its sightings must have been taken back first."""
    for heir in Memory.objects.filter(pk__in=_heirs(twin)):
        contexts = [heir.context, *heir.sightings.values_list("context", flat=True)]
        own = {facet for context in contexts for facet in conditions.facets(context)}
        heir.facets = [facet for facet in heir.facets if facet in own or facet not in twin.facets]
        heir.tags, heir.lent_tags = (
            [t for t in tags if t not in twin.lent_tags] for tags in (heir.tags, heir.lent_tags)
        )
        heir.said = [remark for remark in heir.said if remark.get("memory") != str(twin.pk)]
        heir.save(update_fields=["facets", "tags", "lent_tags", "said"])
        if twin.lent_tags:
            reindex(actor, heir)


def reindex(actor: AnyActor, memory: Memory) -> None:
    index.replace(lessons.as_document(memory, actor.workspace))
    if memory.archived_at:
        index.retire([memory.pk])


def _heirs(twin: Memory) -> list[UUID]:
    """The memory that it was merged into, the one that that was merged into, and so on."""
    return [twin.merged_into.pk, *_heirs(twin.merged_into)] if twin.merged_into else []


def _family(memory: Memory) -> list[UUID]:
    return [memory.pk, *(pk for twin in memory.twins.all() for pk in _family(twin))]
