"""Reading a session's log as turns."""

from collections.abc import Sequence
from itertools import groupby

from memory.capture.turns import Turn
from memory.models import EventType, Session, State

EARLIER_EVENTS = 1_000


def turns_of(session: Session, through: int) -> list[Turn]:
    events = session.events.filter(sequence__lte=through).exclude(type=EventType.TOOL_RESULT, is_error=False)
    earlier = events.messages().filter(sequence__lte=session.captured).order_by("-sequence")[:EARLIER_EVENTS]
    start = min(earlier.values_list("sequence", flat=True), default=session.captured)
    names = ["id", "sequence", "type", "role", "name", "text", "context", "occurred_at", "is_one_off"]
    return [Turn(**row) for row in events.filter(sequence__gte=start).order_by("sequence").values(*names)]


def between_resets(turns: Sequence[Turn]) -> list[list[Turn]]:
    """Each stretch ends with its reset, and nothing said in one bears on the next."""
    resets = [turn.sequence for turn in turns if turn.type == EventType.STATE and turn.name == State.RESET]
    return [list(stretch) for _n, stretch in groupby(turns, lambda turn: sum(at < turn.sequence for at in resets))]
