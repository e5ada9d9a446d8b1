"""For each of some documents, the others in its corpus that repeat or contradict it.

Each is looked up by its rarest terms, and only so many postings of each are read. So the cost of one document does not
grow with its corpus. The price is that a paraphrase which shares none of those terms is missed.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

from governance.db.prepared import PreparedQuery
from inference.entailment import Pair, infer_if_ready
from search.embedder_status import current_embedder
from search.models import Vector
from search.similarity.conflicts import Claim, question_about
from search.similarity.same_or_opposite import Likeness, claim_of, could_conflict, likeness
from search.vectors import packed, unpacked

RAREST_TERMS = 10
POSTINGS_EACH_WAY = 25
CANDIDATES = 12

_POSTINGS = """
    select passage_id from search_posting
    where workspace_id = %(workspace)s and corpus_id = p.corpus_id and term = rare.term
"""
# `offset 0` keeps the planner to these index look-ups, whatever it believes about the size of the workspace.
_CANDIDATES = PreparedQuery(f"""
    select p.document, other.document from unnest(%(documents)s::uuid[]) wanted, lateral (
        select id, document, corpus_id, terms from search_passage
        where workspace_id = %(workspace)s and document = wanted and position = 0 offset 0
    ) p, lateral (
        select posting.passage_id from (
            select term, f.passages from jsonb_object_keys(p.terms) own (word), lateral (
                select term, passages from search_frequency
                where workspace_id = %(workspace)s and corpus_id = p.corpus_id and term = word collate "C" offset 0
            ) f
            where f.passages > 1 order by f.passages, term limit {RAREST_TERMS}
        ) rare, lateral (
            ({_POSTINGS} and passage_id < p.id order by passage_id desc limit {POSTINGS_EACH_WAY})
            union all ({_POSTINGS} and passage_id > p.id order by passage_id limit {POSTINGS_EACH_WAY})
        ) posting
        group by 1 order by sum(1 / ln(rare.passages + 1)) desc, 1 desc limit {CANDIDATES}
    ) best, lateral (
        select document from search_passage where workspace_id = %(workspace)s and id = best.passage_id offset 0
    ) other
""")


class Lookalike(NamedTuple):
    document: UUID
    other: UUID
    claims: tuple[Claim, Claim]
    cosine: float | None

    @property
    def question(self) -> Pair:
        return question_about(*(claim.text for claim in self.claims))


def find_lookalikes(
    documents: Sequence[UUID], *, texts_of: Callable[[Sequence[UUID]], Mapping[UUID, str]]
) -> list[Lookalike]:
    candidates = {(a, b) for a, b in _CANDIDATES.rows(documents=list(documents)) if a != b}
    texts = texts_of(list({document for pair in candidates for document in pair}))
    claims = {document: claim_of(text) for document, text in texts.items()}
    pairs = [(a, b) for a, b in sorted(candidates) if a in claims and b in claims]
    cosine = _cosines(pairs, texts)
    return [Lookalike(a, b, (claims[a], claims[b]), cosine.get((a, b))) for a, b in pairs]


def judge_lookalikes(found: Sequence[Lookalike]) -> list[tuple[UUID, UUID, Likeness]]:
    """It runs the entailment model, so call it with no transaction open."""
    asked = dict.fromkeys(each.question for each in found if could_conflict(*each.claims, each.cosine))
    answers = infer_if_ready(list(asked))
    verdicts = ((each, likeness(*each.claims, each.cosine, answers.get(each.question))) for each in found)
    return [(each.document, each.other, verdict) for each, verdict in verdicts if verdict]


def _cosines(pairs: Sequence[tuple[UUID, UUID]], texts: Mapping[UUID, str]) -> dict[tuple[UUID, UUID], float]:
    """Of their openings, on the default model's scale. A pair is missing if a vector cannot be had at once."""
    embedder = current_embedder() if pairs else None
    if embedder is None:
        return {}
    documents = {document for pair in pairs for document in pair}
    stored = Vector.objects.filter(passage__document__in=documents, passage__position=0, model=embedder.name)
    vectors = {pk: unpacked(data) for pk, data in stored.values_list("passage__document", packed())}
    if not embedder.is_remote and (waiting := list(documents - vectors.keys())):
        vectors.update(zip(waiting, embedder.embed([texts[document] for document in waiting]), strict=True))
    return {
        (a, b): embedder.scales.between_texts(float(vectors[a] @ vectors[b]))
        for a, b in pairs
        if a in vectors and b in vectors
    }
