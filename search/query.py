"""Reading the index: narrow to what the caller may read, gather candidates, then rank."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, NamedTuple
from uuid import UUID

from governance.db.prepared import PreparedQuery
from language.terms import query_terms
from search import candidates, keywords, nearest, ranking
from search.keywords import Statistics
from search.questions import Alternative, Question
from search.ranking import Candidate, Match
from search.spelling import near_spellings

DEPTH = 24
SEEDS = 5  # How many of the best by each signal bring their neighbours along.
MAX_SCANNED_TERMS = 32
MAX_SCANNED_POSTINGS = 4_000
EVERYWHERE = 0.3  # A term that this share of the passages has finds nothing.
MAX_SCORED_TERMS = 64
NEAR_SPELLING = 0.7

_CORPORA = PreparedQuery("""
    select c.id, c.key, c.passages, c.length, f.terms, f.counts
    from unnest(%(keys)s::uuid[]) k, lateral (
        select id, key, passages, length from search_corpus where workspace_id = %(workspace)s and key = k offset 0
    ) c, lateral (
        select array_agg(term) as terms, array_agg(passages) as counts from unnest(%(terms)s::text[]) t, lateral (
            select term, passages from search_frequency
            where workspace_id = %(workspace)s and corpus_id = c.id and term = t collate "C" offset 0
        ) found
    ) f
    where c.passages > 0
