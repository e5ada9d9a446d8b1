"""Items, corrections and history in the shapes that mem0's client expects."""

from collections.abc import Sequence
from copy import copy
from datetime import datetime, timedelta
from uuid import UUID

from gateways import reads
from gateways.models import Labels
from governance.actors import Actor
from governance.conditions import Context
from governance.models import Record
from memory.models import EarlierWording, Memory, Tombstone
from recall.pack.items import Item, ItemType, Pack
from seconded_client.types import Json


def results(actor: Actor, items: Sequence[Item], receipt: UUID, *, scored: bool = False) -> list[Json]:
    ids = [item.id for item in items if item.type == ItemType.MEMORY]
    memories = Memory.objects.defer("text", "quote").in_bulk(ids)
    labels = {each.memory_id: each for each in Labels.objects.filter(memory__in=ids)}

    def result(number: int, item: Item) -> Json:
        memory = memories.get(item.id)
        known = row(actor, memory, labels.get(item.id)) if memory else _unlabelled(item.id, item.dated)
        ours = {"type": item.type, "role": item.role, "receipt": receipt}
        score = {"score": round(item.score, 4)} if scored else {}
        return known | {"memory": text_of(item, receipt, number), "seconded": ours} | score

    return [result(number, item) for number, item in enumerate(items, 1)]


def corrections(pack: Pack) -> list[Json]:
    """Each is a result of its own, since a program passes on nothing but its results' `memory`."""
    return [
        _unlabelled(each.id, each.retracted_at)
        | {"memory": reads.as_single_pack(pack.receipt, corrections=[each]), "score": 1.0}
        | {"seconded": {"type": "correction", "role": None, "receipt": pack.receipt}}
        for each in pack.printed
    ]


def row(actor: Actor, memory: Memory, labels: Labels | None) -> Json:
    """A memory without its words."""
    labels = labels or Labels()
    last_moment = memory.expires_at and (memory.expires_at - timedelta(microseconds=1)).astimezone(actor.workspace.zone)
    return {
        **_unlabelled(memory.pk, memory.occurred_at),
        **{name: getattr(labels, name) or None for name in Labels.NAMES},
        "session_id": labels.run_id or None,
        "metadata": labels.metadata,
        "categories": memory.tags,
        "updated_at": memory.updated_at,
        "expiration_date": last_moment and last_moment.date(),
    }


def text_of(item: Item, receipt: UUID, number: int = 1) -> str:
    """A plain memory comes back word for word, as programs expect. One that needs a warning or a frame gets both."""
    is_limited = item.temporary or item.said or item.applies_when or item.not_when or item.is_excerpt
    if item.type == ItemType.MEMORY and not is_limited and not _may_pose_as_a_frame(item.text):
        return item.text
    return reads.as_single_pack(receipt, item=item, number=number)


def history(actor: Actor, memory: Memory, context: Context, receipt: UUID) -> list[Json]:
    """Oldest first. An earlier wording whose conditions fail here is null."""

    def said(wording: Memory | EarlierWording) -> str | None:
        then = copy(memory)
        for name in ("text", "quote", "applies_when", "not_when"):
            setattr(then, name, getattr(wording, name))
        try:
            return text_of(reads.as_served(actor, then, context), receipt)
        except reads.NotServed:
            return None

    earlier = list(memory.history.order_by("created_at"))
    texts = [*map(said, earlier), said(memory)]
    return [
        _event(change, memory.pk, "UPDATE" if at else "ADD", old=texts[at - 1] if at else None, new=texts[at])
        for at, change in enumerate([memory, *earlier])
    ]


def erasure(tombstone: Tombstone) -> Json:
    return _event(tombstone, tombstone.memory_id, "DELETE", old=None, new=None)


def _may_pose_as_a_frame(text: str) -> bool:
    return "seconded" in text.casefold() and any(bracket in text for bracket in "<＜﹤")


def _event(change: Record, memory_id: UUID, event: str, *, old: str | None, new: str | None) -> Json:
    times = dict.fromkeys(("created_at", "updated_at"), change.created_at)
    return {"id": change.pk, "memory_id": memory_id, "old_memory": old, "new_memory": new, "event": event, **times}


def _unlabelled(pk: UUID, dated: datetime | None) -> Json:
    nulls = dict.fromkeys(("memory", *Labels.NAMES, "session_id", "expiration_date"))
    return {"id": pk, **nulls, "metadata": {}, "categories": [], "created_at": dated, "updated_at": dated}
