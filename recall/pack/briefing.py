"""What an agent should know before it is asked anything."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from django.db.models import Q
from django.db.models.functions import Length
from django.utils import timezone

from governance import conditions
from governance.actors import Actor
from governance.conditions import Context
from knowledge.models import Entry
from memory.models import Kind, Memory
from recall.pack.conditions import Caller, unsearched_match, with_conflicting
from recall.pack.items import BriefingReason, Item

LATELY = timedelta(days=14)
MOST_ALWAYS_TOLD, MOST_MEMORIES, MOST_ENTRIES = 20, 3, 2
# Conditions may withhold some, so more are read than are wanted.
LOOK_AHEAD = 100
# In characters. What is only recent is sent unasked, so it has to be short.
LONGEST_RECENT = 600


def briefing_items(actor: Actor, context: Context) -> list[Item]:
    """Pinned memories and preferences, then what was lately learned in this project, and lately published."""
    caller, since = Caller(actor, context), timezone.now() - LATELY
    memories = Memory.objects.visible_to(actor).live().filter(partition="").order_by("-pinned", "-occurred_at")
    is_always_told = Q(pinned=True) | Q(kind=Kind.PREFERENCE)
    recent = memories.exclude(is_always_told).filter(temporary=False, occurred_at__gte=since).alias(size=Length("text"))
    if project := conditions.value_of("project", context, {}):
        recent = recent.learned_in({"project": project}, actor.workspace.aliases)
    entries = Entry.objects.visible_to(actor).live().select_related("current", "collection")
    published = entries.filter(current__created_at__gte=since).alias(size=Length("current__body"))

    published = published.order_by("-current__created_at")
    items = [
        *_applying(caller, memories.filter(is_always_told)[:LOOK_AHEAD])[:MOST_ALWAYS_TOLD],
        *_applying(caller, recent.filter(size__lte=LONGEST_RECENT)[:LOOK_AHEAD])[:MOST_MEMORIES],
        *_applying(caller, published.filter(size__lte=LONGEST_RECENT)[:LOOK_AHEAD])[:MOST_ENTRIES],
    ]
    return with_conflicting(caller, items)


def _applying(caller: Caller, rows: Iterable[Memory | Entry]) -> list[Item]:
    items = []
    occasion: BriefingReason | None
    for row in rows:
        if isinstance(row, Entry):
            match, occasion = unsearched_match(row.current_id, row.current.body, 1), BriefingReason.LATELY
        else:
            match = unsearched_match(row.pk, row.text, 1)
            occasion = (
                BriefingReason.PINNED if row.pinned else None if row.kind == Kind.PREFERENCE else BriefingReason.LATELY
            )
        if isinstance(item := caller.judge(row, match), Item):
            items.append(replace(item, occasion=occasion))
    return items
