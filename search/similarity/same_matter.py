"""Whether texts are on the same matter. It errs towards yes, so it must never be used to merge."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from itertools import islice
from typing import Any
from uuid import UUID

import numpy as np
from django.contrib.postgres.fields import ArrayField
from django.db.models import FloatField, OuterRef, QuerySet, Subquery, TextField
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast, Coalesce

from inference.embedders.local import Embedder
from inference.embedders.vector_rows import Rows
from inference.entailment import Entailer
from language.contrast import contrast
from language.sentences import sentences
from language.terms import query_terms
from search import vectors
from search.embedder_status import current_embedder, local_embedder
from search.models import Passage, Vector
from search.questions import MAX_TERMS

SHARED_TERMS = 0.6
SHARED_TERMS_WITHOUT_VECTORS = 0.4
# On the default model's scale. With it, nine in ten paraphrases into the other language reach the first of these.
RESEMBLING_COSINE = 0.72
GROUPING_COSINE = 0.8
RESTATING_COSINE = 0.87
RESTATING_TERMS = 0.6
SURELY_RELATED_COSINE = 0.84
# A lesson that has lost its condition follows from the original hardly more than this.
COULD_FOLLOW = 0.03

MAX_UNSTORED = 16
# Up to this many texts, a scan in Postgres for each is cheaper than fetching what they are compared with.
_FEW = 4
_CHUNK = 2000

# Of the shorter side's terms, the share that the other has too.
_OVERLAP = "(select count(*) from unnest(%s::text[]) term where terms ? term)::float / greatest(least(%s, length), 1)"
_SHARED = "array(select term from jsonb_object_keys(terms) term where term = any(%s::text[]))"


class Comparer:
    """Compares many texts with one set of documents, given as a subquery of their ids.

    It serves writes, so with an embedder at an endpoint it goes by shared words alone.
    """

    def __init__(self, documents: QuerySet[Any, Any]) -> None:
        self._documents = documents
        self._passages = Passage.objects.filter(document__in=documents)
        self._is_empty = not self._passages.exists()
        self._embedder = None if self._is_empty else local_embedder()
        self._enough = SHARED_TERMS if self._embedder else SHARED_TERMS_WITHOUT_VECTORS
        self._made: dict[str, Rows] = {}

    def resembled_by(self, text: str) -> set[UUID] | None:
        """The documents that a text resembles, or None if too many are waiting for their vectors to tell."""
        return self.resembled_by_each([text])[0]

    def resembled_by_each(self, texts: Sequence[str]) -> list[set[UUID] | None]:
        """The same for a batch, in a number of queries that does not grow with it."""
        found: list[set[UUID]] = [set() for _ in texts]
        if self._is_empty or not texts:
            return [*found]
        is_few = len(texts) <= _FEW
        terms = [query_terms(text)[:MAX_TERMS] for text in texts]
        matches = [*(self._scan_terms(terms) if is_few else self._fetch_terms(terms))]
        if embedder := self._embedder:
            # Read before the stored ones, or a vector that a worker stores in between would be in neither.
            unstored = self._unstored
            made = embedder.embed(texts)
            self._made.update(zip(texts, made, strict=True))
            matches += self._scan_vectors(embedder, made) if is_few else self._fetch_vectors(embedder, made)
            matches += _near(embedder, made, *unstored) if unstored else []
        for place, document in matches:
            found[place].add(document)
        is_unsure = embedder is not None and self._unstored is None
        return [documents or None if is_unsure else documents for documents in found]

    def lend_vectors(self, documents: Sequence[UUID]) -> None:
        """Once compared texts have been indexed as these documents, spare the worker embedding them again."""
        if self._embedder and self._made:
            passages = Passage.objects.filter(document__in=documents).defer("terms")
            made = {each.pk: self._made[each.embedded_text] for each in passages if each.embedded_text in self._made}
            vectors.store(self._embedder, made)

    def _scan_terms(self, texts: Sequence[Sequence[str]]) -> Iterator[tuple[int, UUID]]:
        for place, terms in enumerate(texts):
            sharing = self._passages.alias(overlap=RawSQL(_OVERLAP, [terms, len(terms)], FloatField()))
            for document in sharing.filter(overlap__gte=self._enough).values_list("document", flat=True):
                yield place, document

    def _fetch_terms(self, texts: Sequence[Sequence[str]]) -> Iterator[tuple[int, UUID]]:
        places = defaultdict(list)
        for place, terms in enumerate(texts):
            for term in terms:
                places[term].append(place)
        having = {term: np.array(found) for term, found in places.items()}
        lengths = np.array([len(terms) for terms in texts])
        sharing = self._passages.annotate(shared=RawSQL(_SHARED, [list(having)], ArrayField(TextField())))
        for document, length, shared in sharing.values_list("document", "length", "shared"):
            if shared:
                counts = np.bincount(np.concatenate([having[term] for term in shared]), minlength=len(texts))
                overlaps = counts / np.maximum(np.minimum(lengths, length), 1)
                yield from ((int(place), document) for place in np.flatnonzero(overlaps >= self._enough))

    def _scan_vectors(self, embedder: Embedder, made: Rows) -> Iterator[tuple[int, UUID]]:
        least = embedder.scales.between_texts.raw(RESEMBLING_COSINE)
        for place, vector in enumerate(made):
            near = self._stored(embedder).alias(cosine=vectors.cosine_to(vector)).filter(cosine__gte=least)
            yield from ((place, document) for document in near.values_list("passage__document", flat=True))

    def _fetch_vectors(self, embedder: Embedder, made: Rows) -> Iterator[tuple[int, UUID]]:
        rows = self._stored(embedder).values_list("passage__document", vectors.packed()).iterator(_CHUNK)
        while chunk := list(islice(rows, _CHUNK)):
            others = np.array([vectors.unpacked(data) for _, data in chunk])
            yield from _near(embedder, made, [document for document, _ in chunk], others)

    def _stored(self, embedder: Embedder) -> QuerySet[Vector]:
        return Vector.objects.filter(passage__document__in=self._documents, model=embedder.name)

    @cached_property
    def _unstored(self) -> tuple[list[UUID], Rows] | None:
        """Vectors for the passages that the worker has not reached, or None if there are too many to make here."""
        assert self._embedder
        waiting = list(vectors.pending(self._embedder).filter(document__in=self._documents)[: MAX_UNSTORED + 1])
        if len(waiting) > MAX_UNSTORED:
            return None
        return [each.document for each in waiting], self._embedder.embed([each.embedded_text for each in waiting])


def _near(embedder: Embedder, made: Rows, documents: Sequence[UUID], others: Rows) -> list[tuple[int, UUID]]:
    close = np.argwhere(made @ others.T >= embedder.scales.between_texts.raw(RESEMBLING_COSINE))
    return [(place, documents[other]) for place, other in close.tolist()]


def restates(one: str, other: str, *, by_meaning: bool = True) -> bool:
    """Much stricter than resembling: nearly the same words or meaning, and not the opposite."""
    ours, theirs = set(query_terms(one)), set(query_terms(other))
    is_close = ours == theirs or share_in_common(ours, theirs) >= RESTATING_TERMS
    if not is_close and by_meaning and (embedder := local_embedder()):
        first, second = embedder.embed([one, other])
        is_close = embedder.scales.between_texts(float(first @ second)) >= RESTATING_COSINE
    return is_close and contrast(one, other) is None


def nearest_passages(text: str, documents: Sequence[UUID]) -> dict[UUID, str]:
    """Of each document, the passage that is nearest to the text in meaning, or else in words."""
    passages, embedder = Passage.objects.filter(document__in=documents), local_embedder()
    terms = query_terms(text)[:MAX_TERMS]
    nearness: Any = RawSQL(_OVERLAP, [terms, len(terms)], FloatField())
    if embedder:
        stored = Vector.objects.filter(passage=OuterRef("pk"), model=embedder.name)
        cosine = stored.values(cosine=Cast(vectors.cosine_to(embedder.embed([text])[0]), FloatField()))
        nearness += Coalesce(Subquery(cosine), 0.0)
    best = passages.alias(nearness=nearness).order_by("document", "-nearness").distinct("document")
    # A title that is only the text's opening would say it twice, which misleads the entailment model.
    return {
        each.document: each.text if each.text.startswith(each.title.rstrip("…")) else each.embedded_text
        for each in best
    }


def could_follow_from(entailer: Entailer, served: str, written: str) -> bool:
    """Whether any of what was written could have been learned from the served text. It errs towards yes."""
    if restates(written, served, by_meaning=False):
        return True
    if embedder := local_embedder():
        first, second = embedder.embed([served, written])
        if embedder.scales.between_texts(float(first @ second)) >= SURELY_RELATED_COSINE:
            return True
    return any(each.entails >= COULD_FOLLOW for each in entailer.infer([(served, one) for one in sentences(written)]))


def share_in_common(ours: Set[str], theirs: Set[str]) -> float:
    """Of the terms that either has."""
    return len(ours & theirs) / max(len(ours | theirs), 1)


def group_alike(documents: Sequence[UUID], *, largest: int) -> list[list[UUID]]:
    """Documents on the same matter, judged by their first passages. Each group forms round its earliest member."""
    embedder = current_embedder()
    openings = Passage.objects.filter(document__in=documents, position=0)
    terms = {document: set(query_terms(text)) for document, text in openings.values_list("document", "text")}
    stored = Vector.objects.filter(passage__in=openings, model=embedder.name if embedder else "")
    vector = {pk: vectors.unpacked(data) for pk, data in stored.values_list("passage__document", vectors.packed())}

    def alike(one: UUID, other: UUID) -> bool:
        if embedder and one in vector and other in vector:
            return embedder.scales.between_texts(float(vector[one] @ vector[other])) >= GROUPING_COSINE
        return share_in_common(terms[one], terms[other]) >= SHARED_TERMS_WITHOUT_VECTORS

    groups: list[list[UUID]] = []
    for document in filter(terms.__contains__, documents):
        home = next((group for group in groups if len(group) < largest and alike(group[0], document)), None)
        if home is None:
            groups.append([document])
        else:
            home.append(document)
    return groups
