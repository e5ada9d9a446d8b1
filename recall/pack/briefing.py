"""What an agent should know before it is asked anything."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice

from django.db.models import Q
from django.db.models.functions import Length
from django.utils import timezone

from governance import conditions
from governance.actors import Actor
from governance.conditions import Context
from knowledge.models import Entry
from memory.models import Kind, Memory
from recall.pack.conditions import Caller, unsearched_match, with_conflicting
from recall.pack.items import BriefingReason, Home, Item

LATELY = timedelta(days=14)
MOST_ALWAYS_TOLD, MOST_MEMORIES, MOST_ENTRIES = 20, 3, 2
# Some are withheld by conditions or belong to other projects, so more are read than are wanted.
LOOK_AHEAD, LOOK_AHEAD_ALWAYS = 100, 500
PROJECT_KEYS = ("project", conditions.PROJECT_FOLDER)
# In characters. What is only recent is sent unasked, so it has to be short.
LONGEST_RECENT = 600


def briefing_items(actor: Actor, context: Context) -> list[Item]:
    """Pinned memories and preferences, then what was lately learned and lately published. Nothing of other projects."""
    caller, since = Caller(actor, context), timezone.now() - LATELY
    memories = Memory.objects.visible_to(actor).live().filter(partition="").order_by("-pinned", "-occurred_at")
    is_always_told = Q(pinned=True) | Q(kind=Kind.PREFERENCE)
    always = memories.filter(is_always_told)
    recent = memories.exclude(is_always_told).filter(temporary=False, occurred_at__gte=since).alias(size=Length("text"))
    if conditions.value_of("project", context, {}):
        project = {key: value for key, value in conditions.facts(context, {}).items() if key in PROJECT_KEYS}
        recent = recent.learned_in(project, actor.workspace.aliases)
    entries = Entry.objects.visible_to(actor).live().select_related("current", "collection")
    published = entries.filter(current__created_at__gte=since).alias(size=Length("current__body"))

    published = published.order_by("-current__created_at")
    items = [
        *islice(_applying(caller, always[:LOOK_AHEAD_ALWAYS]), MOST_ALWAYS_TOLD),
        *islice(_applying(caller, recent.filter(size__lte=LONGEST_RECENT)[:LOOK_AHEAD]), MOST_MEMORIES),
        *islice(_applying(caller, published.filter(size__lte=LONGEST_RECENT)[:LOOK_AHEAD]), MOST_ENTRIES),
    ]
    return with_conflicting(caller, items)


def _applying(caller: Caller, rows: Iterable[Memory | Entry]) -> Iterator[Item]:
    occasion: BriefingReason | None
    for row in rows:
        if isinstance(row, Entry):
            match, occasion = unsearched_match(row.current_id, row.current.body, 1), BriefingReason.LATELY
        else:
            match = unsearched_match(row.pk, row.text, 1)
            occasion = (
                BriefingReason.PINNED if row.pinned else None if row.kind == Kind.PREFERENCE else BriefingReason.LATELY
            )
        if isinstance(item := caller.judge(row, match), Item) and item.home is not Home.ELSEWHERE:
            yield replace(item, occasion=occasion)
