"""Keeping each passage's vector."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
from django.db import connection
from django.db.models import BinaryField, Exists, Expression, Func, OuterRef, QuerySet
from pgvector import HalfVector
from pgvector.django import MaxInnerProduct

from governance.tenancy import current_workspace_id, workspace_scope
from inference.embedders.local import Embedder
from inference.embedders.vector_rows import Rows
from search.embedder_status import awaits_endpoint, current_embedder
from search.models import KEYWORDS_ONLY, Passage, Vector

DROP_BATCH = 5000

# The lock keeps a passage from being retired or erased until its vector can be seen. One that is being changed now is
# skipped, since waiting could deadlock with the writer; if it survives, it is still pending.
_STORE = """
    insert into search_vector (workspace_id, passage_id, corpus_id, model, embedding, signs)
    select p.workspace_id, p.id, case when not p.is_retired then p.corpus_id end, %(model)s,
        made.embedding::halfvec, made.signs::varbit
    from search_passage p
    join unnest(%(passages)s::bigint[], %(vectors)s::text[], %(signs)s::text[]) made (id, embedding, signs) using (id)
    where p.workspace_id = %(workspace)s and p.id = any(%(passages)s::bigint[])
    for share of p skip locked
    on conflict do nothing
"""


@dataclass(frozen=True)
class Progress:
    embedded: int
    pending: int


def cosine_to(vector: Iterable[float]) -> Expression:
    """The model's own cosine. Its `scales` turn that into one that thresholds can be applied to."""
    # Vectors have length one, so their inner product is their cosine. pgvector's operator negates it.
    return MaxInnerProduct("embedding", HalfVector([float(part) for part in vector])) * -1


def packed() -> Func:
    """Selects a stored vector in the binary form that `unpacked` reads, which spares parsing its text."""
    return Func("embedding", function="halfvec_send", output_field=BinaryField())


def unpacked(data: bytes) -> Rows:
    # Four bytes of header, then big-endian half floats.
    return np.frombuffer(data, ">f2", offset=4).astype(np.float32)


def progress(corpora: Iterable[UUID]) -> Progress:
    passages = Passage.objects.filter(corpus__key__in=corpora)
    if embedder := current_embedder():
        waiting = (pending(embedder) & passages).count()
        return Progress(max(passages.count() - waiting, 0), waiting)
    return Progress(0, passages.count() if awaits_endpoint() else 0)


def pending(embedder: Embedder, *, after: int = 0) -> QuerySet[Passage]:
    # Postgres does not infer the second bound from the first, and would read every earlier vector.
    made = Vector.objects.filter(passage=OuterRef("pk"), passage__gt=after, model=embedder.name)
    return Passage.objects.filter(~Exists(made), pk__gt=after).exclude(kind=KEYWORDS_ONLY)


def embed_batch(workspace_id: UUID, embedder: Embedder, *, after: int = 0) -> int | None:
    """Embed the next few passages that no other worker has claimed. Returns the last one's id, or None at the end.

    No transaction is open while the model works, so no write or erasure waits for it.
    """
    with workspace_scope(workspace_id):
        ids = list(pending(embedder, after=after).order_by("pk").values_list("pk", flat=True)[: embedder.batch])
    if not ids:
        return None
    with _claiming(ids) as claimed:
        with workspace_scope(workspace_id):
            passages = list(pending(embedder, after=after).filter(pk__in=claimed).defer("terms"))
        if passages:
            made = embedder.embed([passage.embedded_text for passage in passages])
            with workspace_scope(workspace_id):
                store(embedder, {passage.pk: vector for passage, vector in zip(passages, made, strict=True)})
    return ids[-1]


def store(embedder: Embedder, by_passage: Mapping[int, Rows]) -> None:
    values: dict[str, Any] = {
        "model": embedder.name,
        "passages": list(by_passage),
        "vectors": [as_literal(vector) for vector in by_passage.values()],
        "signs": [embedder.signs(vector) for vector in by_passage.values()],
    }
    with connection.cursor() as cursor:
        cursor.execute(_STORE, {"workspace": current_workspace_id(), **values})


def as_literal(vector: Rows) -> str:
    return f"[{'%.5g,' * (len(vector) - 1)}%.5g]" % tuple(vector.tolist())


def drop(model: str) -> bool:
    """Delete some of a model's vectors. Returns whether there may be more."""
    some = Vector.objects.filter(model=model).select_for_update(skip_locked=True).values_list("pk", flat=True)
    deleted, _ = Vector.objects.filter(pk__in=list(some[:DROP_BATCH])).delete()
    return deleted == DROP_BATCH


@contextmanager
def _claiming(passages: list[int]) -> Iterator[list[int]]:
    """Advisory locks hold up nobody, outlast a transaction, and end with a worker that dies."""
    with connection.cursor() as cursor:
        cursor.execute("select id from unnest(%s::bigint[]) id where pg_try_advisory_lock(id)", [passages])
        claimed = [pk for (pk,) in cursor.fetchall()]
        try:
            yield claimed
        finally:
            cursor.execute("select pg_advisory_unlock(id) from unnest(%s::bigint[]) id", [claimed])
