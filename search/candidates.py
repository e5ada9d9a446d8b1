"""The one statement that gathers a question's candidates: by keyword, by meaning, by date, and their neighbours."""

from datetime import date
from functools import cache
from typing import NamedTuple
from uuid import UUID

from governance.db.prepared import PreparedQuery

# Each look-up is lateral and ends in `offset 0`, which keeps the planner to its index whatever the statistics say.
_PASSAGES_OF = """
    select p.id from unnest(%({documents})s::uuid[]) d, lateral (
        select id from search_passage where workspace_id = %(workspace)s and document = d offset 0
    ) p
"""
_BY_KEYWORD = """
    select passage_id as id
    from unnest(%(scanned)s::text[], %(weights)s::float8[]) t (word, weight), unnest(%(corpora)s::bigint[]) c, lateral (
        select passage_id, count, length from search_posting
        where workspace_id = %(workspace)s and corpus_id = c and term = t.word collate "C" {allowed}
        order by passage_id desc limit %(postings)s
    ) p
    group by passage_id
    order by sum(weight * count / (count + %(damping)s + %(damping_by_length)s * length)) desc, passage_id desc
    limit %(depth)s
"""
_BY_DATE = """
    union select p.id from unnest(%(corpora)s::bigint[]) c, unnest(%(starts)s::date[]) first, lateral (
        select id from search_passage
        where workspace_id = %(workspace)s and corpus_id = c and dated between first and first + %(days)s::int
        order by dated limit 2 * %(depth)s
    ) p
"""
_NEIGHBOURS = """
    select n.id from ((select id from by_keyword limit %(seeds)s) union (select id from by_meaning limit %(seeds)s)) s,
    lateral (select thread, turn from search_passage where workspace_id = %(workspace)s and id = s.id offset 0) p,
    lateral (
        select id from search_passage where workspace_id = %(workspace)s and thread = p.thread
        and turn between p.turn - 3 and p.turn + 3 and position + 0 = 0 offset 0
    ) n
"""
_OPENINGS = """
    union select o.id from (select id from by_keyword union select id from by_meaning) s,
    lateral (select document from search_passage where workspace_id = %(workspace)s and id = s.id offset 0) p,
    lateral (
        select id from search_passage
        where workspace_id = %(workspace)s and document = p.document and position = 0 offset 0
    ) o
"""
# `|| '{}'` unpacks a passage's terms once, and not once for each term that is looked up in them.
_ROWS = """
    select p.document, p.position, p.heading, p.text, p.c, p.title, p.kind, p.length, p.speaker, p.dated,
        p.thread::text, coalesce(p.turn, 0),
        array(select coalesce((p.terms ->> t)::int, 0) from unnest(%(terms)s::text[]) t), {cosine}
    from found f, lateral (
        select document, position, heading, text, corpus_id as c, title, kind, length, speaker, dated, thread,
            turn, id as passage_id, terms || '{{}}' as terms
        from search_passage where workspace_id = %(workspace)s and id = f.id and not is_retired offset 0
    ) p
    where true {allowed} order by f.id desc
"""
_COSINE = """(
    select -(embedding <#> %(vector)s::halfvec) from search_vector
    where workspace_id = %(workspace)s and passage_id = f.id and model = %(model)s
)"""


class Row(NamedTuple):
    """What the statement selects."""

    document: UUID
    position: int
    heading: str
    text: str
    corpus: int
    title: str
    kind: str
    length: int
    speaker: str
    dated: date | None
    thread: str | None
    turn: int
    counts: list[int]  # Of each of the question's terms, in their order.
    cosine: float | None  # On the embedder's own scale.


@cache
def statement(*, nearest: str, by_date: bool, openings: bool, hides: bool, narrows: bool, adds: bool) -> PreparedQuery:
    """`nearest` is the vector scan, if there is one. The flags leave out the parts that would have nothing to do."""
    named, allowed = {}, ""
    if hides:
        named["hidden"] = _PASSAGES_OF.format(documents="hidden")
        allowed += " and passage_id not in (select id from hidden)"
    if narrows:
        named["chosen"] = _PASSAGES_OF.format(documents="chosen")
        allowed += " and (c <> all(%(private)s::bigint[]) or passage_id in (select id from chosen))"
    named["by_keyword"] = _BY_KEYWORD.format(allowed=allowed)
    named["by_meaning"] = nearest.format(allowed=allowed) or "select id from by_keyword"
    named["found"] = (
        "select id from by_keyword union select id from by_meaning "
        + (_OPENINGS if openings else f" union {_NEIGHBOURS}")
        + (_BY_DATE if by_date else "")
        + (f" union {_PASSAGES_OF.format(documents='documents')}" if adds else "")
    )
    rows = _ROWS.format(cosine=_COSINE if nearest else "null", allowed=allowed)
    return PreparedQuery(f"with {', '.join(f'{name} as materialized ({sql})' for name, sql in named.items())} {rows}")
