"""Taking back what a sweep did: one change by its owner, or many by an admin."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import audit, jobs
from governance.actors import Actor, AnyActor, SystemActor, private_action, team_action
from governance.db import locks
from governance.errors import Conflict
from governance.jobs import lanes
from governance.models import ChangeState, Job, Scope, SweepChange
from governance.sweeps.rules import BATCH, batches_of, rules
from governance.tenancy import workspace_scope
from governance.verbs import Verb

JOB_KIND = "undo_sweep"


def can_be_undone(change: SweepChange) -> bool:
    return change.state == ChangeState.DONE and change.rule in _undoable_rules()


def undoable_in(sweep: Job | UUID, only: Sequence[str] = ()) -> QuerySet[SweepChange]:
    names = [name for name in _undoable_rules() if not only or name in only]
    return SweepChange.objects.filter(job=sweep, state=ChangeState.DONE, rule__in=names)


@private_action
def undo_change(*, actor: Actor, change: SweepChange) -> SweepChange:
    change = SweepChange.objects.visible_to(actor).find(change.pk)
    actor.require(Scope.REMEMBER)
    if change.state != ChangeState.UNDONE and not (can_be_undone(change) and _undo(actor=actor, pks=[change.pk])):
        raise Conflict(_("This cannot be undone, or has changed since."), code="not_undoable")
    return SweepChange.objects.get(pk=change.pk)


@team_action
def start_undoing(*, actor: Actor, sweep: Job, only: Sequence[str] = ()) -> Job:
    actor.require(Scope.ADMIN)
    if not undoable_in(sweep, only).exists():
        raise Conflict(_("This sweep has nothing left that can be undone."), code="not_undoable")
    audit.record(actor, Verb.SWEEP_UNDONE, sweep)
    return jobs.start(actor, JOB_KIND, sweep=str(sweep.pk), rules=[name for name in only if name in rules])


@jobs.job_kind(JOB_KIND, gettext_lazy("Undoing a sweep"), lane=lanes.UPKEEP)
def undo_sweep(job: Job) -> dict[str, Any]:
    actor, sweep, counts = SystemActor(job.workspace, "sweep"), UUID(job.arguments["sweep"]), Counter[str]()
    with workspace_scope(job.workspace_id):
        total = undoable_in(sweep, job.arguments["rules"]).count()
    for pks in batches_of(actor, lambda: undoable_in(sweep, job.arguments["rules"]), BATCH):
        counts += _undo(actor=actor, pks=pks)
        jobs.report_progress(job, counts.total(), max(total, counts.total(), 1))
    return {"sweep": str(sweep), "rules": counts}


@private_action
def _undo(*, actor: AnyActor, pks: Sequence[UUID]) -> Counter[str]:
    """Only what was done to memories can be undone, so each change has an owner."""
    for owner in sorted(set(SweepChange.objects.filter(pk__in=pks).values_list("owner", flat=True))):
        locks.lock_private(owner)
    counts = Counter[str]()
    for rule in rules.values():
        changes = SweepChange.objects.filter(pk__in=pks, rule=rule.name, state=ChangeState.DONE)
        if rule.undo and (targets := list(changes.values_list("target_id", flat=True))):
            undone = [row.pk for row in rule.undo(actor, targets)]
            counts[rule.name] = changes.filter(target_id__in=undone).update(state=ChangeState.UNDONE)
    return +counts


def _undoable_rules() -> list[str]:
    return [rule.name for rule in rules.values() if rule.undo]
