"""Promoting the same memories again updates the entry that they made, instead of making its twin."""

from collections.abc import Sequence

from governance.actors import Actor
from knowledge.models import Collection, Entry
from reviews.models import Promotion, Revision, Source, Status
from reviews.revisions import Changes


def earlier_promotion(actor: Actor, collection: Collection, sources: Sequence[Source]) -> Promotion | None:
    """The latest promotion that published these same memories here, with or without those that were struck."""
    given = {source.memory_id for source in sources}
    entries = Entry.objects.visible_to(actor).filter(collection=collection).exclude(current__body="")
    published = Promotion.objects.filter(status=Status.PUBLISHED, entry__in=entries, sources__memory__in=given)
    for earlier in published.distinct().order_by("-decided_at").prefetch_related("sources"):
        theirs = earlier.sources.all()
        if {each.memory_id for each in theirs if not each.is_struck} <= given <= {each.memory_id for each in theirs}:
            return earlier
    return None


def says_nothing_new(earlier: Promotion, sources: Sequence[Source], given: Changes, cleaned: Revision) -> bool:
    """Whether this would only publish the earlier one again. `cleaned` has the given fields as they are stored."""
    assert earlier.entry
    then = {source.memory_id: _words(source) for source in earlier.sources.all()}
    first, current = earlier.revisions.all()[0], earlier.entry.current
    fields = [{"trial": "trial_data"}.get(name, name) for name in given]
    return (
        earlier.entry.is_live
        and all(then[source.memory_id] == _words(source) for source in sources)
        and any(all(getattr(cleaned, name) == getattr(known, name) for name in fields) for known in (first, current))
    )


def _words(source: Source) -> tuple[object, ...]:
    return source.excerpt, source.quote, source.applies_when, source.not_when, source.temporary
