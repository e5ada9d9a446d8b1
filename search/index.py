"""Writing the index. Callers are actions, whose locks keep the writes to one corpus from overlapping."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal
from uuid import UUID, uuid5

from django.db import connection
from django.db.models import F, Max, OuterRef, Subquery

from governance.jobs.broker import send_after_commit
from governance.tenancy import current_workspace_id
from language.terms import index_terms
from search.models import KEYWORDS_ONLY, Corpus, Frequency, Passage, Vector
from search.passages import cut_into_passages

# A word in a title, a tag or a heading counts this many times.
FIELD_WEIGHT = 2
# The tables that `add` looks things up in, whose statistics a long load has to keep fresh.
TABLES = (Corpus, Passage, Frequency)


@dataclass(frozen=True)
class Document:
    id: UUID
    corpus: UUID
    text: str
    title: str = ""
    keywords: Sequence[str] = ()
    kind: str = ""
    speaker: str = ""
    dated: date | None = None
    thread: str = ""  # Documents of one corpus that share it are turns of a conversation, in the order of adding.


def add(documents: Sequence[Document]) -> None:
    """Make documents findable by keyword in this transaction, and by meaning as soon as a worker gets to them."""
    if documents:
        _add(documents)


def retire(documents: Sequence[UUID]) -> None:
    """Take documents out of every search and statistic, and keep their passages for `similarity`."""
    searchable = Passage.objects.filter(document__in=documents, is_retired=False)
    # The lock waits for a worker that is storing their vectors, so that those are there to be found below.
    passages = list(searchable.select_for_update().only("pk"))
    _count(passages, -1)
    searchable.update(is_retired=True)
    Vector.objects.filter(passage__in=passages).update(corpus_id=None)


def revive(documents: Sequence[UUID]) -> None:
    """Put retired documents back."""
    retired = Passage.objects.filter(document__in=documents, is_retired=True)
    passages = list(retired.select_for_update().only("pk"))
    _count(passages, +1)
    retired.update(is_retired=False)
    corpus = Passage.objects.filter(pk=OuterRef("passage")).values("corpus")
    Vector.objects.filter(passage__in=passages).update(corpus_id=Subquery(corpus))


def remove(documents: Sequence[UUID]) -> None:
    """Leave nothing of these documents: no passage, posting, term or vector."""
    retire(documents)
    locked = Passage.objects.filter(document__in=documents).select_for_update().values_list("pk", flat=True)
    Passage.objects.filter(pk__in=list(locked)).delete()


def replace(document: Document) -> None:
    """Passages that did not change keep their vectors, even if the document has moved to another corpus."""
    made = Vector.objects.filter(passage__document=document.id).annotate(digest=F("passage__digest"))
    kept = defaultdict(list)
    for vector in made:
        kept[vector.digest].append(vector)
    in_place = Passage.objects.filter(document=document.id, thread=_thread_of(document))
    turn = in_place.values_list("turn", flat=True).first()
    remove([document.id])
    vectors = [
        Vector(passage=passage, corpus_id=passage.corpus_id, model=old.model, embedding=old.embedding, signs=old.signs)
        for passage in _add([document], turn)
        for old in kept[passage.digest]
    ]
    Vector.objects.bulk_create(vectors, ignore_conflicts=True)


def update(document: Document) -> None:
    """Like `replace`, but it writes nothing if the title, the text and the corpus are as they were."""
    indexed = Passage.objects.filter(document=document.id).order_by("position")
    wanted = [
        (document.corpus, document.title, piece.heading, piece.text) for piece in cut_into_passages(document.text)
    ]
    if list(indexed.values_list("corpus__key", "title", "heading", "text")) != wanted:
        replace(document)


def _add(documents: Sequence[Document], turn: int | None = None) -> list[Passage]:
    corpora = {key: Corpus.objects.get_or_create(key=key)[0] for key in {document.corpus for document in documents}}
    threads = [_thread_of(document) for document in documents]
    earlier = Passage.objects.filter(thread__in=set(filter(None, threads))).values_list("thread")
    last = Counter(dict(earlier.annotate(last=Max("turn"))))
    passages = []
    for document, thread in zip(documents, threads, strict=True):
        last[thread] += 1
        passages += _passages(document, corpora[document.corpus], thread, (turn or last[thread]) if thread else None)
    _count(Passage.objects.bulk_create(passages, batch_size=1000), +1)
    if any(passage.kind != KEYWORDS_ONLY for passage in passages):
        ids = [passage.pk for passage in passages]
        with connection.cursor() as cursor:
            cursor.execute(_SHARE_VECTORS, {"workspace": current_workspace_id(), "passages": ids, "first": min(ids)})
        send_after_commit("search.tasks.embed", current_workspace_id(), min(ids) - 1, queue="models")
    return passages


def _thread_of(document: Document) -> UUID | None:
    return uuid5(document.corpus, document.thread) if document.thread else None


def _passages(document: Document, corpus: Corpus, thread: UUID | None, turn: int | None) -> list[Passage]:
    labels = index_terms("\n".join([document.title, *document.keywords])) * FIELD_WEIGHT + index_terms(document.speaker)
    passages = []
    for position, piece in enumerate(cut_into_passages(document.text)):
        terms = index_terms(piece.text)
        passages.append(
            Passage(
                corpus=corpus,
                document=document.id,
                position=position,
                title=document.title,
                heading=piece.heading,
                text=piece.text,
                terms=Counter(terms + labels + index_terms(piece.heading) * FIELD_WEIGHT),
                length=len(terms),
                kind=document.kind,
                speaker=document.speaker,
                dated=document.dated,
                thread=thread,
                turn=turn,
            )
        )
    for passage in passages:
        passage.digest = UUID(bytes=hashlib.sha256(passage.embedded_text.encode()).digest()[:16])
    return passages


# Never from another corpus: a vector that came at once would reveal that someone else had written the same words.
# `+ 0` and `offset 0` keep the planner to two index look-ups a passage, however stale its statistics.
_SHARE_VECTORS = """
    insert into search_vector (workspace_id, passage_id, corpus_id, model, embedding, signs)
    select p.workspace_id, p.id, p.corpus_id, v.model, v.embedding, v.signs
    from search_passage p, lateral (
        select model, embedding, signs from search_vector
        where workspace_id = p.workspace_id and passage_id = (
            select id from search_passage
            where workspace_id = p.workspace_id and corpus_id = p.corpus_id and digest = p.digest and id + 0 < %(first)s
            limit 1
        )
        offset 0
    ) v
    where p.workspace_id = %(workspace)s and p.id = any(%(passages)s)
