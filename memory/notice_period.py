"""The days between an owner being told that a memory will go, and a sweep that may take it."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from governance.actors import Actor
from memory import decay
from memory.models import Cause, Memory, MemoryQuerySet, Served, Sighting, SweepWarning
from memory.models.warnings import SweepWarningQuerySet

NOTICE = timedelta(days=7)
# Scheduled sweeps warn an owner once a week at most, so a deletion has to be seen coming for two.
DELETION_AHEAD_DAYS = 2 * NOTICE.days
ARCHIVING = (Cause.STALE, Cause.OVER_CAP)

_SERVED_TO_WITHIN = timedelta(days=1)


def due_for(actor: Actor) -> SweepWarningQuerySet:
    """What their owner sees: each memory that will go unless something is done."""
    return current_warnings(Memory.objects.filter(owner=actor.member)).visible_to(actor)


def current_warnings(memories: MemoryQuerySet) -> SweepWarningQuerySet:
    """The warnings about one owner's memories that a sweep would still act on, given time."""
    stale = decay.stale().filter(pk=OuterRef("memory"))
    archived = decay.long_archived(ahead=DELETION_AHEAD_DAYS).filter(pk=OuterRef("memory"))
    chosen = (decay.archivable() & memories).filter(is_warned(Cause.OVER_CAP))
    over = decay.over_the_caps(chosen, staying=memories.exclude(is_warned(Cause.STALE)))
    holds = (
        Q(Exists(stale), cause=Cause.STALE)
        | Q(Exists(archived), cause=Cause.LONG_ARCHIVED)
        | Q(memory__in=over.values("pk"), cause=Cause.OVER_CAP)
    )
    return _unanswered().filter(holds)


def is_warned(*causes: Cause) -> Exists:
    """For a query of memories: its owner was told, and nothing has saved it since."""
    return Exists(_unanswered().filter(memory=OuterRef("pk"), cause__in=causes))


def notice_has_ended(*causes: Cause) -> Exists:
    """Likewise, and long enough ago."""
    return Exists(_unanswered().filter(memory=OuterRef("pk"), cause__in=causes, not_before__lte=timezone.now()))


def not_warned_lately(memories: MemoryQuerySet, *causes: Cause) -> MemoryQuerySet:
    """Some memories go stale every day, and a notice every day would not be read."""
    lately = SweepWarning.objects.filter(cause__in=causes, created_at__gt=timezone.now() - NOTICE)
    return memories.exclude(owner__in=list(lately.values_list("owner", flat=True).distinct()))


def not_just_recalled(memories: MemoryQuerySet) -> MemoryQuerySet:
    """A second recall within a day leaves no mark, and so could not save these."""
    return memories.exclude(Exists(_served("pk").filter(last_at__gt=timezone.now() - _SERVED_TO_WITHIN)))


def _unanswered() -> SweepWarningQuerySet:
    recalled = _served("memory").filter(last_at__gt=OuterRef("created_at"))
    seen = Sighting.objects.filter(memory=OuterRef("memory"), is_echo=False, created_at__gt=OuterRef("created_at"))
    unused = Q(~Exists(recalled), ~Exists(seen), memory__archived_at=None, memory__updated_at__lte=F("created_at"))
    left_there = Q(memory__archived_at__lte=F("created_at"))
    return SweepWarning.objects.filter(Q(unused, cause__in=ARCHIVING) | Q(left_there, cause=Cause.LONG_ARCHIVED))


def _served(memory: str) -> QuerySet[Served, Any]:
    return Served.objects.filter(owner=OuterRef("owner"), document=OuterRef(memory))
