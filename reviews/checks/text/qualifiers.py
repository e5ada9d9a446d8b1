"""The qualifiers of a source that a draft has lost: where, on what version, how far, and whether at all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from language.folding import fold
from language.one_offs import find_one_off
from language.phrases import Text
from reviews.checks.text.bounds import compare_bounds
from reviews.checks.text.comparison import Comparison, Draft, Finding
from reviews.checks.text.environments import compare_environments
from reviews.checks.text.negations import compare_negations
from reviews.checks.text.provisos import compare_provisos
from reviews.checks.text.versions import compare_versions


class Limit(StrEnum):
    ENVIRONMENT = "environment"
    VERSION = "version"
    AMOUNT = "amount"
    REVERSAL = "reversal"
    NEGATION = "negation"
    PROVISO = "proviso"


@dataclass(frozen=True)
class Qualifier:
    kind: Limit
    words: str


def lost_qualifiers(
    source: str, *, draft: str, applies_when: Sequence[str] = (), not_when: Sequence[str] = ()
) -> list[Qualifier]:
    """The qualifiers of `source`, in their order, that neither the draft nor its conditions keep in any wording."""
    text = Text(source)
    drafted = Draft.of(draft, applies_when, not_when)
    if " ".join(text.folded.split()) in " ".join(drafted.says.folded.split()):
        return []

    lost: list[tuple[int, Qualifier]] = []
    reported: set[int] = set()
    for kind, finding in _findings(text, drafted):
        if finding.fate in (Comparison.LOST, Comparison.REVERSED) and reported.isdisjoint(finding.positions):
            reported.update(finding.positions)
            lost.append((finding.start, Qualifier(kind, text.words(finding.start, finding.end))))
    return list(dict.fromkeys(qualifier for _, qualifier in sorted(lost, key=lambda entry: entry[0])))


def _findings(source: Text, draft: Draft) -> list[tuple[Limit, Finding]]:
    """Qualifiers that have a value come first: they settle the "only" and the "not" that stand around them."""
    valued = [
        *((Limit.ENVIRONMENT, finding) for finding in compare_environments(source, draft)),
        *((Limit.VERSION, finding) for finding in compare_versions(source, draft)),
    ]
    named = _positions(finding for _, finding in valued)
    valued += [(Limit.AMOUNT, one) for one in compare_bounds(source, draft) if one.end - 1 not in named]
    settled = _positions(finding for _, finding in valued) | _one_off_in(source)
    mirrored = _positions(finding for _, finding in valued if finding.fate is Comparison.MIRRORED)
    provisos = [finding for finding in compare_provisos(source, draft) if settled.isdisjoint(finding.positions)]
    negations = [
        finding
        for finding in compare_negations(source, draft)
        if finding.start not in settled and mirrored.isdisjoint(range(*source.clause(finding.start)))
    ]
    reversals_apart = [
        (Limit.REVERSAL if one.fate is Comparison.REVERSED else Limit.NEGATION, one) for one in negations
    ]
    return valued + [(Limit.PROVISO, one) for one in provisos] + reversals_apart


def _one_off_in(source: Text) -> set[int]:
    """A one-off has a doubt of its own, so the "only" of "only this once" needs no other."""
    words = fold(find_one_off(source.written))
    start = source.folded.find(words)
    return set(range(start, start + len(words)))


def _positions(findings: Iterable[Finding]) -> set[int]:
    return {position for finding in findings for position in finding.positions}
