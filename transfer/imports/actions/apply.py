"""The job that does what a preview listed. Each step marks its items as it commits, so a rerun carries on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Length
from django.utils.translation import gettext_lazy as _

from governance import jobs
from governance.actors import Actor, SystemActor
from governance.db import locks
from governance.errors import Busy, Refusal, Unavailable
from governance.jobs import lanes
from governance.models import Agent, Job, Occasion, Scope, Via
from governance.snapshots import tables
from governance.snapshots.actions import start_snapshot
from governance.tenancy import workspace_scope
from memory.models import Memory, Sighting
from memory.remarks import ERASED
from search import index
from transfer.imports.actions.entries import open_promotion
from transfer.imports.actions.memories import create_memories, own_agent, update_memory
from transfer.imports.actions.sessions import add_events
from transfer.imports.erased_texts import Erasures
from transfer.imports.items import as_label, batched_by_size
from transfer.imports.models import CHANGES, FORGOTTEN, Action, Import, Item, ItemType, Trace
from transfer.imports.plans.existing_entries import ExistingEntries

JOB_KIND = "import"
# Little enough that the owner's other writes hardly wait.
MEMORIES_AT_ONCE, EVENTS_AT_ONCE, CHARACTERS_AT_ONCE = 100, 250, 50_000
# A step that loses a deadlock so many times leaves the rest to the job's next try.
TRIES_FOR_A_STEP = 3


class _Step(NamedTuple):
    """What one transaction does."""

    work: Callable[[Sequence[Item]], None]
    pks: list[int]
    share: float = 1  # Of the work on these items.
    is_their_last: bool = True


@jobs.job_kind(JOB_KIND, _("Import"), private=True, lane=lanes.IMPORTS)
def apply_import(job: Job) -> dict[str, Any]:
    assert job.member
    actor = Actor.of(job.member, agent=job.agent, via=Via.JOB)
    with workspace_scope(job.workspace_id):
        preview = Import.objects.select_related("collection").find(job.arguments["id"])
        actor.require(_scope_for(preview))
        count = preview.items.count()
    with workspace_scope(job.workspace_id):
        tables.StatisticsUpdater(Item, waits=False).by(count)
    with workspace_scope(job.workspace_id):
        total = preview.items.filter(action__in=CHANGES).count()
        done: float = total - _pending(preview).count()
    growth = tables.StatisticsUpdater(Memory, Sighting, Trace, *index.TABLES, waits=False)
    for step in _to_knowledge(actor, preview) if preview.collection else _to_memory(actor, preview):
        _take_patiently(actor, preview, step)
        with workspace_scope(job.workspace_id):
            growth.by(len(step.pks))
        done += step.share * len(step.pks)
        jobs.report_progress(job, min(done, total), total)
    with workspace_scope(job.workspace_id):
        counts, opened = preview.counts, preview.items.filter(action__in=CHANGES, promotion__isnull=False)
        if any(counts[action] for action in CHANGES):
            start_snapshot(actor=SystemActor(job.workspace, "imports"), occasion=Occasion.IMPORT)
        promotions = [str(pk) for pk in opened.values_list("promotion", flat=True)]
    return {"import": str(preview.pk), "counts": counts, "promotions": promotions}


def _scope_for(preview: Import) -> Scope:
    return Scope.PROPOSE if preview.collection else Scope.REMEMBER


def _pending(preview: Import) -> QuerySet[Item]:
    return preview.items.filter(action__in=CHANGES, is_applied=False)


def _to_knowledge(actor: Actor, preview: Import) -> Iterator[_Step]:
    assert preview.collection
    with workspace_scope(actor.workspace.pk):
        shelf, pks = ExistingEntries(actor, preview.collection), list(_pending(preview).values_list("pk", flat=True))

    def open_unless_known(items: Sequence[Item]) -> None:
        shelf.skip_if_known(items[0])  # Another preview of the same files may have been confirmed first.
        if items[0].action in CHANGES:
            open_promotion(actor=actor, item=items[0])

    return (_Step(open_unless_known, [pk]) for pk in pks)


def _to_memory(actor: Actor, preview: Import) -> Iterator[_Step]:
    with workspace_scope(actor.workspace.pk):
        sessions, memories = (_pending(preview).filter(type=each) for each in (ItemType.SESSION, ItemType.MEMORY))
        new = memories.filter(action=Action.CREATE)
        names = set((sessions | new).values_list("details__agent", flat=True).order_by().distinct())
        session_pks = list(sessions.values_list("pk", flat=True))
        changed = list(memories.filter(action=Action.UPDATE).values_list("pk", flat=True))
        sizes = dict(new.values_list("pk", Length("text")))
    # Each in a transaction of its own, since it takes the team's lock.
    agents = {name: own_agent(actor=actor, name=name) for name in names if name and actor.is_person}
    # Sessions go first, so that the memories from a transcript can point at its events.
    for pk in session_pks:
        yield from _of_a_session(actor, pk, agents)
    for pk in changed:
        yield _Step(lambda items: update_memory(actor=actor, item=items[0]), [pk])
    for pks in batched_by_size(sizes, sizes.__getitem__, MEMORIES_AT_ONCE, CHARACTERS_AT_ONCE):
        yield _Step(lambda items: create_memories(actor=actor, items=items, agents=agents), pks)


def _of_a_session(actor: Actor, pk: int, agents: Mapping[str, Agent]) -> Iterator[_Step]:
    def add(events: list[dict[str, Any]], items: Sequence[Item]) -> None:
        add_events(actor=actor, item=items[0], events=events, agent=agents.get(items[0].details["agent"]))

    with workspace_scope(actor.workspace.pk):
        events = Item.objects.filter(pk=pk).values_list("events", flat=True).first() or []
    batches = list(batched_by_size(events, lambda event: len(event["text"]), EVENTS_AT_ONCE, 10 * CHARACTERS_AT_ONCE))
    for batch in batches:
        yield _Step(partial(add, batch), [pk], share=1 / len(batches), is_their_last=batch is batches[-1])


def _take_patiently(actor: Actor, preview: Import, step: _Step) -> None:
    for _try in range(TRIES_FOR_A_STEP):
        with suppress(Busy):
            with workspace_scope(actor.workspace.pk):
                _take(actor, preview, step)
            return
    raise Busy


def _take(actor: Actor, preview: Import, step: _Step) -> None:
    actor.as_of_now().require(_scope_for(preview))  # The job stops, and can be confirmed again. No item is at fault.
    pending = _pending(preview).filter(pk__in=step.pks)
    items = list(pending.defer("cells", "events"))
    Erasures.of(actor, since=preview.created_at).blank_quoting(items)
    if remaining := [item for item in items if item.action in CHANGES]:
        try:
            with workspace_scope(actor.workspace.pk):
                step.work(remaining)
        except (Busy, Unavailable):
            raise
        except Refusal as refusal:
            for item in remaining:
                item.leave_out(as_label(refusal.detail), Action.ERROR)
    locks.lock_private(actor.member.pk)
    if pending.count() < len(items) or Erasures.of(actor, since=preview.created_at).blank_quoting(remaining):
        raise Busy  # An erasure came between reading the items and this step's turn.

    # None of an item's text is written back, since an erasure may have changed it after it was read.
    Item.objects.bulk_update(items, ["memory_id"] if len(items) > 1 else ["memory_id", "session_id", "promotion"])
    if step.is_their_last or not any(item.action in CHANGES for item in items):
        pending.update(is_applied=True, cells=None, events=None)
    for item in items:
        if item.action not in CHANGES:
            item.save(update_fields=FORGOTTEN if item.title == ERASED else ["action", "reason"])
