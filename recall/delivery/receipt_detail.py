"""What exactly a receipt's reader was shown."""

from dataclasses import dataclass
from uuid import UUID

from governance.actors import Actor
from governance.models import Right
from knowledge import help as builtin
from knowledge.models import Entry, Version
from memory.models import Memory
from recall.delivery.reads import read_versions
from recall.models import Delivery, Receipt
from recall.pack.extracts import joined
from recall.pack.items import ItemType
from search.passages import cut_into_passages


@dataclass(frozen=True)
class ItemDetail:
    """Title and text are None for what has since been erased, purged or closed to the one who asks."""

    id: UUID | None
    type: ItemType
    version: int | None = None
    passages: list[int] | None = None
    title: str | None = None
    text: str | None = None


@dataclass(frozen=True)
class ReceiptDetail:
    receipt: Receipt
    is_own: bool
    items: list[ItemDetail]
    corrections: list[Version]

    @property
    def query(self) -> str | None:
        return self.receipt.query if self.is_own else None

    @property
    def context(self) -> dict[str, str] | None:
        return self.receipt.context if self.is_own else None


def receipt_detail(actor: Actor, pk: UUID | str) -> ReceiptDetail:
    """Its owner sees all of it. A reviewer sees only the entries that they review: no query, and nothing private."""
    receipt = Receipt.objects.open_to(actor).select_related("member", "agent").find(pk)
    is_own = receipt.member_id == actor.member.pk
    entries = Entry.objects.where(actor.member, may=Right.VIEW if is_own else Right.REVIEW)
    deliveries = list(receipt.deliveries.select_related("version__entry__current"))
    allowed = set(entries.filter(versions__deliveries__receipt=receipt).values_list("pk", flat=True))
    versions = [each.version for each in deliveries if each.version and each.version.entry_id in allowed]
    readable = read_versions(actor, versions).versions
    memories = Memory.objects.visible_to(actor) if actor.is_person else Memory.objects.visible_to(actor).live()
    remembered = memories.in_bulk([each.memory_id for each in deliveries if each.memory_id])

    def shown(delivery: Delivery) -> ItemDetail:
        if delivery.article_id:
            article = builtin.article_or_none(delivery.article_id)
            words = (article.title, article.body) if article else (None, None)
            return ItemDetail(delivery.item_id, ItemType.KNOWLEDGE, 1, None, *words)
        if version := delivery.version:
            is_open = version.pk in readable and not version.is_purged
            words = (version.title, _as_served(version.body, delivery)) if is_open else (None, None)
            return ItemDetail(delivery.item_id, ItemType.KNOWLEDGE, version.number, delivery.passages, *words)
        memory = remembered.get(delivery.memory_id)
        then = memory and (memory.history.filter(created_at__gt=receipt.created_at).last() or memory)
        words = (memory.title, _as_served(then.text, delivery)) if memory and then else (None, None)
        return ItemDetail(delivery.item_id, ItemType.MEMORY, None, delivery.passages, *words)

    corrected = Version.objects.filter(pk__in=receipt.corrected).defer("body")
    return ReceiptDetail(
        receipt,
        is_own,
        items=[shown(each) for each in deliveries if is_own or each.version in versions],
        corrections=list(corrected if is_own else corrected.filter(entry__in=entries)),
    )


def _as_served(text: str, delivery: Delivery) -> str:
    positions = delivery.passages
    return (
        text
        if positions is None
        else joined(each for at, each in enumerate(cut_into_passages(text)) if at in positions)
    )
