"""Verifying the audit chain as a job."""

from dataclasses import asdict
from functools import partial
from typing import Any

from django.utils.translation import gettext_lazy as _

from governance import jobs
from governance.actors import Actor, SystemActor, require_admin
from governance.audit import chain
from governance.jobs import lanes
from governance.models import Job
from governance.tenancy import ensure_scope

JOB_KIND = "verify_audit"


def start_verification(*, actor: Actor, kept_head: str = "") -> Job:
    """It changes nothing, so it takes no lock, and a closed workspace allows it."""
    require_admin(actor)
    with ensure_scope(actor.workspace.pk):
        return jobs.start_once(actor, JOB_KIND, kept_head=chain.clean_head(kept_head))


@jobs.job_kind(JOB_KIND, _("Verify the chain"), lane=lanes.UPKEEP)
def verify_chain(job: Job) -> dict[str, Any]:
    actor, report = SystemActor(job.workspace, "audit"), partial(_report, job)
    return asdict(chain.verify(actor=actor, kept_head=job.arguments["kept_head"], between_steps=report))


def _report(job: Job, done: int, total: int) -> None:
    if done / total - job.progress >= 0.01 or done / total < job.progress:
        jobs.report_progress(job, done, total)
