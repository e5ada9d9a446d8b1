from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, team_action
from governance.errors import Conflict
from governance.events import JobRetried, announce
from governance.jobs import runner
from governance.models import Job, JobStatus, Scope
from governance.verbs import Verb


class NothingToRetry(Conflict):
    code = "nothing_to_retry"


@team_action
def retry_job(*, actor: Actor, job: Job) -> Job:
    """Give a failed job all of its tries again."""
    job = Job.objects.visible_to(actor).find(job.pk)
    if not job.is_private:  # It runs with the system's rights, whoever first asked for it.
        actor.require(Scope.ADMIN)
    if job.status != JobStatus.FAILED:
        raise Conflict(_("Only a job that has failed can be tried again."), code="not_failed")
    announce(JobRetried(actor, job))
    job.status, job.tries, job.not_before, job.finished_at = JobStatus.QUEUED, 0, None, None
    job.save()
    audit.record(actor, Verb.JOB_RETRIED, job)
    runner.send(job)
    return job
