"""What each tool does. The answers are for a model, so like a pack they are not translated."""

from collections.abc import Callable
from typing import NamedTuple

from gateways import reads
from gateways.parsing import validated
from governance.actors import Actor
from governance.console.links import page_url
from knowledge.actions.collections import collection_called
from knowledge.models import Entry
from memory.actions.erase import erase_memory
from memory.actions.remember import remember
from memory.api.memories import NewMemory
from memory.lessons import Lesson
from memory.models import Memory, Status
from recall.actions.outcomes import report_outcome
from recall.actions.recall import recall
from recall.api.outcomes import NewOutcome
from recall.api.packs import RecallRequest
from recall.models import Receipt
from reviews.actions.propose import propose
from reviews.api.serializers.requests import NewPromotion
from seconded_client.types import Json


class ToolAnswer(NamedTuple):
    """Some agents show their model only the text and some only the data, so each is enough by itself."""

    text: str
    data: Json


def _recall(actor: Actor, arguments: Json) -> ToolAnswer:
    pack = recall(actor=actor, **validated(RecallRequest, arguments))
    ids = ", ".join(f"[{number}] {item.id}" for number, item in enumerate(pack.items, 1))
    return ToolAnswer(
        "\n".join([pack.text, *([f"Item ids: {ids}"] if ids else []), *pack.notices]),
        {
            "receipt": str(pack.receipt),
            "text": pack.text,
            "items": [{"id": str(item.id), "type": item.type.value, "role": item.role.value} for item in pack.items],
            "corrections": [{"id": str(each.id), "version": each.version} for each in pack.printed],
            "notices": pack.notices,
        },
    )


def _read(actor: Actor, arguments: Json) -> ToolAnswer:
    item, receipt = reads.read(
        actor=actor, pk=arguments["id"], context=arguments["context"], session=arguments.get("session", "")
    )
    text = reads.as_single_pack(receipt, item=item)
    return ToolAnswer(text, {"receipt": str(receipt), "id": str(item.id), "type": item.type.value, "text": text})


def _remember(actor: Actor, arguments: Json) -> ToolAnswer:
    lesson = Lesson(**validated(NewMemory, arguments))
    memory, is_new = remember(actor=actor, lesson=lesson)
    data = {"id": str(memory.pk), "new": is_new, "status": memory.status.value, "temporary": memory.temporary}
    lines = [f"{'Remembered' if is_new else 'Already known'} as memory {memory.pk}."]
    if is_new and lesson.quote and not memory.quote:
        lines.append("The quote is not in what the person said, and was left out.")
    if memory.temporary:
        lines.append("It is a one-off, served only in the env where it was learned.")
    if memory.expires_at:
        data["expires_at"] = memory.expires_at.isoformat(timespec="seconds")
        lines.append(f"Its expiry is {data['expires_at']}.")
    if memory.survivor.status != Status.ACTIVE:
        lines.append(f"It is {memory.survivor.status}, so it will not be recalled.")
    return ToolAnswer(" ".join(lines), data)


def _forget(actor: Actor, arguments: Json) -> ToolAnswer:
    memory = Memory.objects.visible_to(actor).find(arguments["id"])
    erase_memory(actor=actor, memory=memory)
    return ToolAnswer(f"Erased memory {memory.pk}.", {"id": str(memory.pk), "erased": True})


def _propose(actor: Actor, arguments: Json) -> ToolAnswer:
    given = validated(NewPromotion, arguments)
    if slug := given.pop("collection", "") or ("" if "entry" in given else "general"):
        given["collection"] = collection_called(actor, slug)
    if "entry" in given:
        given["entry"] = Entry.objects.visible_to(actor).find(given["entry"])
    given["memories"] = [Memory.objects.visible_to(actor).find(pk) for pk in given.get("memories", ())]
    promotion = propose(actor=actor, **given)
    link = page_url(actor, "promotion", promotion.pk)
    text = (
        f"Opened draft {promotion.pk}. It stays private until your owner reads and submits it: {link}"
        if promotion.is_open
        else f"These memories have been published already, by promotion {promotion.pk}: {link}"
    )
    return ToolAnswer(text, {"id": str(promotion.pk), "status": str(promotion.status), "link": link})


def _report_outcome(actor: Actor, arguments: Json) -> ToolAnswer:
    report = validated(NewOutcome, arguments)
    report["receipt"] = Receipt.objects.visible_to(actor).find(report["receipt"])
    outcome = report_outcome(actor=actor, **report)
    return ToolAnswer(f"Reported as {outcome.result}.", {"id": str(outcome.pk), "result": str(outcome.result)})


CALLS: dict[str, Callable[[Actor, Json], ToolAnswer]] = {
    "recall": _recall,
    "read": _read,
    "remember": _remember,
    "forget": _forget,
    "propose": _propose,
    "report_outcome": _report_outcome,
}
