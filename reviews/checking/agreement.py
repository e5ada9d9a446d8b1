"""Doubts about what else has been said: by the draft's other sources, and by live knowledge."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations

from governance.overlap import can_overlap
from language.contrast import contrast
from language.sentences import sentences
from language.terms import query_terms
from reviews.checking.case import Case, Neighbour
from reviews.checking.findings import Finding, Reason
from reviews.statements import split

MAX_SENTENCES = 500
MAX_SENTENCE_LENGTH = 500
DUPLICATE_SHARE = 0.6
DUPLICATE_COSINE = 0.9


def disagreeing_sources(case: Case) -> Iterator[Finding]:
    claims = {source.id: _Claims(sentences(source.excerpt)) for source in case.sources_in_use}
    for first, second in combinations(case.sources_in_use, 2):
        for sentence in claims[second.id].terms:
            other = claims[first.id].opposite_of(sentence, claims[second.id].terms[sentence])
            if other and can_overlap(first, second, case.aliases):
                yield Finding(Reason.SOURCES_DISAGREE, sentence, other, case.citing(second)[0].key, second.id)
                break


def disagreeing_entries(case: Case) -> Iterator[Finding]:
    statement_of = {sentence: each.key for each in case.statements for sentence in sentences(each.text)}
    ours = _Claims(statement_of)
    for neighbour in case.neighbours:
        theirs = _Claims(sentence for each in split(neighbour.body) for sentence in sentences(each.text))
        opposed = [sentence for sentence, terms in ours.terms.items() if theirs.opposite_of(sentence, terms)]
        # The entry's words stay out of the doubt: whoever reads them must have the right, and leave a receipt.
        for sentence in opposed if opposed and can_overlap(case, neighbour, case.aliases) else ():
            yield Finding(Reason.ENTRY_DISAGREES, sentence, statement=statement_of[sentence], entry=neighbour.id)


def duplicates(case: Case) -> Iterator[Finding]:
    ours = set(query_terms(case.body))

    def repeats(neighbour: Neighbour) -> bool:
        theirs = set(query_terms(neighbour.body))
        both_short = max(len(case.body), len(neighbour.body)) <= MAX_SENTENCE_LENGTH
        shared = len(ours & theirs) / (len(ours | theirs) or 1)
        return shared >= DUPLICATE_SHARE or (both_short and neighbour.cosine >= DUPLICATE_COSINE)

    for neighbour in case.neighbours:
        if repeats(neighbour) and can_overlap(case, neighbour, case.aliases):
            yield Finding(Reason.DUPLICATE, entry=neighbour.id)
            return


class _Claims:
    """Sentences, indexed by term so that only those on the same matter are compared."""

    def __init__(self, found: Iterable[str]) -> None:
        short = [sentence for sentence in found if len(sentence) <= MAX_SENTENCE_LENGTH][:MAX_SENTENCES]
        self.terms = {sentence: query_terms(sentence) for sentence in short}
        self._with_term = defaultdict(list)
        for sentence, terms in self.terms.items():
            for term in terms:
                self._with_term[term].append(sentence)

    def opposite_of(self, sentence: str, terms: list[str]) -> str | None:
        if sentence in self.terms:
            return None  # Whatever else it says, this text says the same thing too.
        shared = Counter(other for term in terms for other in self._with_term.get(term, ()))
        alike = (
            other for other, count in shared.most_common(5) if count * 3 >= min(len(terms), len(self.terms[other]))
        )
        return next((other for other in alike if contrast(sentence, other)), None)
