"""Doubts about what else has been said: by the draft's other sources, by live knowledge, and by drafts that wait."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

from governance.condition_overlap import can_overlap
from inference.entailment import Inference, Pair
from language.contrast import contrast
from language.sentences import sentences
from language.terms import query_terms
from reviews.checks.findings import Finding, Question, Reason
from reviews.checks.inputs import CheckInput, Neighbour
from reviews.statements import split
from search.similarity.conflicts import POSSIBLE, is_conflict, is_worth_a_run, question_about

MAX_SENTENCES = 500
MAX_SENTENCE_LENGTH = 500
DUPLICATE_SHARE = 0.6
DUPLICATE_COSINE = 0.9
# For each check, the model reads only the pairs of sentences that share most.
MOST_QUESTIONS = 8
LEAST_SHARED_TERMS = 2
# A sentence of a manual is about whatever its page is about, so the model compares two manuals wrongly.
SENTENCES_OF_A_LESSON = 6


class _Suspect(NamedTuple):
    share: float
    pair: Pair
    finding: Finding


def disagreeing_sources(case: CheckInput) -> Iterator[Finding | Question]:
    claims = {source.id: _Claims(sentences(source.excerpt)) for source in case.sources_in_use}
    suspects = []
    for first, second in combinations(case.sources_in_use, 2):
        if not can_overlap(first, second, case.aliases):
            continue
        blank = Finding(Reason.SOURCES_DISAGREE, statement=case.citing(second)[0].key, source=second.id)
        opposed, near = claims[first.id].compared_with(claims[second.id])
        yield from (replace(blank, words=ours, note=theirs) for ours, theirs in opposed[:1])
        suspects += [
            _Suspect(share, question_about(ours, theirs), replace(blank, words=ours, note=theirs))
            for share, ours, theirs in (() if opposed else near)
        ]
    yield from _questions(suspects)


def disagreeing_neighbours(case: CheckInput) -> Iterator[Finding | Question]:
    statement_of = {sentence: each.key for each in case.statements for sentence in sentences(each.text)}
    drafted, suspects = _Claims(statement_of), []
    for neighbour in case.neighbours:
        if not can_overlap(case, neighbour, case.aliases):
            continue
        claims = _Claims(sentence for each in split(neighbour.body) for sentence in sentences(each.text))
        opposed, near = claims.compared_with(drafted)
        # Its words stay out of the doubt: whoever reads them must have the right, and leave a receipt.
        blank = _about(neighbour, Reason.ENTRY_DISAGREES, Reason.RIVAL_DISAGREES)
        yield from (replace(blank, words=ours, statement=statement_of[ours]) for ours, _theirs in opposed)
        suspects += [
            _Suspect(share, question_about(ours, theirs), replace(blank, words=ours, statement=statement_of[ours]))
            for share, ours, theirs in near
        ]
    # Apart, so that submitting a draft leaves it the questions that it had.
    yield from _questions([each for each in suspects if not each.finding.rival])
    yield from _questions([each for each in suspects if each.finding.rival])


def duplicates(case: CheckInput) -> Iterator[Finding]:
    ours = set(query_terms(case.body))

    def repeats(neighbour: Neighbour) -> bool:
        theirs = set(query_terms(neighbour.body))
        both_short = max(len(case.body), len(neighbour.body)) <= MAX_SENTENCE_LENGTH
        shared = len(ours & theirs) / (len(ours | theirs) or 1)
        is_alike = shared >= DUPLICATE_SHARE or (both_short and neighbour.cosine >= DUPLICATE_COSINE)
        return is_alike and not contrast(case.body, neighbour.body)

    for neighbour in case.neighbours:
        if repeats(neighbour) and can_overlap(case, neighbour, case.aliases):
            yield _about(neighbour, Reason.DUPLICATE, Reason.RIVAL_REPEATS)
            return


def _about(neighbour: Neighbour, if_live: Reason, if_waiting: Reason) -> Finding:
    return (
        Finding(if_live, entry=neighbour.entry) if neighbour.entry else Finding(if_waiting, rival=neighbour.promotion)
    )


def _questions(suspects: Iterable[_Suspect]) -> Iterator[Question]:
    worth_it = [each for each in suspects if is_worth_a_run(each.pair, bar=POSSIBLE)]
    for suspect in sorted(worth_it, key=lambda each: (-each.share, each.pair))[:MOST_QUESTIONS]:
        yield Question(suspect.pair, partial(_judge, suspect))


def _judge(suspect: _Suspect, inference: Inference | None) -> Iterator[Finding]:
    if inference and is_conflict(suspect.pair, inference, bar=POSSIBLE):
        yield suspect.finding.by_the_model


class _Claims:
    """Sentences, indexed by term so that only those on the same matter are compared."""

    def __init__(self, found: Iterable[str]) -> None:
        short = [sentence for sentence in found if len(sentence) <= MAX_SENTENCE_LENGTH][:MAX_SENTENCES]
        self._terms = {sentence: query_terms(sentence) for sentence in short}
        self._with_term = defaultdict(list)
        for sentence, terms in self._terms.items():
            for term in terms:
                self._with_term[term].append(sentence)

    def compared_with(self, ours: "_Claims") -> tuple[list[tuple[str, str]], list[tuple[float, str, str]]]:
        """Our sentences that are worded as the opposite of one of these; then the nearest to each of our others."""
        has_a_lesson = min(len(self._terms), len(ours._terms)) <= SENTENCES_OF_A_LESSON
        opposed, near = [], []
        for sentence, terms in ours._terms.items():
            if sentence in self._terms:
                continue  # Whatever else it says, this text says the same thing too.
            shared = Counter(other for term in terms for other in self._with_term.get(term, ())).most_common(5)
            shares = {other: count / min(len(terms), len(self._terms[other])) for other, count in shared}
            if other := next((other for other in shares if shares[other] >= 1 / 3 and contrast(sentence, other)), None):
                opposed.append((sentence, other))
            elif has_a_lesson and shared and shared[0][1] >= LEAST_SHARED_TERMS:
                near.append((shares[shared[0][0]], sentence, shared[0][0]))
        return opposed, near
