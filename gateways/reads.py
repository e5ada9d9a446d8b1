"""Serving an entry or a memory by its id, under the rules of a pack, and printing items that travel alone."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.conditions import Context
from governance.errors import Conflict, NotFound
from governance.inputs.text import clean_session
from governance.models import Scope
from governance.whereabouts import locate
from knowledge import help as builtin
from knowledge.models import Entry
from memory.models import Memory, MemoryQuerySet, Status
from recall.delivery.receipts import ReceiptLine, new_receipt, save_receipt
from recall.models import Channel
from recall.pack import render
from recall.pack.conditions import Caller, with_conflicting
from recall.pack.item_builders import article_item
from recall.pack.items import Correction, Item, Withheld
from search.ranking import Candidate, Match


class NotServed(Conflict):
    code = "not_served"


def read(*, actor: Actor, pk: str, context: Context, session: str = "") -> tuple[Item, UUID]:
    """The whole of an entry, a memory or a help article, and its receipt."""
    actor.require(Scope.RECALL)
    context = locate(context, actor.workspace).context
    item = _find(actor, pk, context)
    return item, note_read(actor, [item], context, session)


def note_read(actor: Actor, items: Iterable[Item], context: Context, session: str = "") -> UUID:
    receipt = new_receipt(actor, Channel.READ, context=context, session=clean_session(session))
    save_receipt(receipt, [ReceiptLine.of(item)._replace(passages=None) for item in items])
    return receipt.pk


def as_served(actor: Actor, memory: Memory, context: Context) -> Item:
    """Refuses a memory that a pack would not hold here and now."""
    if memory.status != Status.ACTIVE:
        raise NotServed(_("This memory is %(status)s, so it is not served.") % {"status": memory.status.label})
    return _unless_withheld(Caller(actor, context).judge(memory, _whole(memory.pk, memory.text)))


def servable(actor: Actor, memories: MemoryQuerySet, context: Context) -> MemoryQuerySet:
    """Those that `as_served` would not refuse."""
    limited, caller = (
        memories.live().filter(Q(temporary=True) | ~Q(applies_when=[], not_when=[])),
        Caller(actor, context),
    )
    judged = (caller.judge(memory, _whole(memory.pk, memory.text)) for memory in limited.iterator())
    return memories.live().exclude(pk__in=[each.id for each in judged if isinstance(each, Withheld)])


def as_single_pack(
    receipt: UUID, *, corrections: Sequence[Correction] = (), item: Item | None = None, number: int = 1
) -> str:
    """A pack of one item at most, for a protocol whose callers pick records apart and paste them where they like."""
    blocks = [*map(render.correction_block, corrections), *([render.item_block(number, item)] if item else [])]
    return "\n\n".join([render.opening(receipt), *blocks]) + f"\n{render.CLOSING}"


def _find(actor: Actor, pk: str, context: Context) -> Item:
    if article := builtin.article_or_none(pk):
        return article_item(actor, article, 1)
    try:
        return as_served(actor, Memory.objects.visible_to(actor).find(pk), context)
    except NotFound:
        pass
    try:
        entry = Entry.objects.visible_to(actor).select_related("current", "collection").find(pk)
    except NotFound:
        raise NotFound(_("There is no such entry or memory.")) from None
    return _entry_as_served(actor, entry, context)


def _entry_as_served(actor: Actor, entry: Entry, context: Context) -> Item:
    if not entry.is_live:
        raise NotServed(_("This entry is %(status)s, so it is not served.") % {"status": entry.status_now.label})
    caller = Caller(actor, context)
    item = _unless_withheld(caller.judge(entry, _whole(entry.current_id, entry.current.body)))
    # It names the entries that it is in conflict with. Their texts are not served.
    return with_conflicting(caller, [item])[0]


def _unless_withheld(judged: Item | Withheld) -> Item:
    if isinstance(judged, Withheld):
        reason = render.withheld_reason(judged)
        raise NotServed(_("It is withheld in this context.") + f"\n{reason}")
    return judged


def _whole(document: UUID, text: str) -> Match:
    return Match(document, 1, (Candidate(document, 0, "", text),))
