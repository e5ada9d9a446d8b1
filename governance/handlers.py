from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.actions.jobs import NothingToRetry
from governance.console.links import page_path
from governance.events import JobFailed, JobRetried, WorkspaceCreated, handles
from governance.jobs import scheduler
from governance.models import Job, JobStatus, NoticeKind, Role, UpkeepPolicy
from governance.notices import email, webhooks
from governance.notices.inbox import notify
from governance.sweeps.secrets import patterns_digest

ONE_OUTAGE = timedelta(hours=12)


@handles(WorkspaceCreated)
def add_upkeep(event: WorkspaceCreated) -> None:
    UpkeepPolicy.objects.create(masked_with=patterns_digest())
    scheduler.add_schedules()


@handles(JobFailed)
def report_failure(event: JobFailed) -> None:
    """A store or a mail server that is away fails one job after another. The first says it for all."""
    job = event.job
    alike = Job.objects.filter(kind=job.kind, member=job.member_id, error=job.error, status=JobStatus.FAILED)
    if not alike.filter(finished_at__gt=timezone.now() - ONE_OUTAGE).exclude(pk=job.pk).exists():
        to = Q(pk=job.member_id) if job.is_private else Q(role=Role.ADMIN)
        is_public = not job.is_private and job.kind != webhooks.JOB_KIND
        path = page_path(event.actor, "job", job.pk)
        notify(event.actor, NoticeKind.JOB_FAILED, job, path=path, to=to, is_public=is_public)


@handles(JobRetried)
def require_a_call_to_make(event: JobRetried) -> None:
    if event.job.kind == webhooks.JOB_KIND:
        webhooks.webhook_of(event.job)
        if not (event.job.arguments.get("test") or webhooks.waiting_for(event.job).exists()):
            raise NothingToRetry(_("Nothing is left for this job to send."))


@handles(JobRetried)
def require_an_email_to_send(event: JobRetried) -> None:
    if event.job.kind == email.JOB_KIND and not email.waiting_for(event.job).exists():
        raise NothingToRetry(_("Nothing is left for this job to send."))
