"""Which sources each statement rests on."""

from collections.abc import Callable, Mapping, Sequence
from uuid import UUID

from language.terms import query_terms
from reviews.checks.inputs import SourceText
from reviews.statements import Statement

CLAIMED_SHARE = 0.3
FOUND_SHARE = 0.5
# For a statement that shares no words with its source, such as a translation.
COSINE = 0.8


def find_citations(
    statements: Sequence[Statement],
    sources: Sequence[SourceText],
    *,
    claimed: Mapping[str, Sequence[UUID]],
    cosine: Callable[[str, str], float],
) -> dict[str, list[UUID]]:
    """Keep a claimed citation that the source bears out. For any other statement, find its sources by their words."""
    said = {source.id: frozenset(query_terms(f"{source.excerpt}\n{source.quote}")) for source in sources}
    excerpts = {source.id: source.excerpt for source in sources}

    def sources_of(statement: Statement) -> list[UUID]:
        terms = frozenset(query_terms(statement.text))
        share = {pk: len(terms & theirs) / (min(len(terms), len(theirs)) or 1) for pk, theirs in said.items()}
        borne_out = [
            pk
            for pk in claimed.get(statement.key, ())
            if pk in share and (share[pk] >= CLAIMED_SHARE or cosine(statement.text, excerpts[pk]) >= COSINE)
        ]
        if borne_out:
            return borne_out
        best = max(share.values())
        if best >= FOUND_SHARE:
            found = [pk for pk in share if share[pk] >= best * 0.9]
            for pk in sorted(share, key=share.__getitem__, reverse=True):  # It may have joined several.
                if share[pk] >= CLAIMED_SHARE and len((terms & said[pk]).difference(*map(said.__getitem__, found))) > 1:
                    found.append(pk)
            return [pk for pk in share if pk in found]
        nearest = max(excerpts, key=lambda pk: cosine(statement.text, excerpts[pk]))
        return [nearest] if cosine(statement.text, excerpts[nearest]) >= COSINE else []

    return {statement.key: sources_of(statement) for statement in statements} if sources else {}