"""

# These expand the passages' terms inside Postgres: a batch has far too many postings to build as model instances.
_TERMS = """
    select p.workspace_id, p.corpus_id, t.key collate "C" as term, p.id as passage_id, t.value::int as count, p.length
    from search_passage p, jsonb_each_text(p.terms) t
    where p.workspace_id = %(workspace)s and p.id = any(%(passages)s)
"""
_POST = f"insert into search_posting (workspace_id, corpus_id, term, passage_id, count, length) {_TERMS}"
# `offset 0` keeps the planner to one index look-up a term. It would otherwise read every posting for each batch.
_UNPOST = f"""
    delete from search_posting where workspace_id = %(workspace)s and ctid = any(array(
        select found.ctid from ({_TERMS}) t, lateral (
            select ctid from search_posting
            where workspace_id = t.workspace_id and corpus_id = t.corpus_id and term = t.term
            and passage_id = t.passage_id offset 0
        ) found
    ))
"""
_COUNT_TERMS = f"""
    insert into search_frequency as f (workspace_id, corpus_id, term, passages)
    select workspace_id, corpus_id, term, count(*) * %(sign)s from ({_TERMS}) terms group by 1, 2, 3 order by 2, 3
    on conflict (workspace_id, corpus_id, term) do update set passages = f.passages + excluded.passages
"""
_DROP_UNUSED_TERMS = f"""
    delete from search_frequency where workspace_id = %(workspace)s and ctid = any(array(
        select found.ctid from (select distinct workspace_id, corpus_id, term from ({_TERMS}) terms) t, lateral (
            select ctid, passages from search_frequency
            where workspace_id = t.workspace_id and corpus_id = t.corpus_id and term = t.term offset 0
        ) found
        where found.passages = 0
    ))
"""
_COUNT_PASSAGES = """
    update search_corpus c set passages = c.passages + p.passages * %(sign)s, length = c.length + p.length * %(sign)s
    from (
        select corpus_id, count(*) as passages, sum(length) as length from search_passage
        where workspace_id = %(workspace)s and id = any(%(passages)s) group by 1
    ) p
    where c.workspace_id = %(workspace)s and c.id = p.corpus_id
"""


def _count(passages: Sequence[Passage], sign: Literal[1, -1]) -> None:
    if not passages:
        return
    values: dict[str, Any] = {"workspace": current_workspace_id(), "passages": [p.pk for p in passages], "sign": sign}
    statements = [_POST, _COUNT_TERMS] if sign > 0 else [_UNPOST, _COUNT_TERMS, _DROP_UNUSED_TERMS]
    with connection.cursor() as cursor:
        for statement in [*statements, _COUNT_PASSAGES]:
            cursor.execute(statement, values)
