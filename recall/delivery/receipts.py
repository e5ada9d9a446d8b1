"""Writing a receipt, and with it the exposure that a retraction goes by."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self
from uuid import UUID

from governance.actors import Actor
from governance.db.prepared import PreparedQuery
from knowledge.models import Version
from recall.models import Channel, Receipt
from recall.pack.items import Item, ItemType

# One statement, since it runs on every prompt. Its rows go in sorted, so that two recalls at once take their locks
# alike. Someone who reads a version after its retraction reads it marked as retracted, and has nothing to be told.
_FILE = PreparedQuery("""
    with item as (
        select * from jsonb_to_recordset(%(items)s::jsonb)
        as i (position smallint, version uuid, memory uuid, article uuid, passages int[])
    ), receipt as (
        insert into recall_receipt (
            workspace_id, id, created_at, member_id, agent_id, channel, via, session, query, context, corrected,
            has_found
        ) values (
            %(workspace)s, %(id)s, %(now)s, %(member)s, %(agent)s, %(channel)s, %(via)s, %(session)s, %(query)s,
            %(context)s::jsonb, %(corrected)s::uuid[], %(has_found)s::boolean
        )
    ), delivered as (
        insert into recall_delivery (workspace_id, receipt_id, position, version_id, memory_id, article_id, passages)
        select %(workspace)s, %(id)s, position, version, memory, article, passages from item
    ), served as (
        insert into memory_served (workspace_id, owner_id, document, last_at)
        select %(workspace)s, %(member)s, coalesce(version, memory), %(now)s from item
        where article is null and not exists (
            select from memory_served
            where workspace_id = %(workspace)s and owner_id = %(member)s and document = coalesce(version, memory)
            and last_at > %(now)s - interval '1 day' offset 0
        )
        order by 3 on conflict (workspace_id, owner_id, document) do update set last_at = excluded.last_at
    )
    insert into recall_exposure as e
        (workspace_id, version_id, member_id, agent_id, reader, session, first_at, last_at, times, receipt_id)
    select %(workspace)s, version, %(member)s, %(agent)s, %(reader)s, %(session)s, %(now)s, %(now)s, 1, %(id)s
    from item
    where version is not null and (%(is_pack)s or not exists (
        select from knowledge_retraction where workspace_id = %(workspace)s and version_id = version
    ))
    order by version
    on conflict (workspace_id, reader, version_id, session)
    do update set last_at = excluded.last_at, times = e.times + 1, receipt_id = excluded.receipt_id
    returning 1
""")


class ReceiptLine(NamedTuple):
    """One item on a receipt, before it is stored."""

    version: UUID | None = None
    memory: UUID | None = None
    article: UUID | None = None
    passages: Sequence[int] | None = None

    @classmethod
    def of(cls, item: Item) -> Self:
        if item.builtin:
            return cls(article=item.document)
        is_entry, passages = item.type == ItemType.KNOWLEDGE, item.extracts[0].passages
        return cls(item.document, passages=passages) if is_entry else cls(memory=item.document, passages=passages)


def new_receipt(actor: Actor, channel: Channel, **asked: object) -> Receipt:
    return Receipt(member=actor.member, agent=actor.agent, via=actor.via, channel=channel, **asked)


def save_receipt(receipt: Receipt, lines: Iterable[ReceiptLine]) -> None:
    """Store who was served what, in the transaction that serves it."""
    items = [{"position": position, **line._asdict()} for position, line in enumerate(lines)]
    _FILE.rows(
        id=receipt.pk,
        now=receipt.created_at,
        member=receipt.member_id,
        agent=receipt.agent_id,
        reader=receipt.agent_id or receipt.member_id,
        channel=str(receipt.channel),
        is_pack=receipt.channel == Channel.PACK,
        via=str(receipt.via),
        session=receipt.session,
        query=receipt.query,
        context=json.dumps(receipt.context),
        corrected=receipt.corrected,
        has_found=receipt.has_found,
        items=json.dumps(items, default=str),
    )


def record_delivery(actor: Actor, versions: Iterable[Version], channel: Channel = Channel.READ) -> Receipt | None:
    """Whatever shows a version's text outside a pack calls this first."""
    lines = [ReceiptLine(version.pk) for version in dict.fromkeys(versions) if not version.is_purged]
    if not lines:
        return None
    receipt = new_receipt(actor, channel)
    save_receipt(receipt, lines)
    return receipt
