"""Which memories a sweep may archive or move. Being recalled keeps one from going stale, but adds no score."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import reduce
from operator import or_
from typing import Any, cast

from django.db.models import Case, Count, Exists, F, FloatField, Max, Min, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Cast, Extract, Greatest, Least, Power
from django.utils import timezone

from governance.models import UpkeepPolicy
from governance.sweeps.rules import days_ago
from language.chatter import is_chatter
from language.phrases import Text, phrases
from memory import person_written
from memory.models import Layer, Memory, MemoryQuerySet, Served, Sighting

HALF_LIFE = timedelta(days=60)
# To be lasting, a lesson has been learned so many times, over at least so long.
LASTING_SIGHTINGS = 3
LASTING_SPAN = timedelta(days=7)

_TIME_BOUND = phrases(
    r"today|tonight|tomorrow|yesterday|currently|at the moment|right now|for now|until|till|temporar\w+|deadline",
    r"(?:this|next|last) (?:morning|afternoon|evening|night|week(?:end)?|month|quarter|year|sprint|release)",
    r"\d{4}[-/年]\d\d?[-/月]\d\d?|\d\d?月\d\d?[日号]|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d\d?",
    r"今[天晚早年]|明[天早晚]|昨[天晚]|[本这下上]个?(?:周|星期|月|季度)|目前|当前正在|暂时|眼下|最近|截[止至]|直到",
)

# Otherwise they could neither read a notice nor keep anything.
_OWNER_CAN_ANSWER = Q(owner__is_active=True, workspace__delete_at=None)

# Apps above say which memories they depend on, as a query of ids.
Ids = Callable[[], QuerySet[Any, Any]]
under_review: list[Ids] = []
cited: list[Ids] = []


def mergeable() -> MemoryQuerySet:
    """Those that are not pinned, under review, or flagged and so waiting for their owner."""
    return _without(Memory.objects.at_hand().filter(pinned=False, flagged_for=None), under_review)


def archivable() -> MemoryQuerySet:
    """Those of them that are no person's own work. The others still count towards a cap."""
    return mergeable().filter(_OWNER_CAN_ANSWER).exclude(person_written.own_work())


def stale() -> MemoryQuerySet:
    policy = UpkeepPolicy.objects.get()
    cutoff = days_ago(policy.stale_days)
    old = archivable().filter(layer=Layer.EPISODIC, updated_at__lt=cutoff)
    faded = _scored(old, policy).filter(written_at__lt=cutoff, is_in_use=False, score__lt=policy.score_floor)
    return cast(MemoryQuerySet, faded)


def over_the_caps(among: MemoryQuerySet, *, staying: MemoryQuerySet, is_moving: Exists | None = None) -> MemoryQuerySet:
    """The faintest of each audience's layer in which more than its cap are staying, once some have moved."""
    policy = UpkeepPolicy.objects.get()
    layer = Case(When(is_moving, then=Value(Layer.SEMANTIC)), default=F("layer")) if is_moving else F("layer")
    layers = staying.at_hand().values_list("audience", "partition", layer).annotate(n=Count("pk")).order_by()
    has_expired = Case(When(expires_at__lte=timezone.now(), then=0), default=1)
    faintest = _scored(among, policy).order_by(has_expired, "is_in_use", "score", "pk").values("pk")
    excess = [
        Q(pk__in=faintest.filter(audience=audience, partition=partition, layer=layer)[:over])
        for audience, partition, layer, count in layers
        if (over := count - getattr(policy, f"{layer}_cap")) > 0
    ]
    return among.filter(reduce(or_, excess)) if excess else among.none()


def still_over_the_caps(memories: Sequence[Memory]) -> list[Memory]:
    """A cap may have been raised, or memories erased, since these were chosen."""
    policy, layers = UpkeepPolicy.objects.get(), defaultdict(list)
    for memory in memories:
        layers[memory.audience, memory.partition, memory.layer].append(memory)
    over = []
    for (audience, partition, layer), chosen in layers.items():
        count = Memory.objects.at_hand().filter(audience=audience, partition=partition, layer=layer).count()
        over += chosen[: max(count - getattr(policy, f"{layer}_cap"), 0)]
    return over


def well_supported() -> MemoryQuerySet:
    independent = _independent().annotate(n=Count("pk"), span=Max("occurred_at") - Min("occurred_at"))
    plain = Memory.objects.live().filter(layer=Layer.EPISODIC, layer_is_chosen=False, temporary=False, expires_at=None)
    return plain.filter(Exists(independent.filter(n__gte=LASTING_SIGHTINGS, span__gte=LASTING_SPAN)))


def is_lasting(text: str) -> bool:
    return not (is_chatter(text) or Text(text).first(_TIME_BOUND))


def long_archived(*, ahead: int = 0) -> MemoryQuerySet:
    """Those due to be deleted within so many days. One that a promotion cites stays, as does one that has a twin."""
    cutoff = days_ago(UpkeepPolicy.objects.get().archive_days - ahead)
    old = Memory.objects.filter(_OWNER_CAN_ANSWER, person_written.may_be_deleted(), archived_at__lt=cutoff)
    return _without(old.exclude(Exists(Memory.objects.filter(merged_into=OuterRef("pk")))), cited)


def _scored(memories: MemoryQuerySet, policy: UpkeepPolicy) -> Any:
    """Its confidence, with half of the remaining doubt gone for each further independent sighting, fading with time."""
    count = Subquery(_independent().annotate(n=Count("pk")).values("n"))
    last = Subquery(_independent().annotate(at=Max("created_at")).values("at"))
    served = Served.objects.filter(owner=OuterRef("owner"), document=OuterRef("pk"))
    half_lives = Extract(Value(timezone.now()) - F("written_at"), "epoch") / HALF_LIFE.total_seconds()
    strength = 1 - (1 - F("confidence")) * Power(0.5, Least(Greatest(count, 1), 20) - 1)
    return memories.alias(written_at=Greatest("updated_at", last)).alias(
        is_in_use=Exists(served.filter(last_at__gte=days_ago(policy.stale_days))),
        score=Cast(strength, FloatField()) * Power(0.5, Cast(half_lives, FloatField())),
    )


def _independent() -> QuerySet[Sighting, Any]:
    return Sighting.objects.filter(memory=OuterRef("pk"), is_echo=False, is_superseded=False).values("memory")


def _without(memories: MemoryQuerySet, holds: list[Ids]) -> MemoryQuerySet:
    for held in holds:
        memories = memories.exclude(pk__in=held())
    return memories
