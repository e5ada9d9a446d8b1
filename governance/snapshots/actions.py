"""Asking for a snapshot, a verification or a restore, and the jobs that do them."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import audit, jobs
from governance.actors import Actor, AnyActor, SystemActor, require_admin, team_action
from governance.errors import NotFound
from governance.jobs import lanes, scheduler
from governance.models import Job, Occasion, Scheduled, Scope, Snapshot
from governance.snapshots import create, ledger, restore_in_place
from governance.snapshots.store import Folder
from governance.tenancy import workspace_scope
from governance.verbs import Verb

TAKE, VERIFY, RESTORE = "snapshot", "verify_snapshot", "restore"


def start_snapshot(*, actor: AnyActor, occasion: Occasion = Occasion.ASKED) -> Job:
    require_admin(actor)
    return jobs.start_once(actor, TAKE, occasion=occasion.value)


def latest_snapshot(actor: Actor) -> Snapshot:
    actor.require(Scope.ADMIN)
    if snapshot := Snapshot.objects.visible_to(actor).order_by("created_at").last():
        return snapshot
    raise NotFound(_("There is no snapshot yet."))


def start_verifying(*, actor: Actor, snapshot: Snapshot) -> Job:
    actor.require(Scope.ADMIN)
    return jobs.start_once(actor, VERIFY, snapshot=str(snapshot.pk))


@team_action
def start_restore(*, actor: Actor, snapshot: Snapshot, preview: bool) -> Job:
    actor.require(Scope.ADMIN)
    if not preview:
        audit.record(actor, Verb.RESTORE_STARTED, snapshot)
    return jobs.start_once(actor, RESTORE, snapshot=str(snapshot.pk), preview=preview)


@jobs.job_kind(TAKE, gettext_lazy("Snapshot"), lane=lanes.UPKEEP)
def run_snapshot(job: Job) -> dict[str, Any]:
    snapshot, is_new = create.take(_keeper(job), Occasion(job.arguments["occasion"]))
    jobs.report_progress(job, 9, 10)
    return {"snapshot": str(snapshot.pk), "skipped": not is_new, "pruned": create.prune(_keeper(job))}


@jobs.job_kind(VERIFY, gettext_lazy("Verifying a snapshot"), lane=lanes.UPKEEP)
def run_verification(job: Job) -> dict[str, Any]:
    create.verify(_keeper(job), _snapshot_of(job))
    return {"snapshot": job.arguments["snapshot"], "verified": True}


@jobs.job_kind(RESTORE, gettext_lazy("Restore"), lane=lanes.UPKEEP)
def run_restore(job: Job) -> dict[str, Any]:
    actor, snapshot = SystemActor(job.workspace, "restore"), _snapshot_of(job)
    result = {"snapshot": str(snapshot.pk), "preview": job.arguments["preview"]}
    with create.open_verified(_keeper(job), snapshot) as archive:
        lines = ledger.unknown_lines(Folder.of(job.workspace_id), job.workspace_id)
        jobs.report_progress(job, 1, 10)
        if job.arguments["preview"]:
            return result | {"counts": restore_in_place.preview(actor, job, archive, lines)}
        before, _is_new = create.take(_keeper(job), Occasion.RESTORE)
        jobs.report_progress(job, 3, 10)
        counts = restore_in_place.restore(actor, job, snapshot, archive, lines)
    return result | {"counts": counts, "before": str(before.pk)}


scheduler.on_schedule(Scheduled.SNAPSHOT, lambda actor: start_snapshot(actor=actor, occasion=Occasion.SCHEDULE))


def _keeper(job: Job) -> SystemActor:
    return SystemActor(job.workspace, "snapshots")


def _snapshot_of(job: Job) -> Snapshot:
    with workspace_scope(job.workspace_id):
        return Snapshot.objects.stored().find(job.arguments["snapshot"])
