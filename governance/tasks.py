import logging
from datetime import timedelta
from uuid import UUID

from celery import shared_task
from django.utils import timezone

from governance import jobs, scheduling
from governance.actions import audit, closing
from governance.actors import SystemActor
from governance.models import Job, Workspace
from governance.notices import email, webhooks
from governance.snapshotting import actions as snapshotting
from governance.snapshotting import catch_up
from governance.sweeping import running, undoing
from governance.tenancy import workspace_scope

# These register their jobs as they load.
__all__ = ["audit", "closing", "email", "running", "snapshotting", "undoing", "webhooks"]

logger = logging.getLogger(__name__)

PATIENCE = timedelta(seconds=20)


@shared_task
def run_job(workspace_id: str, job_id: str) -> None:
    jobs.run(UUID(workspace_id), UUID(job_id))


@shared_task
def resume_jobs() -> None:
    """Send waiting jobs again, in case Redis lost the message or the worker died. A running job ignores it."""
    for workspace in Workspace.objects.all():
        with workspace_scope(workspace.pk):
            for job in Job.objects.ready().filter(created_at__lt=timezone.now() - PATIENCE).order_by("created_at"):
                jobs.send(job)


@shared_task
def tick() -> None:
    for workspace in Workspace.objects.all():
        try:
            with workspace_scope(workspace.pk):
                scheduling.start_what_is_due(SystemActor(workspace, "scheduler"))
        except Exception:  # One workspace's trouble must not stop the others' schedules.
            logger.exception("The schedules of %s could not be read.", workspace.pk)


@shared_task
def read_unread_ledgers() -> None:
    catch_up.catch_up_if_behind()
