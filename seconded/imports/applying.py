"""The job that does what a preview listed. Each step marks its items as it commits, so a rerun carries on."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from governance import job_lanes, jobs
from governance.actors import Actor, SystemActor
from governance.errors import Busy, Refusal
from governance.models import Job, Occasion, Scope, Via
from governance.snapshotting import tables
from governance.snapshotting.actions import start_snapshot
from governance.tenancy import workspace_scope
from memory.models import Memory, Sighting
from search import index
from seconded.imports.actions.entries import open_promotion
from seconded.imports.actions.memories import create_memories, update_memory
from seconded.imports.actions.sessions import add_session
from seconded.imports.items import as_label, batched
from seconded.imports.models import CHANGES, Action, Import, Item, ItemType, Trace
from seconded.imports.planning.shelf import Shelf

JOB_KIND = "import"
# Few enough that the workspace's other writers hardly wait.
MEMORIES_AT_ONCE = 200

Step = Callable[[Sequence[Item]], None]


@jobs.job_kind(JOB_KIND, _("Import"), private=True, lane=job_lanes.IMPORTS)
def apply_import(job: Job) -> dict[str, Any]:
    assert job.member
    actor = Actor.of(job.member, agent=job.agent, via=Via.JOB)
    with workspace_scope(job.workspace_id):
        preview = Import.objects.select_related("collection").find(job.arguments["id"])
        actor.require(needed := Scope.PROPOSE if preview.collection else Scope.REMEMBER)
        tables.Growth(Item).by(preview.items.count())
        steps = _steps(actor, preview)
    done, total = 0, sum(len(pks) for _step, pks in steps)
    growth = tables.Growth(Memory, Sighting, Trace, *index.TABLES)
    for step, pks in steps:
        with workspace_scope(job.workspace_id):
            actor.as_of_now().require(needed)  # The job stops, and can be confirmed again. Its items are not at fault.
            _take(step, list(preview.items.filter(pk__in=pks, action__in=CHANGES, is_applied=False)))
        with workspace_scope(job.workspace_id):
            growth.by(len(pks))
        jobs.report_progress(job, done := done + len(pks), total)
    with workspace_scope(job.workspace_id):
        counts, opened = preview.counts, preview.items.filter(action__in=CHANGES, promotion__isnull=False)
        if any(counts[action] for action in CHANGES):
            start_snapshot(actor=SystemActor(job.workspace, "imports"), occasion=Occasion.IMPORT)
        promotions = [str(pk) for pk in opened.values_list("promotion", flat=True)]
    return {"import": str(preview.pk), "counts": counts, "promotions": promotions}


def _steps(actor: Actor, preview: Import) -> list[tuple[Step, list[int]]]:
    """Each step, with the items that it takes in one transaction."""

    def pending(size: int = 1, /, **which: str) -> Iterator[list[int]]:
        items = preview.items.filter(action__in=CHANGES, is_applied=False).filter(**which)
        return batched(items.values_list("pk", flat=True), size)

    stages: list[tuple[Step, Iterator[list[int]]]]
    if preview.collection:
        shelf = Shelf(actor, preview.collection)
        stages = [(lambda items: _open_unless_known(actor, shelf, items[0]), pending())]
    else:
        changed = pending(type=ItemType.MEMORY, action=Action.UPDATE)
        new = pending(MEMORIES_AT_ONCE, type=ItemType.MEMORY, action=Action.CREATE)
        stages = [
            # Sessions go first, so that the memories from a transcript can point at its events.
            (lambda items: add_session(actor=actor, item=items[0]), pending(type=ItemType.SESSION)),
            (lambda items: update_memory(actor=actor, item=items[0]), changed),
            (lambda items: create_memories(actor=actor, items=items), new),
        ]
    return [(step, pks) for step, batches in stages for pks in batches]


def _open_unless_known(actor: Actor, shelf: Shelf, item: Item) -> None:
    shelf.skip_if_known(item)  # Another preview of the same files may have been confirmed first.
    if item.action in CHANGES:
        open_promotion(actor=actor, item=item)


def _take(step: Step, items: Sequence[Item]) -> None:
    if not items:  # An erasure has taken them out.
        return
    try:
        with workspace_scope(items[0].workspace_id):
            step(items)
    except Busy:
        raise
    except Refusal as refusal:
        for item in items:
            item.leave_out(as_label(refusal.detail), Action.ERROR)
    # None of an item's text is written back, since it may have been erased after it was read.
    Item.objects.filter(pk__in=[item.pk for item in items]).update(is_applied=True, cells=None, events=None)
    Item.objects.bulk_update(items, ["memory_id"] if len(items) > 1 else ["memory_id", "session_id", "promotion"])
    for item in items:
        if item.action not in CHANGES:
            item.save(update_fields=["action", "reason"])
