"""Giving a memory the person's words from the session in which it was learned."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from django.db.models import Max, Min, Q
from django.db.models.functions import Left

from governance import audit, conditions
from governance.actors import Actor
from governance.events import announce
from governance.inputs.text import MAX_LINES
from language.environments import environments_named, is_production
from language.one_offs import is_one_off
from language.terms import query_terms
from memory import remarks
from memory.capture.qualifiers import LONGEST_CONDITION
from memory.capture.shortcuts import shortcuts
from memory.capture.turns import subject_terms
from memory.events import WordsKept
from memory.lessons import fingerprint, set_context
from memory.models import Derivation, EventType, Memory, Provenance, Session, Speaker, State
from memory.quotes import is_said_in
from memory.remarks import Remark
from memory.verbs import Verb
from seconded_client.speech import spoken

# In the person's turns. Capture knows where a problem began. An agent's own note may come long after it.
BEFORE_CAPTURED, BEFORE_WRITTEN, AFTER, MOST_TURNS = 2, 8, 2, 14
# How far back a session is read. It bounds the work for one that has run for days.
READ_TURNS = 300
MOST_AT_ONCE = 5
# A hook's clock and ours may differ, and an agent may write its notes as it leaves.
SLACK = timedelta(minutes=2)

# A hook may log a prompt only when its turn ends. An app that has seen it sooner registers here.
latest_prompts: list[Callable[[Session], Iterable[str]]] = []


class _Turn(NamedTuple):
    id: UUID
    sequence: int
    occurred_at: datetime
    text: str
    context: conditions.Context
    is_one_off: bool
    is_reset: bool


class _Conversation:
    """The person's side of a session."""

    def __init__(self, session: Session) -> None:
        self.session = session

    @cached_property
    def turns(self) -> list[_Turn]:
        wanted = Q(role=Speaker.USER) | Q(type=EventType.STATE, name=State.RESET)
        events = self.session.events.filter(wanted).order_by("-sequence")[:READ_TURNS]
        rows = events.values_list("pk", "sequence", "occurred_at", "text", "context", "is_one_off", "type")
        return [_Turn(*row[:-1], is_reset=row[-1] == EventType.STATE) for row in reversed(rows)]

    def around(self, first: int, last: int, *, before: int) -> list[_Turn]:
        """From a little before one sequence number to a little after another. Nothing crosses a reset."""
        resets = [turn.sequence for turn in self.turns if turn.is_reset]
        start = max((at for at in resets if at < last), default=0)
        end = min((at for at in resets if at > last), default=float("inf"))
        turns = [turn for turn in self.turns if start < turn.sequence < end and not turn.is_reset]
        earlier = [turn for turn in turns if turn.sequence < first][-before:]
        inside = [turn for turn in turns if first <= turn.sequence <= last]
        return [*earlier, *inside][AFTER - MOST_TURNS :] + [turn for turn in turns if turn.sequence > last][:AFTER]

    def around_moment(self, moment: datetime) -> list[_Turn]:
        last = max((turn.sequence for turn in self.turns if turn.occurred_at <= moment), default=0)
        if any(turn.is_reset and turn.sequence == last for turn in self.turns):
            last += 1
        return self.around(last + 1, last, before=BEFORE_WRITTEN)

    def has_said(self, quote: str) -> bool:
        said = [*(turn.text for turn in self.turns), *(text for each in latest_prompts for text in each(self.session))]
        return is_said_in(quote, map(spoken, said))

    def remarks(self, turns: Iterable[_Turn]) -> list[Remark]:
        session = str(self.session.pk)
        return [
            Remark(
                text=remarks.words_of(turn.text) if turn.text else remarks.ERASED, session=session, event=str(turn.id)
            )
            for turn in turns
        ]

    def nearness_to(self, memory: Memory) -> tuple[int, datetime]:
        """For choosing among sessions that ran side by side: the words that they share, then the latest to stir."""
        events = self.session.events.filter(occurred_at__lte=memory.occurred_at + SLACK).order_by("-sequence")
        latest = list(events.values_list(Left("text", 2000), "occurred_at")[:40])
        theirs = query_terms("\n".join(text for text, _at in latest))
        shared = set(query_terms(memory.text[:2000])).intersection(theirs)
        return len(shared), max((at for _text, at in latest), default=self.session.created_at)


def attach_remarks(actor: Actor, memories: Sequence[Memory]) -> None:
    """For unsaved memories: what had been said by the time that they were written. Capture adds what follows."""
    for memory, conversation in _homes(actor, memories):
        if memory.source == Provenance.MCP and memory.temporary:
            _leave_where_it_was_allowed(actor, memory, conversation)
        if actor.agent and memory.quote and conversation.turns and not conversation.has_said(memory.quote):
            _unquote(actor, memory)
        _take(memory, conversation, conversation.around_moment(memory.occurred_at))


