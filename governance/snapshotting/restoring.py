"""Putting back, in a workspace that has gone on living, what a snapshot has and it has lost."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django_stubs_ext import StrOrPromise

from governance import audit
from governance.actors import SystemActor, whole_workspace_action
from governance.models import LedgerLine, Snapshot
from governance.snapshotting import ledger
from governance.snapshotting.archive import Archive
from governance.tenancy import workspace_scope
from governance.verbs import Verb


@dataclass(frozen=True)
class Restore:
    actor: SystemActor
    archive: Archive
    is_preview: bool  # Count, and change nothing.
    counts: Counter[str] = field(default_factory=Counter)


_restorers: list[Callable[[Restore], None]] = []
labels: dict[str, StrOrPromise] = {}


def restores(**counted: StrOrPromise) -> Callable[[Callable[[Restore], None]], Callable[[Restore], None]]:
    """Register an app's part of a restore, with the name and the label of each thing that it counts."""

    def register(restorer: Callable[[Restore], None]) -> Callable[[Restore], None]:
        _restorers.append(restorer)
        labels.update(counted)
        return restorer

    return register


def preview(actor: SystemActor, archive: Archive, lines: Sequence[LedgerLine]) -> dict[str, int]:
    with workspace_scope(actor.workspace.pk):
        counts = _run(Restore(actor, archive, is_preview=True), lines)
        transaction.set_rollback(True)
    return counts


@whole_workspace_action
def restore(*, actor: SystemActor, snapshot: Snapshot, archive: Archive, lines: Sequence[LedgerLine]) -> dict[str, int]:
    """All or nothing, so the workspace's other writes wait for it. Its recalls do not."""
    counts = _run(Restore(actor, archive, is_preview=False), lines)
    audit.record(actor, Verb.RESTORED, actor.workspace, snapshot=snapshot.pk, counts=counts)
    return counts


def _run(restore: Restore, lines: Sequence[LedgerLine]) -> dict[str, int]:
    ledger.apply(restore.actor, lines)
    for restorer in _restorers:
        restorer(restore)
    return {name: restore.counts[name] for name in labels}
