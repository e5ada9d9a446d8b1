"""The passages whose vectors are nearest to a question's, among those that the caller may read.

A few thousand are compared exactly. Above that, one bit a dimension is read from an index alone, and only the
nearest by those bits are compared exactly.
"""

from typing import Any

from search.questions import QueryVector
from search.vectors import as_literal

EXACT_UP_TO = 3000
LEAST_SHORTLIST = 400
SHORTLIST_SHARE = 0.02

# `offset 0` keeps the planner to these index look-ups, whatever it believes about the size of the workspace.
_EXACT = """
    select passage_id as id from unnest(%(corpora)s::bigint[]) c, lateral (
        select passage_id, embedding <#> %(vector)s::halfvec as distance from search_vector
        where workspace_id = %(workspace)s and corpus_id = c and model = %(model)s {allowed} offset 0
    ) v order by distance, passage_id desc limit %(depth)s
"""
_BY_SIGNS = """
    select s.passage_id as id from (
        select passage_id from unnest(%(corpora)s::bigint[]) c, lateral (
            select passage_id, signs::"bit" <~> %(signs)s::"bit" as distance from search_vector
            where workspace_id = %(workspace)s and corpus_id = c and model = %(model)s {allowed} offset 0
        ) v order by distance limit %(shortlist)s
    ) s, lateral (
        select embedding <#> %(vector)s::halfvec as distance from search_vector
        where workspace_id = %(workspace)s and passage_id = s.passage_id and model = %(model)s offset 0
    ) v order by distance, s.passage_id desc limit %(depth)s
"""


def scan_for(meaning: QueryVector, passages: int, depth: int, *, exact: bool = False) -> tuple[str, dict[str, Any]]:
    """A query for the nearest passages' ids, with a gap for further conditions, and the values that it adds."""
    values: dict[str, Any] = {"model": meaning.embedder.name, "vector": as_literal(meaning.vector), "depth": depth}
    if exact or passages <= EXACT_UP_TO:
        return _EXACT, values
    shortlist = max(LEAST_SHORTLIST, int(passages * SHORTLIST_SHARE), 2 * depth)
    return _BY_SIGNS, values | {"signs": meaning.embedder.signs(meaning.vector), "shortlist": shortlist}