def update_recent_remarks(actor: Actor, session: Session) -> None:
    """Bring up to date the memories that the events after `session.captured` are near to."""
    conversation = _Conversation(session)
    settled = [turn for turn in conversation.turns if turn.sequence <= session.captured][-AFTER - 1 : -AFTER]
    links = Derivation.objects.filter(event__session=session).values_list("memory")
    spans = links.annotate(first=Min("event__sequence"), last=Max("event__sequence"))
    recent = {pk: span for pk, *span in spans.filter(last__gte=settled[0].sequence if settled else 0)}
    windows = [
        (memory, conversation.around(*recent[memory.pk], before=BEFORE_CAPTURED))
        for memory in Memory.objects.filter(pk__in=recent, source=Provenance.CAPTURE)
    ]
    if conversation.turns:
        since = (settled or conversation.turns)[0].occurred_at - SLACK
        own = Memory.objects.filter(owner=actor.member, agent=actor.agent, created_at__gte=since)
        written = list(own.exclude(source__in=[Provenance.CAPTURE, Provenance.IMPORT]))
        homes = _homes(actor, written, known=conversation)
        windows += [(memory, home.around_moment(memory.occurred_at)) for memory, home in homes if home is conversation]
    misquoting = [memory for memory, _turns in windows if _misquotes(memory, conversation)]
    for memory in misquoting:
        memory.quote = ""
    changed = [memory for memory, turns in windows if _take(memory, conversation, turns) or memory in misquoting]
    Memory.objects.bulk_update(changed, ["said", "context", "facets", "quote"])
    audit.record_all(actor, [(Verb.WORDS_KEPT, memory, {}) for memory in changed])
    if changed:
        announce(WordsKept(actor, changed))


def _misquotes(memory: Memory, conversation: _Conversation) -> bool:
    """For one that was written before anything of its session had been logged."""
    is_unchecked = memory.agent_id and memory.quote and not memory.said and memory.source != Provenance.CAPTURE
    return bool(is_unchecked) and not memory.temporary and not conversation.has_said(memory.quote)


def _leave_where_it_was_allowed(actor: Actor, memory: Memory, conversation: _Conversation) -> None:
    """An agent may write a one-off down after it has moved on to production."""
    allowed = [turn for turn in conversation.around_moment(memory.occurred_at) if turn.is_one_off]
    # The turn under way is not in the log yet, and may have allowed another.
    if not allowed or (is_one_off(memory.quote) and not conversation.has_said(memory.quote)):
        return
    then, now = (conditions.value_of("env", each.context, actor.workspace.aliases) for each in (allowed[-1], memory))
    if now and is_production(now) and then and not is_production(then):
        set_context(memory, dict(allowed[-1].context))
        fingerprint(memory, actor.workspace)


def _unquote(actor: Actor, memory: Memory) -> None:
    """An agent's own words must not pass for the person's. A limit in them still holds, as a condition."""
    if environments_named(memory.quote) and not memory.temporary and len(memory.applies_when) < MAX_LINES:
        memory.applies_when = [*memory.applies_when, " ".join(memory.quote.split())[:LONGEST_CONDITION]]
    memory.quote = ""
    fingerprint(memory, actor.workspace)


def _take(memory: Memory, conversation: _Conversation, turns: Sequence[_Turn]) -> bool:
    before = memory.said, memory.context
    memory.said = remarks.added_to(memory.said, conversation.remarks(t for t in turns if not _stays_behind(t, memory)))
    if memory.said and not conversation.session.is_quoted:
        conversation.session.is_quoted = True
        conversation.session.save(update_fields=["is_quoted"])
    # A one-off's env is part of what it is, and `qualifiers` settles it.
    if memory.source == Provenance.MCP and not memory.temporary:
        here = next((turn.context for turn in reversed(turns) if turn.occurred_at <= memory.occurred_at), {})
        missing = [key for key in conditions.WHEREABOUTS if not conditions.value_of(key, memory.context, {})]
        set_context(memory, {key: here[key] for key in missing if key in here} | memory.context)
    return (memory.said, memory.context) != before


def _stays_behind(turn: _Turn, memory: Memory) -> bool:
    """A one-off from elsewhere must not reach production as the words beside a lesson on another subject."""
    then, now = (conditions.value_of("env", each.context, {}) for each in (turn, memory))
    if not (turn.is_one_off and then and now and is_production(now)) or is_production(then) or memory.temporary:
        return False
    is_related = subject_terms(remarks.words_of(turn.text)) & subject_terms(memory.text)
    return not (is_related or any(True for _terms in shortcuts(memory.text)))


def _homes(
    actor: Actor, memories: Sequence[Memory], known: _Conversation | None = None
) -> list[tuple[Memory, _Conversation]]:
    """The session that each was written in. Over MCP an agent names none, or makes a name up."""
    memories = [each for each in memories if not each.partition and (each.session or actor.agent)]
    if not memories:
        return []
    earliest = min(memory.occurred_at for memory in memories) - timedelta(minutes=actor.workspace.idle_minutes)
    named = Q(name__in={memory.session for memory in memories})
    lately = Q(active_at__gte=earliest) if any(map(_may_be_anywhere, memories)) else Q(pk=None)
    conversations = {
        session.name: known if known and known.session == session else _Conversation(session)
        for session in Session.objects.filter(named | lately, caller=actor.caller_id).order_by("-active_at")
    }
    homes = []
    for memory in memories:
        if memory.session in conversations:
            homes.append((memory, conversations[memory.session]))
        elif _may_be_anywhere(memory):
            running = [each for each in conversations.values() if _was_running(actor, each, memory)][:MOST_AT_ONCE]
            if running:
                homes.append((memory, max(running, key=lambda each: len(running) > 1 and each.nearness_to(memory))))
    return homes


def _may_be_anywhere(memory: Memory) -> bool:
    return memory.source == Provenance.MCP or not (memory.session or memory.source == Provenance.NOTES)


def _was_running(actor: Actor, conversation: _Conversation, memory: Memory) -> bool:
    session, moment = conversation.session, memory.occurred_at
    is_elsewhere = conditions.projects_differ(memory.context, session.context, actor.workspace.aliases)
    patience = SLACK if session.ended_at else timedelta(minutes=actor.workspace.idle_minutes)
    if moment > session.active_at + patience or is_elsewhere:
        return False
    return bool(conversation.turns) and conversation.turns[0].occurred_at <= moment
