"""The live entries nearest to a text."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from knowledge.models import Collection, Content, Entry
from reviews.checks.inputs import Neighbour
from reviews.statements import split
from search.embedder_status import local_embedder
from search.query import Searchable, search
from search.questions import Question

NEAREST = 5
DEPTH = 64
# A short text is also looked up statement by statement, since each may be on a different matter.
FEW_STATEMENTS = 8
QUERY_LENGTH = 2000


class NearEntry(NamedTuple):
    entry: Entry
    score: float
    cosine: float

    def as_neighbour(self) -> Neighbour:
        version = self.entry.current
        promotion = UUID(made_by) if (made_by := version.evidence.get("promotion")) else None
        return Neighbour.of(version, entry=self.entry.pk, promotion=promotion, cosine=self.cosine)


def open_to_readers_of(collection: Collection) -> Q:
    """Matches the collections that anyone who can read this one can read too."""
    return Q(is_restricted=False) | Q(pk=collection.pk)


def queries_for(content: Content, *, thorough: bool) -> list[str]:
    queries = [f"{content.title}\n{content.body}"]
    if thorough and 1 < len(statements := split(content.body)) <= FEW_STATEMENTS:
        queries += [statement.text for statement in statements]
    return [query[:QUERY_LENGTH] for query in queries]


def nearest_entries(
    content: Content, collections: Sequence[Collection], *, besides: UUID | None, thorough: bool = False
) -> list[NearEntry]:
    overdue = list(Entry.objects.overdue().values_list("current", flat=True))
    searchable = Searchable([collection.pk for collection in collections], hidden=overdue)
    # This runs in a write, which must not wait for an endpoint.
    questions = [Question.read(query, local_embedder()) for query in queries_for(content, thorough=thorough)]
    found = [search(question, searchable, depth=DEPTH).matches[: NEAREST + 1] for question in questions]
    whole = {match.document: (match.score, match.passages[0].cosine or 0) for match in found[0]}
    versions = {match.document for matches in found for match in matches}
    entries = Entry.objects.live().filter(collection__in=collections, current__in=versions)
    near = [
        NearEntry(entry, *whole.get(entry.current_id, (0, 0)))
        for entry in entries.select_related("current", "collection")
        if entry.pk != besides
    ]
    near.sort(key=lambda each: -each.score)
    return near if thorough else near[:NEAREST]
