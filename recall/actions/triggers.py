"""Serving the entries whose triggers a hook has matched. The command itself never reaches the server."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import TextChoices

from governance.actors import Actor
from governance.inputs.text import clean_session
from governance.models import Scope
from governance.tenancy import ensure_scope
from governance.whereabouts import locate
from knowledge.models import Version
from recall.actions.recall import DEFAULT_BUDGET, serve_pack
from recall.delivery.corrections import pending_corrections
from recall.delivery.receipts import ReceiptLine, new_receipt, save_receipt
from recall.models import Channel
from recall.pack.conditions import Caller, unsearched_match, with_conflicting
from recall.pack.items import Item, Pack, Withheld
from recall.pack.session_history import without_seen
from recall.triggers.question import as_shown, question_about

MAX_MATCHES = 200
# On the receipt. The trigger itself is an entry's text, which a purge would have to find.
QUERY = "(a trigger)"


class Reader(TextChoices):
    AGENT = "agent"
    SUBAGENT = "subagent"  # It must not use up the corrections that its session is owed.
    PERSON = "person"  # Only the question is wanted.


@dataclass(frozen=True)
class Triggered:
    pack: Pack
    question: str


def triggered(
    *,
    actor: Actor,
    entries: Collection[UUID],
    triggers: Collection[str],
    context: Mapping[str, str] | None = None,
    session: str = "",
    seen: Sequence[UUID] = (),
    budget: int = DEFAULT_BUDGET,
    reader: str = Reader.AGENT,
    may_ask: bool = False,
) -> Triggered:
    """Those of the entries that still have one of the triggers, judged as in any recall.

    With `may_ask`, the ones that ask first also make a question for the person, even if the agent has had them.
    """
    actor.require(Scope.RECALL)
    here, session = locate(context or {}, actor.workspace), clean_session(session)
    with ensure_scope(actor.workspace.pk):
        caller = Caller(actor, here.context)
        found = caller.live_entries(pk__in=entries, current__triggers__overlap=list(triggers))
        found.sort(key=lambda entry: (entry.current.ask_first, entry.created_at), reverse=True)
        judged = [caller.judge(entry, unsearched_match(entry.current_id, entry.current.body, 1)) for entry in found]
        items = with_conflicting(caller, [each for each in judged if isinstance(each, Item)])
        asked = {"query": QUERY, "context": here.context, "session": session}

        asking = {entry.pk for entry in found if entry.current.ask_first and may_ask}
        shown = as_shown([item for item in items if item.id in asking])
        receipt = new_receipt(actor, Channel.PACK, **asked)
        if reader == Reader.PERSON:
            items = []
        corrections = pending_corrections(actor, session) if reader == Reader.AGENT else []
        withheld = [each for each in judged if isinstance(each, Withheld)]
        pack = serve_pack(receipt, corrections, without_seen(actor, items, seen), budget, withheld=withheld, here=here)
        served = {item.id for item in pack.items}
        if only_asked := [item for item in shown if item.id not in served]:
            save_receipt(new_receipt(actor, Channel.PACK, **asked), map(ReceiptLine.of, only_asked))
    return Triggered(pack, question_about(shown))


def note_warnings(*, actor: Actor, versions: Collection[UUID], session: str = "") -> None:
    """A hook asked by these versions' titles while it could not reach the server. Their retraction must reach it too.

    The caller may have lost the right to read them since. Only the list of triggers gives out a version's id.
    """
    actor.require(Scope.RECALL)
    receipt = new_receipt(actor, Channel.PACK, session=clean_session(session))
    with ensure_scope(actor.workspace.pk):
        if shown := Version.objects.filter(pk__in=versions, ask_first=True).values_list("pk", flat=True):
            save_receipt(receipt, [ReceiptLine(version, passages=()) for version in shown])
