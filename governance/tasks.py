import logging
from datetime import timedelta

from celery import shared_task
from celery.signals import worker_ready
from django.utils import timezone

from governance.actions import audit, close_workspace
from governance.actors import SystemActor
from governance.jobs import runner, scheduler
from governance.models import Job, Workspace
from governance.notices import email, webhooks
from governance.snapshots import actions as snapshotting
from governance.snapshots import ledger_replay
from governance.sweeps import runner as sweep_runner
from governance.sweeps import undo
from governance.tenancy import workspace_scope

# These register their jobs as they load.
__all__ = ["audit", "close_workspace", "email", "snapshotting", "sweep_runner", "undo", "webhooks"]

logger = logging.getLogger(__name__)


@shared_task
def resume_jobs(older_than_seconds: int = 20) -> None:
    """Send waiting jobs again, in case Redis lost the message or the worker died. A running job ignores it."""
    since = timezone.now() - timedelta(seconds=older_than_seconds)
    for workspace in Workspace.objects.all():
        with workspace_scope(workspace.pk):
            for job in Job.objects.ready().filter(created_at__lt=since, kind__in=runner.kinds).order_by("created_at"):
                runner.send(job)


@worker_ready.connect
def _resume_at_once(**signal: object) -> None:
    resume_jobs.delay(0)


@shared_task
def tick() -> None:
    for workspace in Workspace.objects.all():
        try:
            with workspace_scope(workspace.pk):
                scheduler.start_what_is_due(SystemActor(workspace, "scheduler"))
        except Exception:  # One workspace's trouble must not stop the others' schedules.
            logger.exception("The schedules of %s could not be read.", workspace.pk)


@shared_task
def read_unread_ledgers() -> None:
    ledger_replay.replay_if_behind()
