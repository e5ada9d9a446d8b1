"""Serving packs. A recall writes only its receipt, so it waits for no writer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.errors import Invalid
from governance.inputs.text import clean_context, clean_session, clean_text
from governance.models import Scope
from governance.tenancy import ensure_scope
from governance.whereabouts import Whereabouts, locate
from inference.reranker import current_reranker
from knowledge.models import Collection
from knowledge.topics import topic_called
from language.prompts import has_no_subject, readings, refers_back
from memory.models import Memory, MemoryQuerySet
from recall.delivery.corrections import count_corrections_sent, pending_corrections
from recall.delivery.receipts import ReceiptLine, new_receipt, save_receipt
from recall.models import Channel, Receipt
from recall.pack import asking
from recall.pack.briefing import briefing_items
from recall.pack.budget import fit_to_budget
from recall.pack.candidates import CandidateSearch
from recall.pack.conditions import Caller
from recall.pack.items import Correction, Item, Pack, Turn, Withheld
from recall.pack.note_advice import note_advice
from recall.pack.outcome_advice import outcome_advice
from recall.pack.scope import ScopeFilter
from recall.pack.session_history import latest_turns, without_seen
from recall.pack.stopwatch import Stopwatch
from recall.pack.superseded import newer_first
from recall.pack.unasked import UnaskedSearch
from recall.triggers.listing import stamp_for
from search.embedder_status import current_embedder
from search.questions import Question
from search.synonyms import with_glosses

MAX_QUERY = 20_000
MAX_TURNS = 50
MAX_SEEN = 200
MAX_BEFORE = 10
# In characters. A query that was asked is searched as it stands, up to this length.
LONGEST_PLAIN = 500
DEFAULT_LIMIT, MAX_LIMIT = 10, 100
DEFAULT_BUDGET, MAX_BUDGET = 2_000, 1_000_000
BRIEFING_BUDGET = 1_000


def recall(
    *,
    actor: Actor,
    query: str,
    context: Mapping[str, str] | None = None,
    where: Mapping[str, str] | None = None,
    session: str = "",
    seen: Sequence[UUID] = (),
    turns: int = 0,
    limit: int = DEFAULT_LIMIT,
    budget: int = DEFAULT_BUDGET,
    topic: str = "",
    deep: bool = False,
    unasked: bool = False,
    before: Sequence[str] = (),
    among: MemoryQuerySet | None = None,
    collections: Sequence[Collection] | None = None,
    keep: Callable[[Item], bool] = ScopeFilter.keep,
) -> Pack:
    """The least evidence that is enough, with a receipt.

    With `unasked`, only what clearly helps is served. `before` are the turns that the query may refer to.
    `where` keeps to the memories learned under those values, and checks conditions against them too. With `among` or
    `collections`, nothing but those memories and collections is searched. A match that `keep` turns down takes no
    place in the limit, and is not on the receipt.
    """
    actor.require(Scope.RECALL)
    query = clean_text(query, field="query", limit=MAX_QUERY, required=True)
    where = clean_context(where or {}, field="where")
    here = locate(context or {}, actor.workspace)
    context = where | here.context
    receipt = new_receipt(actor, Channel.PACK, query=query, context=context, session=clean_session(session))
    if turns and not receipt.session:
        raise Invalid(_("Name the session whose turns you want."), field="session")

    stopwatch, workspace = Stopwatch(), actor.workspace
    with ensure_scope(workspace.pk):
        today = timezone.localdate(timezone=workspace.zone)
        read = partial(Question.read, embedder=current_embedder(), today=today, synonyms=workspace.synonyms)
        texts = _readings(actor, receipt, before, unasked=unasked)
        questions = [read(text, translated=True) for text in with_glosses(texts)]
        corrections = pending_corrections(actor, receipt.session)
        stopwatch.lap("question")
        named_topic, reranker = topic_called(topic) if topic else None, current_reranker() if deep else None
        caller = Caller(actor, context)
        scope_filter = replace(_scope_filter(actor, where, among, collections), keep=keep)
        if unasked:
            found = UnaskedSearch(caller=caller, questions=questions, limit=limit, scope_filter=scope_filter).run()
            stopwatch.lap("search")
        else:
            found = CandidateSearch(
                caller=caller,
                questions=questions,
                limit=limit,
                scope_filter=scope_filter,
                topic=named_topic,
                reranker=reranker,
                stopwatch=stopwatch,
            ).run()

        notices = []
        if any(question.meaning() is None for question in questions):
            notices.append(_("Searched by keyword only: the embedding model is off, not downloaded or not answering."))
        if topic and not named_topic:
            notices.append(_("This workspace has no topic of that name, so it was ignored."))
        if deep and not reranker:
            notices.append(_("There was no deep pass: its model is off, or is still being downloaded."))
        # That a prompt needed nothing is no gap in the team's knowledge.
        receipt.has_found = bool(found.items) or (None if unasked else False)
        items = without_seen(actor, newer_first(found.items), seen)
        said = latest_turns(actor, receipt.session, turns)
        advice = asking.after_a_lesson(actor, receipt.session, query) if unasked else []
        advice += outcome_advice(actor, receipt.session) if unasked else []
        stamp = stamp_for(actor) if unasked else None
        pack = serve_pack(
            receipt,
            corrections,
            items,
            budget,
            withheld=found.withheld,
            turns=said,
            notices=notices,
            advice=advice,
            here=replace(here, context=context),
        )
    stopwatch.lap("packing")
    return replace(pack, topic=found.topic, timings=stopwatch.laps, triggers_stamp=stamp)


def briefing(
    *,
    actor: Actor,
    context: Mapping[str, str] | None = None,
    session: str = "",
    seen: Sequence[UUID] = (),
    budget: int = BRIEFING_BUDGET,
) -> Pack:
    """The pack that opens a session: corrections, pinned memories, preferences, and a little of what is new."""
    actor.require(Scope.RECALL)
    here = locate(context or {}, actor.workspace)
    receipt = new_receipt(actor, Channel.PACK, context=here.context, session=clean_session(session))
    with ensure_scope(actor.workspace.pk):
        items = without_seen(actor, briefing_items(actor, receipt.context), seen)
        advice = [*note_advice(actor, receipt.context), *asking.at_the_start(actor)]
        advice += outcome_advice(actor, receipt.session)
        pack = serve_pack(receipt, pending_corrections(actor, receipt.session), items, budget, advice=advice, here=here)
        return replace(pack, triggers_stamp=stamp_for(actor))


def _readings(actor: Actor, receipt: Receipt, before: Sequence[str], *, unasked: bool) -> list[str]:
    """The texts to search by. Thanks need none, but any one word can be searched for."""
    query, has_subject = receipt.query, not has_no_subject(receipt.query)
    before = [clean_text(turn, field="before", limit=MAX_QUERY) for turn in before[-2:]]
    if not before and (unasked or not has_subject) and refers_back(query):
        before = [turn.text for turn in latest_turns(actor, receipt.session, 3) if turn.text != query]
    texts = readings(query, before)
    if not has_subject and (unasked or texts[1:] or not query.isalnum()):
        return texts[1:]
    is_plain = not unasked and (len(query) <= LONGEST_PLAIN or not texts)
    return list(dict.fromkeys([query, *texts[1:]])) if is_plain else texts


def _scope_filter(
    actor: Actor, where: Mapping[str, str], among: MemoryQuerySet | None, collections: Sequence[Collection] | None
) -> ScopeFilter:
    if among is not None or collections is not None:
        among, collections = Memory.objects.none() if among is None else among, collections or ()
    if where:
        among = Memory.objects.visible_to(actor) if among is None else among
        among = among.learned_in(where, actor.workspace.aliases)
    return ScopeFilter(among, collections)


def serve_pack(
    receipt: Receipt,
    corrections: Sequence[Correction],
    items: Sequence[Item],
    budget: int,
    *,
    withheld: Sequence[Withheld] = (),
    turns: Sequence[Turn] = (),
    notices: Sequence[str] = (),
    advice: Sequence[str] = (),
    here: Whereabouts | None = None,
) -> Pack:
    pack = fit_to_budget(
        receipt=receipt.pk,
        corrections=corrections,
        items=items,
        withheld=withheld,
        turns=turns,
        budget=budget,
        notices=notices,
        advice=advice,
        here=here or Whereabouts(receipt.context),
    )
    receipt.corrected = [correction.version_id for correction in pack.corrections]
    save_receipt(receipt, map(ReceiptLine.of, pack.items))
    count_corrections_sent(receipt, [correction.version_id for correction in pack.printed])
    return pack
