"""The tools that every workspace has. Each does what the asker's agent could do by itself, so none needs confirming."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from assistant.models import CallStatus, Run
from assistant.tools.results import CallResult
from governance.actors import Actor
from governance.console.links import page_url
from governance.models import Scope
from inference.language_model import string_schema
from knowledge.actions.collections import collection_called
from memory.actions.remember import remember
from memory.lessons import Lesson
from memory.reads import is_in_reach
from recall.actions.recall import recall
from recall.delivery.receipts import ReceiptLine, new_receipt, save_receipt
from recall.models import Channel
from recall.pack import render
from recall.pack.conditions import Caller, unsearched_match, with_conflicting
from recall.pack.items import Extract, Item, Pack
from reviews.actions.propose import propose

MOST_ITEMS = 6
LONGEST_ENTRY = 12_000


@dataclass(frozen=True)
class Builtin:
    description: str
    schema: Mapping[str, Any]
    scope: Scope
    perform: Callable[..., CallResult]


def pack_for(actor: Actor, run: Run, query: str) -> Pack:
    return recall(actor=actor, query=query, context=run.context, session=run.session, limit=MOST_ITEMS)


def _recall(actor: Actor, run: Run, query: str) -> CallResult:
    pack = pack_for(actor, run, query)
    text = render.withheld_summary(pack.withheld) if pack.withheld else "" if pack.items else render.NOTHING
    return CallResult(CallStatus.SUCCEEDED, text, pack.items, [each.version_id for each in pack.corrections])


def _read_entry(actor: Actor, run: Run, entry: str) -> CallResult:
    here = Caller(actor, run.context)
    for found in here.live_entries(pk=UUID(entry)):
        item = here.judge(found, unsearched_match(found.current_id, found.current.body, score=1))
        if not isinstance(item, Item):
            return CallResult(CallStatus.FAILED, "That entry's conditions do not hold here.")
        items = [replace(each, extracts=(_fullest(each),)) for each in with_conflicting(here, [item])]
        save_receipt(new_receipt(actor, Channel.READ, session=run.session), map(ReceiptLine.of, items))
        return CallResult(CallStatus.SUCCEEDED, "It is too long to read whole." if items[0].is_excerpt else "", items)
    return CallResult(CallStatus.FAILED, "No entry with that id is in service.")


def _fullest(item: Item) -> Extract:
    return next((each for each in item.extracts if len(each.text) <= LONGEST_ENTRY), item.extracts[-1])


def _remember(actor: Actor, run: Run, **fields: Any) -> CallResult:
    # The question goes with it, so that a “just this once” which the model left out still holds.
    lesson = Lesson(**fields, quote=run.question, context=run.context, session=run.session)
    memory = remember(actor=actor, lesson=lesson).memory
    caveat = "" if is_in_reach(actor, memory) else f", but it is {memory.status}, so it will not be recalled"
    return CallResult(CallStatus.SUCCEEDED, f"It is a private memory{caveat}: {page_url(actor, 'memory', memory.pk)}")


def _open_promotion(actor: Actor, run: Run, collection: str = "general", **fields: Any) -> CallResult:
    promotion = propose(actor=actor, collection=collection_called(actor, collection), **fields)
    link = page_url(actor, "promotion", promotion.pk)
    return CallResult(
        CallStatus.SUCCEEDED, f"It is a draft, which nobody else sees until the person submits it: {link}"
    )


def _taking(*required: str, **properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(required)}


_CONDITIONS = {"type": "array", "items": string_schema(200), "maxItems": 10}

BUILTINS = {
    "recall": Builtin(
        "Search the team's knowledge and the person's memories again, in other words.",
        _taking("query", query=string_schema(500)),
        Scope.RECALL,
        _recall,
    ),
    "read_entry": Builtin(
        "Read all of an entry of which the evidence has only an excerpt, or that a correction names.",
        _taking("entry", entry={"type": "string", "format": "uuid"}),
        Scope.RECALL,
        _read_entry,
    ),
    "remember": Builtin(
        "Keep a lesson privately, if the person asks you to. Conditions look like env=test or mysql>=8.0.",
        _taking("text", text=string_schema(1500), applies_when=_CONDITIONS, not_when=_CONDITIONS),
        Scope.REMEMBER,
        _remember,
    ),
    "open_promotion": Builtin(
        "Draft an entry for the team to review, if the person asks you to. The collection is general by default.",
        _taking(
            "title",
            "body",
            title=string_schema(200),
            body=string_schema(1500),
            collection=string_schema(60),
            applies_when=_CONDITIONS,
            not_when=_CONDITIONS,
        ),
        Scope.PROPOSE,
        _open_promotion,
    ),
}
# What these find becomes evidence. That they ran supports nothing.
LOOKUPS = ("recall", "read_entry")
