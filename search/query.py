"""Reading the index: narrow to what the caller may read, gather candidates, then rank."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from uuid import UUID

from governance.db.prepared import PreparedQuery
from language.terms import query_terms
from search import candidates, keywords, nearest, ranking
from search.gate import MOST_WORDS, Evidence, evidence_for
from search.keywords import Statistics
from search.ordinary import ordinariness
from search.questions import Alternative, Question
from search.ranking import Candidate, Match
from search.speakers import names_in
from search.spelling import near_spellings

DEPTH = 28
SEEDS = 6  # How many of the best by each signal bring their neighbours along.
MAX_SCANNED_TERMS = 32
MAX_SCANNED_POSTINGS = 4_000
EVERYWHERE = 0.3  # A term that this share of the passages has finds nothing.
MAX_SCORED_TERMS = 64
NEAR_SPELLING = 0.7
MOST_SPEAKERS = 50
TRUSTED_COSINE = 0.8
YEARS = 5  # In which a date with no year is looked for.

_CORPORA = PreparedQuery("""
    select c.id, c.key, c.passages, c.length, array(
        with recursive said (speaker) as (
            select ''::text union all select (
                select speaker from search_passage where workspace_id = %(workspace)s and corpus_id = c.id
                and speaker <> '' and speaker > said.speaker and not is_retired order by speaker limit 1
            ) from said where speaker is not null
        )
        select speaker from said where speaker <> '' limit %(speakers)s
    ), f.terms, f.counts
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
    evidence: Callable[[], dict[UUID, Evidence]] = dict  # For each candidate, relevant or not.
    is_pointed: bool = False  # The question asks only of a period.

    def related(self) -> list[Match]:
        """All or none. Among many long texts, a few of any question's words are always found."""
        if self.is_pointed or any(_is_taken_on_trust(each.passages[0]) for each in self.matches):
            return self.matches
        evidence = self.evidence() if self.matches else {}
        return self.matches if any(evidence[each.document].is_related for each in self.matches) else []


class _Corpora(NamedTuple):
    keys: dict[int, UUID]
    passages: int
    length: int
    frequencies: Counter[str]
    speakers: set[str]


def search(question: Question, searchable: Searchable, *, depth: int = DEPTH, unasked: bool = False) -> Results:
    """With `unasked`, every candidate is a match, and it is for its evidence to say whether it is worth serving."""
    corpora = _read_corpora(searchable, question.all_terms, 0 if unasked else MOST_SPEAKERS)
    if not corpora.keys and not searchable.documents:
        return Results([], exhausted=True)
    if named := names_in(question.text, corpora.speakers):
        terms, question = question.all_terms, question.about(named)
        corpora = corpora if question.all_terms == terms else _read_corpora(searchable, question.all_terms)
    question = _with_near_spellings(_without_date_words(question, corpora.frequencies), searchable, corpora.frequencies)
    frequencies = _own_frequencies(question, corpora.frequencies)
    statistics = Statistics(corpora.passages, corpora.length, frequencies, question.alternatives, question.parts)
    found = _gather(question, searchable, corpora, statistics, depth, unasked=unasked)
    matches = ranking.rank(question, found, everything=unasked)

    def evidence() -> dict[UUID, Evidence]:
        meaning = question.meaning()
        likeness = ordinariness(meaning.embedder, meaning.vector) if meaning else None
        return evidence_for(
            question, matches if unasked else ranking.rank(question, found, everything=True), statistics, likeness
        )

    # A full list that has already run into irrelevant passages has only worse ones behind it.
    exhausted = sum(each.is_relevant for each in found) < depth // 2
    return Results(matches, exhausted, evidence, question.asks_only_of_a_period)


def _is_taken_on_trust(passage: Candidate) -> bool:
    """What someone said can answer in other words altogether."""
    is_a_note_of_it = passage.is_private and passage.coverage >= MOST_WORDS
    return bool(passage.speaker) or is_a_note_of_it or (passage.cosine or 0) >= TRUSTED_COSINE


def _own_frequencies(question: Question, frequencies: Counter[str]) -> dict[str, int]:
    """A word is no rarer for having been misspelt, shortened or translated."""
    own = {term: frequencies[term] for term in question.terms}
    for each in question.alternatives:
        meant = min((frequencies[term] for term in each.terms), default=0) if each.strength < 1 else 0
        own |= {term: max(own[term], meant) for term in each.said}
    return own


def _read_corpora(searchable: Searchable, terms: Sequence[str], speakers: int = 0) -> _Corpora:
    rows = _CORPORA.rows(keys=list(set(searchable.corpora)), terms=list(terms), speakers=speakers)
    frequencies = Counter[str]()
    for *_corpus, found, counts in rows:
        frequencies.update(dict(zip(found or (), counts or (), strict=True)))
    return _Corpora(
        {row[0]: row[1] for row in rows},
        sum(row[2] for row in rows),
        sum(row[3] for row in rows),
        frequencies,
        {name for row in rows for name in row[4]},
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
            frequencies[meant] = known[meant]
    return replace(question, alternatives=alternatives)


def _gather(
    question: Question, searchable: Searchable, corpora: _Corpora, statistics: Statistics, depth: int, *, unasked: bool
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
    if (period := question.period) and question.today and not unasked:
        days = (period.last - period.first).days + ranking.DAYS_AFTER
        values |= {"starts": period.starts(question.today, YEARS), "days": days}
    statement = candidates.statement(
        nearest=scan,
        by_date="starts" in values,
        openings=unasked,
        hides=bool(searchable.hidden),
        narrows=searchable.chosen is not None,
        adds=bool(searchable.documents),
    )

    def scored(row: candidates.Row) -> Candidate:
        counts = {term: count for term, count in zip(terms, row.counts, strict=True) if count}
        bm25, coverage, covered = statistics.score(counts, row.length)
        return Candidate(
            document=row.document,
            position=row.position,
            heading=row.heading,
            text=row.text,
            bm25=bm25,
            coverage=coverage,
            terms=covered,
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
