"""Asking an agent how an entry turned out: once in a session, after a turn has ended since it was served."""

from governance.actors import Actor
from governance.db.prepared import PreparedQuery
from memory.models import EventType, State
from recall.models import Channel
from recall.pack import render
from recall.pack.conditions import Caller

MOST_AT_ONCE = 4

# A hint is not worth a report, and neither is what a briefing, which has no query, only mentioned. A turn's end may
# be sent late, so it must be after the receipt by the agent's clock too.
_TAKE_DUE = PreparedQuery("""
    update recall_exposure set is_asked = true where workspace_id = %(workspace)s and id in (
        select e.id from recall_exposure e,
        lateral (select * from recall_receipt where workspace_id = %(workspace)s and id = e.receipt_id offset 0) r
        where e.workspace_id = %(workspace)s and e.reader = %(reader)s and e.session = %(session)s and not e.is_asked
        and (r.query <> '' or r.channel <> %(pack)s)
        and exists (
            select from recall_delivery
            where workspace_id = %(workspace)s and receipt_id = r.id and version_id = e.version_id
            and passages is distinct from '{}' offset 0
        )
        and exists (
            select from memory_event where workspace_id = %(workspace)s and session_id = (
                select id from memory_session
                where workspace_id = %(workspace)s and caller = %(reader)s and name = %(session)s
            )
            and type = %(state)s and name = %(stopped)s and least(created_at, occurred_at) > e.last_at offset 0
        )
        and not exists (
            select from recall_exposure x, knowledge_version one, knowledge_version other
            where x.workspace_id = %(workspace)s and x.reader = %(reader)s and x.session = %(session)s and x.is_asked
            and one.workspace_id = %(workspace)s and one.id = e.version_id
            and other.workspace_id = %(workspace)s and other.id = x.version_id
            and other.entry_id = one.entry_id offset 0
        )
        and not exists (
            select from recall_outcome
            where workspace_id = %(workspace)s and version_id = e.version_id and created_at >= e.first_at
            and coalesce(agent_id, member_id) = %(reader)s offset 0
        )
        order by e.last_at desc limit %(most)s
    )
    returning version_id, receipt_id
""")


def outcome_advice(actor: Actor, session: str) -> list[str]:
    if not session:
        return []
    receipts = dict(
        _TAKE_DUE.rows(
            reader=actor.caller_id,
            session=session,
            pack=Channel.PACK.value,
            state=EventType.STATE.value,
            stopped=State.STOPPED.value,
            most=MOST_AT_ONCE,
        )
    )
    entries = Caller(actor, {}).live_entries(current__in=receipts) if receipts else []
    return [render.outcome_request([(receipts[each.current_id], each.pk) for each in entries])] if entries else []