""")


@dataclass(frozen=True)
class Searchable:
    """What a caller may search. Empty means nothing, never everything."""

    corpora: Collection[UUID]
    # Documents granted one by one. Their corpora are not the caller's to read, so lend no statistics.
    documents: Collection[UUID] = ()
    # Documents to pass over before the best are chosen, so that these cannot crowd out the rest.
    hidden: Collection[UUID] = ()
    # The corpora whose documents nobody has signed off, and if only some of those are to be searched, which.
    private: Collection[UUID] = ()
    chosen: Collection[UUID] | None = None


@dataclass(frozen=True)
class Results:
    matches: list[Match]
    exhausted: bool  # False when searching deeper could find more.


class _Corpora(NamedTuple):
    keys: dict[int, UUID]
    passages: int
    length: int
    frequencies: Counter[str]


def search(question: Question, searchable: Searchable, *, depth: int = DEPTH) -> Results:
    corpora = _read_corpora(searchable, question.all_terms)
    if not corpora.keys and not searchable.documents:
        return Results([], exhausted=True)
    question = _with_near_spellings(_without_date_words(question, corpora.frequencies), searchable, corpora.frequencies)
    own = {term: corpora.frequencies[term] for term in question.terms}
    statistics = Statistics(corpora.passages, corpora.length, own, question.alternatives, question.parts)
    found = _gather(question, searchable, corpora, statistics, depth)
    # A full list that has already run into irrelevant passages has only worse ones behind it.
    return Results(ranking.rank(question, found), exhausted=sum(each.is_relevant for each in found) < depth // 2)


def _read_corpora(searchable: Searchable, terms: Sequence[str]) -> _Corpora:
    rows = _CORPORA.rows(keys=list(set(searchable.corpora)), terms=list(terms))
    frequencies = Counter[str]()
    for *_corpus, found, counts in rows:
        frequencies.update(dict(zip(found or (), counts or (), strict=True)))
    return _Corpora(
        {row[0]: row[1] for row in rows}, sum(row[2] for row in rows), sum(row[3] for row in rows), frequencies
    )


def _without_date_words(question: Question, frequencies: Counter[str]) -> Question:
    """A date is looked for among the dates. That no text spells it out must not count against every passage."""
    absent = {term for term in query_terms(question.period.words) if not frequencies[term]} if question.period else ()
    if not absent:
        return question
    return replace(
        question,
        terms=[term for term in question.terms if term not in absent],
        parts=[[term for term in part if term not in absent] for part in question.parts],
        alternatives=[each for each in question.alternatives if not any(term in absent for term in each.said)],
    )


def _with_near_spellings(question: Question, searchable: Searchable, frequencies: Counter[str]) -> Question:
    """Adds the frequencies of the spellings that it takes."""
    explained = {term for each in question.alternatives for term in each.said}
    spellings = near_spellings(question.text, {term for term in question.terms if not frequencies[term]} - explained)
    if not spellings:
        return question
    known = _read_corpora(searchable, list(set().union(*spellings.values()))).frequencies
    alternatives = list(question.alternatives)
    for term, near in spellings.items():
        if meant := max(sorted(near & known.keys()), key=known.__getitem__, default=None):
            alternatives.append(Alternative((term,), (meant,), NEAR_SPELLING))
            # The word that was meant is no rarer for having been misspelt.
            frequencies[meant] = frequencies[term] = known[meant]
    return replace(question, alternatives=alternatives)


def _gather(
    question: Question, searchable: Searchable, corpora: _Corpora, statistics: Statistics, depth: int
) -> list[Candidate]:
    rarest_first = sorted(question.all_terms, key=corpora.frequencies.__getitem__)
    terms = [term for term in rarest_first if corpora.frequencies[term] or searchable.documents][:MAX_SCORED_TERMS]
    scanned = _affordable(terms, corpora)
    private = [pk for pk, key in corpora.keys.items() if key in searchable.private]
    values: dict[str, Any] = {
        "corpora": list(corpora.keys),
        "terms": terms,
        "scanned": scanned,
        "weights": [statistics.weight_at(corpora.frequencies[term]) for term in scanned],
        "damping": keywords.K1 * (1 - keywords.B),
        "damping_by_length": keywords.K1 * keywords.B / statistics.average_length,
        "postings": max(MAX_SCANNED_POSTINGS, depth),
        "depth": depth,
        "seeds": SEEDS,
        "private": private,
        "chosen": list(searchable.chosen or ()),
        "hidden": list(searchable.hidden),
        "documents": list(searchable.documents),
    }
    scan = ""
    if meaning := question.meaning():
        scan, more = nearest.scan_for(meaning, corpora.passages, depth)
        values |= more
    if (period := question.period) and not period.in_any_year:
        values |= {"first": period.first, "last": period.last + timedelta(ranking.DAYS_AFTER)}
    statement = candidates.statement(
        nearest=scan,
        by_date="first" in values,
        hides=bool(searchable.hidden),
        narrows=searchable.chosen is not None,
        adds=bool(searchable.documents),
    )

    def scored(row: candidates.Row) -> Candidate:
        counts = {term: count for term, count in zip(terms, row.counts, strict=True) if count}
        bm25, coverage = statistics.score(counts, row.length)
        return Candidate(
            document=row.document,
            position=row.position,
            heading=row.heading,
            text=row.text,
            bm25=bm25,
            coverage=coverage,
            cosine=meaning.embedder.scales.from_query(row.cosine) if meaning and row.cosine is not None else None,
            is_private=row.corpus in private,
            title=row.title,
            kind=row.kind,
            length=row.length,
            speaker=row.speaker,
            dated=row.dated,
            thread=row.thread,
            turn=row.turn,
        )

    return [scored(candidates.Row(*row)) for row in statement.rows(**values)]


def _affordable(rarest_first: Sequence[str], corpora: _Corpora) -> list[str]:
    """The terms whose postings are read to find candidates. The candidates are then scored on the others too."""
    terms: list[str] = []
    postings = 0
    for term in filter(corpora.frequencies.__getitem__, rarest_first):
        frequency = corpora.frequencies[term]
        postings += frequency
        is_everywhere = frequency > max(corpora.passages * EVERYWHERE, 4 * DEPTH)
        if terms and (is_everywhere or postings > MAX_SCANNED_POSTINGS or len(terms) == MAX_SCANNED_TERMS):
            break
        terms.append(term)
    return terms
