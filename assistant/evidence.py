"""The items that a run has been served, under the numbers by which its answer cites them."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from assistant.models import Evidence, Run
from governance.actors import Actor
from knowledge import help as builtin
from knowledge.models import Entry
from memory.models import Memory
from recall.pack.conditions import Caller, unsearched_match
from recall.pack.extracts import joined
from recall.pack.item_builders import article_item
from recall.pack.items import Extract, Item
from search.passages import cut_into_passages

Items = dict[int, Item]


def add(run: Run, items: Sequence[Item]) -> list[int]:
    """Returns their numbers. One that the run has had before keeps its number, and gains the new passages."""
    rows = {row.document: row for row in Evidence.objects.filter(run=run)}
    for item in items:
        new = Evidence(run=run, number=len(rows) + 1, item=item.id, document=item.document, passages=[])
        row, passages = rows.setdefault(item.document, new), item.extracts[0].passages
        row.passages = None if passages is None or row.passages is None else sorted({*row.passages, *passages})
        row.type, row.role, row.conflicts_with = item.type, item.role, list(item.conflicts_with)
        row.save()
    return [rows[item.document].number for item in items]


def still_servable(actor: Actor, run: Run) -> Items:
    """Those that a pack would still serve: in service, in the same version, open to the actor, and holding here."""
    rows, here = list(Evidence.objects.filter(run=run)), Caller(actor, run.context)
    if not (ids := [row.item for row in rows]):
        return {}
    found: dict[UUID, Entry | Memory] = {entry.current_id: entry for entry in here.live_entries(pk__in=ids)}
    found |= Memory.objects.visible_to(actor).live().in_bulk(ids)
    items = {}
    for row in rows:
        if article := builtin.article_or_none(row.item):
            items[row.number] = article_item(actor, article, score=0)
        elif source := found.get(row.document):
            text = source.text if isinstance(source, Memory) else source.current.body
            if isinstance(item := here.judge(source, unsearched_match(row.document, text, score=0)), Item):
                extracts = (_extract(text, row.passages),)
                items[row.number] = replace(item, extracts=extracts, conflicts_with=tuple(row.conflicts_with))
    return items


def _extract(text: str, positions: Sequence[int] | None) -> Extract:
    if positions is None:
        return Extract(text)
    return Extract(joined(each for at, each in enumerate(cut_into_passages(text)) if at in positions), tuple(positions))
