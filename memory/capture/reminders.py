"""When to ask an agent to `remember`: after a turn that probably taught something, once, and while it takes heed."""

from collections.abc import Sequence

from governance.actors import Actor
from memory.capture import findings, statements
from memory.capture.reader import Reader
from memory.capture.turns import Turn
from memory.models import EventType, MemoryQuerySet, Provenance, Session, Speaker
from memory.roads import learned_in

MOST, MOST_UNHEEDED = 5, 2
# In log-odds, below capture's own bars. The agent can judge what capture cannot, and a tool that failed is a sign.
LESS_SURE, AFTER_A_FAILURE = 0.5, 3.0


def teaching_turn(turns: Sequence[Turn], reader: Reader, *, after: int) -> int:
    """The sequence number of the person's last message, if it or the answer to it probably taught something. Or 0."""
    messages = [turn for turn in turns if turn.by_person or turn.by_agent]
    last = max((at for at, turn in enumerate(messages) if turn.by_person), default=None)
    if last is None or messages[-1].sequence <= after:
        return 0
    said, own = messages[last], statements.own_sentences(messages[last])
    if own and statements.odds_of_a_lesson(own, messages[:last], reader) >= statements.BAR - LESS_SURE:
        return said.sequence
    asked = next((turn for turn in reversed(messages[:last]) if turn.by_person), said)
    has_failed = any(turn.type == EventType.TOOL_RESULT and turn.sequence > asked.sequence for turn in turns)
    found = findings.best_paragraph(messages[last + 1 :], reader)
    return said.sequence if found and found.odds >= findings.BAR - max(LESS_SURE, AFTER_A_FAILURE * has_failed) else 0


def plan_reminder(actor: Actor, session: Session, at: int) -> None:
    if not actor.agent or at <= session.reminder_at or session.reminders >= MOST:
        return
    if session.reminders - _written_in(actor, session).count() < MOST_UNHEEDED and not _has_written_since(
        actor, session, at
    ):
        Session.objects.filter(pk=session.pk).update(reminder_at=at, reminders=session.reminders + 1)


def is_reminder_due(actor: Actor, name: str, prompt: str) -> bool:
    """Only with the prompt that follows that turn. Some hooks have logged the prompt by then."""
    due = Session.objects.filter(caller=actor.caller_id, name=name, reminder_at__gt=0, ended_at=None)
    if not actor.agent or not name or (session := due.first()) is None:
        return False
    since = session.events.filter(sequence__gt=session.reminder_at, role=Speaker.USER).values_list("text", flat=True)
    return list(since[:2]) in ([], [prompt]) and not _has_written_since(actor, session, session.reminder_at)


def _has_written_since(actor: Actor, session: Session, at: int) -> bool:
    said = session.events.filter(sequence=at).values("occurred_at")
    return _written_in(actor, session).filter(created_at__gte=said).exists()


def _written_in(actor: Actor, session: Session) -> MemoryQuerySet:
    return learned_in(actor, session).exclude(source=Provenance.CAPTURE)
