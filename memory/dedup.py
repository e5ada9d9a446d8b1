"""Finding the memories that repeat or contradict one another, always inside one audience."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from uuid import UUID

from django.db.models import Count

from governance import audit, conditions
from governance.actors import SystemActor, private_action
from governance.condition_overlap import Terms, can_overlap
from governance.conditions import Aliases
from governance.db import locks
from governance.sweeps.rules import batches_of
from governance.tenancy import workspace_scope
from inference.entailment import Availability, availability
from memory.models import Memory, MemoryQuerySet, Pair, PairStatus
from memory.verbs import Verb
from search.similarity.duplicates import find_lookalikes, judge_lookalikes
from search.similarity.same_or_opposite import Likeness

BATCH = 250


def have_same_terms(one: Memory, other: Memory, aliases: Aliases) -> bool:
    return _terms(one, aliases) == _terms(other, aliases)


def identical_twins(aliases: Aliases, like: Sequence[Memory] | None = None) -> dict[UUID, Memory]:
    """For each that is another's very text, the one to keep: the pinned one, or else the first.

    Writing already makes one memory of these, unless an alias has since made their conditions the same.
    """
    among = (
        Memory.objects.all() if like is None else Memory.objects.filter(text_digest__in=[m.text_digest for m in like])
    )
    shared = among.values("audience", "text_digest").annotate(n=Count("pk")).filter(n__gt=1)
    alike = Memory.objects.live().filter(text_digest__in=list(shared.values_list("text_digest", flat=True)))
    in_order = alike.order_by("audience", "text_digest", "-pinned", "created_at", "pk")
    keepers = {}
    for _text, group in groupby(in_order, lambda memory: (memory.audience, memory.text_digest)):
        first: dict[object, Memory] = {}
        for memory in group:
            keeper = first.setdefault((_terms(memory, aliases), memory.kind, memory.expires_at), memory)
            if keeper != memory and not _was_parted(keeper, memory):
                keepers[memory.pk] = keeper
    return keepers


def uncompared() -> MemoryQuerySet:
    return Memory.objects.filter(is_compared=False)


def compare_new_memories(actor: SystemActor) -> Iterator[int]:
    """Suggest pairs, a batch at a time. Comparing is slow, so it is done while no other writer has to wait."""
    for pks in batches_of(actor, uncompared, BATCH):
        with workspace_scope(actor.workspace.pk):
            seen = dict(Memory.objects.filter(pk__in=pks).values_list("pk", "text_digest"))
            found = find_lookalikes(
                list(Memory.objects.live().filter(pk__in=pks).values_list("pk", flat=True)), texts_of=_texts_of
            )
        # What is compared while the entailment model is on its way is compared again in the next sweep.
        is_final = availability() is not Availability.COMING
        yield _suggest(actor=actor, seen=seen, found=judge_lookalikes(found), is_final=is_final)


@private_action
def _suggest(
    *, actor: SystemActor, seen: dict[UUID, str], found: Sequence[tuple[UUID, UUID, Likeness]], is_final: bool
) -> int:
    for owner in sorted(set(Memory.objects.filter(pk__in=seen).values_list("owner", flat=True))):
        locks.lock_private(owner)
    now = Memory.objects.filter(pk__in=seen).values_list("pk", "text_digest")
    unchanged = {pk for pk, digest in now if seen[pk] == digest}
    memories = Memory.objects.live().in_bulk({pk for new, other, _kind in found for pk in (new, other)})
    known = set(Pair.objects.filter(first__in=memories).values_list("first", "second"))
    pairs = []
    for new, other, kind in found:
        first, second = sorted([new, other])
        if new in unchanged and {new, other} <= memories.keys() and (first, second) not in known:
            known.add((first, second))
            if _is_worth_asking(memories[new], memories[other], kind, actor.workspace.aliases):
                pairs.append(Pair(owner_id=memories[new].owner_id, first_id=first, second_id=second, kind=kind))
    Pair.objects.bulk_create(pairs)
    if pairs:
        audit.record_all(actor, [(Verb.PAIR_SUGGESTED, pair, {}) for pair in pairs])
    return Memory.objects.filter(pk__in=unchanged).update(is_compared=is_final)


def _texts_of(ids: Sequence[UUID]) -> dict[UUID, str]:
    return dict(Memory.objects.filter(pk__in=ids).values_list("pk", "text"))


def _is_worth_asking(one: Memory, other: Memory, kind: Likeness, aliases: Aliases) -> bool:
    """Advice for 5.7 does not contradict advice for 8.0, and merging them would lose a condition."""
    if (one.audience, one.partition, one.speaker) != (other.audience, other.partition, other.speaker):
        return False
    if kind == Likeness.DUPLICATE:
        return have_same_terms(one, other, aliases)
    ours, theirs = (Terms(applies_when=each.applies_when, not_when=each.not_when) for each in (one, other))
    return can_overlap(ours, theirs, aliases)


def _was_parted(one: Memory, other: Memory) -> bool:
    first, second = sorted([one.pk, other.pk])
    return Pair.objects.filter(first=first, second=second, status=PairStatus.DISMISSED).exists()


def _terms(memory: Memory, aliases: Aliases) -> tuple[object, ...]:
    lines = (memory.applies_when, memory.not_when)
    env = [conditions.value_of("env", memory.context, aliases)] if memory.temporary else []
    return *(frozenset(conditions.with_aliases(line, aliases) for line in each) for each in lines), *env
