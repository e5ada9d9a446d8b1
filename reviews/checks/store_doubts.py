"""From what a check has found to the promotion's doubts."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from memory.remarks import ERASED
from reviews.checks.findings import DoubtKind, Finding, Reason
from reviews.models import Doubt, ModelCheck, Promotion, ReviewPolicy, Status
from reviews.statements import Statement, split

# No check finds these, so they last as long as the words that they point at.
WRITTEN_KINDS = (DoubtKind.CRITIC, DoubtKind.REVIEWER)


def new_doubt(promotion: Promotion, finding: Finding, *, blocking: bool) -> Doubt:
    return Doubt(
        promotion=promotion,
        key=finding.key,
        kind=finding.reason.kind,
        reason=finding.reason,
        blocking=blocking,
        words=finding.words,
        note=finding.note,
        statement=finding.statement,
        source_id=finding.source,
        entry_id=finding.entry,
        rival_id=finding.rival,
        needs_model=finding.needs_model,
        raised_in=promotion.current.number,
        is_submitted=promotion.status == Status.IN_REVIEW,
    )


def reconcile(
    promotion: Promotion, findings: Sequence[Finding], *, is_complete: bool = True, only: DoubtKind | None = None
) -> set[UUID]:
    """Raise what is newly found, and resolve what has been edited away. Returns the rivals that this concerns."""
    revision = promotion.current
    found = {finding.key: finding for finding in findings}
    statements = {statement.key: statement for statement in split(revision.body)}
    rivals = set()

    for doubt in promotion.doubts.filter(kind=only) if only else promotion.doubts.all():
        stands = found.pop(doubt.key, None) is not None
        if doubt.kind in WRITTEN_KINDS:
            stands = not doubt.statement or doubt.statement in statements or _follow_words(doubt, statements.values())
        if doubt.raised_by_id and not (stands or doubt.is_resolved) and revision.author_id == promotion.proposer_id:
            # Or changing one character would be enough to get a reviewer's question out of the way.
            stands, doubt.statement = True, ""
        if doubt.needs_model and not (stands or is_complete or doubt.is_resolved):
            # Likewise the model's: only the model can say that an edit has met it.
            stands = promotion.model_check == ModelCheck.PENDING or doubt.statement in statements
        if doubt.words == ERASED and doubt.reason == Reason.LOST_SPOKEN and doubt.source:
            stands = not doubt.source.is_struck  # Erasing a warning does not answer it.
        if doubt.resolved_by_id is None and stands == doubt.is_resolved:
            rivals.add(doubt.rival_id)
        if not (stands or doubt.is_resolved) and doubt.raised_in == revision.number:
            doubt.delete()  # No edit resolved it. The model has overruled a word list, or the other side has gone.
            continue
        if doubt.resolved_by_id is None:
            doubt.resolved_in = None if stands else doubt.resolved_in or revision.number
        doubt.is_submitted |= stands and promotion.status == Status.IN_REVIEW
        doubt.save()

    blocking_kinds = ReviewPolicy.objects.get().blocking_kinds if found else ()
    Doubt.objects.bulk_create(
        new_doubt(promotion, finding, blocking=finding.reason.always_blocks or finding.reason.kind in blocking_kinds)
        for finding in found.values()
    )
    return {pk for pk in (*rivals, *(finding.rival for finding in found.values())) if pk}


def _follow_words(doubt: Doubt, statements: Iterable[Statement]) -> bool:
    """The statement was edited. If the words that were doubted are still in the draft, so is the doubt."""
    home = next((statement for statement in statements if doubt.words in statement.text), None)
    doubt.statement = home.key if home else doubt.statement
    return home is not None
