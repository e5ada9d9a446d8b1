"""The drafts that are in review, indexed by keyword so that each can be compared with the few that are near it."""

from collections.abc import Sequence
from uuid import UUID, uuid5

from knowledge.models import Collection
from reviews.checks.inputs import Neighbour
from reviews.checks.neighbours import DEPTH, NEAREST, queries_for
from reviews.models import Promotion, Status
from search import index
from search.models import KEYWORDS_ONLY
from search.query import Searchable, search
from search.questions import Question


def keep_indexed(promotion: Promotion) -> None:
    """A re-review's text is its entry's, which is compared as live knowledge."""
    revision = promotion.current
    if promotion.status == Status.IN_REVIEW and not promotion.re_review:
        corpus = _corpus_of(revision.collection_id)
        index.update(index.Document(promotion.pk, corpus, revision.body, title=revision.title, kind=KEYWORDS_ONLY))
    else:
        index.remove([promotion.pk])


def rivals_of(promotion: Promotion, collections: Sequence[Collection]) -> list[Neighbour]:
    """None for a private draft, or its writer could probe what others have submitted."""
    if promotion.status != Status.IN_REVIEW:
        return []
    searchable = Searchable([_corpus_of(collection.pk) for collection in collections], hidden=[promotion.pk])
    questions = [Question.read(query, None) for query in queries_for(promotion.current, thorough=True)]
    near = {match.document for each in questions for match in search(each, searchable, depth=DEPTH).matches[:NEAREST]}
    waiting = Promotion.objects.filter(pk__in=near, status=Status.IN_REVIEW).select_related("current")
    return [
        Neighbour.of(rival.current, promotion=rival.pk)
        for rival in waiting.order_by("submitted_at")
        if rival.entry_id is None or rival.entry_id != promotion.entry_id
    ]


def _corpus_of(collection: UUID) -> UUID:
    return uuid5(collection, "in review")
