"""Doubts about proposing again what has been retracted."""

from collections import deque
from collections.abc import Iterator

from knowledge.actions.retract import body_digest
from language.contrast import contrast
from language.sentences import sentences
from language.terms import query_terms
from reviews.checks.findings import Finding, Reason
from reviews.checks.inputs import CheckInput, Retracted

KEPT_SHARE = 0.8
# One statement of a long text is worth a doubt only if it is long enough to say something.
TELLING_TERMS = 4
SHORT = 500
COSINE = 0.88


def repeated_retractions(case: CheckInput) -> Iterator[Finding]:
    for entry in dict.fromkeys(each.entry for each in case.retractions):
        found = (_repeat_of(case, each) for each in case.retractions if each.entry == entry)
        if finding := next(filter(None, found), None):
            yield finding


def retracted_sources(case: CheckInput) -> Iterator[Finding]:
    for source in case.sources_in_use:
        if source.is_flagged:
            yield Finding(Reason.RETRACTED_SOURCE, statement=case.citing(source)[0].key, source=source.id)


def _repeat_of(case: CheckInput, retracted: Retracted) -> Finding | None:
    theirs = set(query_terms(retracted.body))

    def holds_it(text: str) -> bool:
        if body_digest(text) == retracted.digest:
            return True
        ours = set(query_terms(text))
        kept = len(ours & theirs) >= KEPT_SHARE * len(theirs) > 0 and len(theirs) >= min(TELLING_TERMS, len(ours))
        reworded = (
            0 < len(retracted.body) <= SHORT and len(text) <= SHORT and case.cosine(text, retracted.body) >= COSINE
        )
        # Saying the opposite, or another number, shares nearly every word and is the very correction that is wanted.
        return (kept or reworded) and not _corrects(text, retracted.body)

    statement = next((each for each in case.statements if holds_it(each.text)), None)
    if statement is None and not (holds_it(case.body) and any(map(holds_it, _stretches(case, retracted)))):
        return None
    # With no one statement to hold on to, a reason that was given lasts only as long as the whole text does.
    key = statement.key if statement else body_digest(case.body)[:16]
    return Finding(Reason.RETRACTED, note=retracted.reason, statement=key, entry=retracted.entry)


def _stretches(case: CheckInput, retracted: Retracted) -> Iterator[str]:
    """Runs of neighbouring statements. A long manual has the words of any short text somewhere, pages apart."""
    longest = max(SHORT, 2 * len(retracted.body))
    if len(case.body) <= 2 * longest:
        yield case.body
        return
    stretch: deque[str] = deque()
    for statement in case.statements:
        stretch.append(statement.text)
        while len(stretch) > 2 and sum(map(len, stretch)) > longest:
            stretch.popleft()
        yield "\n\n".join(stretch)


def _corrects(text: str, retracted: str) -> bool:
    ours, theirs = sentences(text)[:100], sentences(retracted)[:100]
    return any(contrast(one, other) for one in ours if one not in theirs for other in theirs if other not in ours)
