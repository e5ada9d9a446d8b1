"""Putting back, in a workspace that has gone on living, what a snapshot has and it has lost.

It goes in short transactions, so people keep working. Each leaves its rows whole, and one that stops can be run again.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django_stubs_ext import StrOrPromise

from governance import audit, jobs
from governance.actors import SystemActor, whole_workspace_action
from governance.models import Job, LedgerLine, Snapshot
from governance.snapshots import ledger, store
from governance.snapshots.archive import Archive
from governance.snapshots.lookup import Lookup
from governance.tenancy import workspace_scope
from governance.verbs import Verb

# Of the job's progress. The rest goes to reading the snapshot, and taking another first.
SHARE = 0.7


@dataclass(frozen=True)
class Restore:
    actor: SystemActor
    job: Job
    archive: Archive
    lookup: Lookup
    is_preview: bool  # Count, and change nothing.
    counts: Counter[str] = field(default_factory=Counter)


# It opens its own transactions, and yields the share that it has done.
Restorer = Callable[[Restore], Iterator[float]]

_restorers: list[Restorer] = []
labels: dict[str, StrOrPromise] = {}


def restores(**counted: StrOrPromise) -> Callable[[Restorer], Restorer]:
    """Register an app's part of a restore, with the name and the label of each thing that it counts."""

    def register(restorer: Restorer) -> Restorer:
        _restorers.append(restorer)
        labels.update(counted)
        return restorer

    return register


def preview(actor: SystemActor, job: Job, archive: Archive, lines: Sequence[LedgerLine]) -> dict[str, int]:
    if not lines:
        return _run(actor, job, archive, is_preview=True)
    with workspace_scope(actor.workspace.pk):
        _catch_up(actor=actor, lines=lines)
        counts = _run(actor, job, archive, is_preview=True)
        transaction.set_rollback(True)
    return counts


def restore(
    actor: SystemActor, job: Job, snapshot: Snapshot, archive: Archive, lines: Sequence[LedgerLine]
) -> dict[str, int]:
    if lines:
        _catch_up(actor=actor, lines=lines)
    counts = _run(actor, job, archive, is_preview=False)
    audit.record(actor, Verb.RESTORED, actor.workspace, snapshot=snapshot.pk, counts=counts)
    return counts


@whole_workspace_action
def _catch_up(*, actor: SystemActor, lines: Sequence[LedgerLine]) -> None:
    ledger.apply(actor, lines)


def _run(actor: SystemActor, job: Job, archive: Archive, *, is_preview: bool) -> dict[str, int]:
    with store.scratch() as scratch:
        restore = Restore(actor, job, archive, Lookup(archive, scratch), is_preview)
        for position, restorer in enumerate(_restorers):
            for done in restorer(restore):
                jobs.report_progress(job, 1 - SHARE + SHARE * (position + done) / len(_restorers), 1)
    return {name: restore.counts[name] for name in labels}
