"""What a session already has: the items that it was served, and its own latest turns."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db.models import Exists, Max, OuterRef
from django.db.models.functions import Coalesce

from governance.actors import Actor
from memory.models import Event, EventType, Memory, State
from recall.models import Delivery
from recall.pack.items import Item, Turn
from seconded_client.speech import spoken

LONGEST_TURN = 2_000


def without_seen(actor: Actor, items: Sequence[Item], receipts: Collection[UUID]) -> list[Item]:
    """Leave out what these receipts delivered, unless it has changed, or its other side in a conflict is new."""
    if not receipts or not items:
        return list(items)
    delivered = Delivery.objects.filter(receipt__in=receipts, receipt__member=actor.member, receipt__agent=actor.agent)
    edited = Memory.objects.filter(pk=OuterRef("memory_id"), updated_at__gt=OuterRef("receipt__created_at"))
    documents = Coalesce("version_id", "memory_id", "article_id")
    seen = list(delivered.exclude(Exists(edited)).values_list(documents, "passages"))
    named, had = {document for document, _ in seen}, {document for document, passages in seen if passages != []}
    new = {item.id for item in items if item.document not in had and not item.is_hint}
    # A hint comes once, and only beside something new.
    new |= {item.id for item in items if item.is_hint and item.document not in named and new}
    while sides := {side for item in items if item.id in new for side in item.conflicts_with} - new:
        new |= sides
    return [item for item in items if item.id in new]


def latest_turns(actor: Actor, session: str, count: int) -> list[Turn]:
    """The caller's own, since the session was last reset, oldest first."""
    if not session or not count:
        return []
    events = Event.objects.filter(session__caller=actor.caller_id, session__name=session)
    reset = events.filter(type=EventType.STATE, name=State.RESET).aggregate(last=Max("sequence", default=0))["last"]
    latest = events.messages().filter(sequence__gt=reset).exclude(text="").order_by("-sequence")[:count]
    return [
        Turn(event.role, _shortened(words), event.occurred_at)
        for event in reversed(latest)
        if (words := spoken(event.text))
    ]


def _shortened(text: str) -> str:
    """Cut from the middle, since a qualifier comes first or last."""
    half = LONGEST_TURN // 2
    return text if len(text) <= LONGEST_TURN else f"{text[:half]}\n[…]\n{text[-half:]}"
