"""Recorded runs of background work.

A job's function opens its own transactions, and must be safe to run again: a job that fails is tried again, and one
whose worker dies is resumed.
"""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from time import perf_counter
from typing import Any
from uuid import UUID

from celery import shared_task
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from governance import log_context
from governance.actors import Actor, AnyActor, SystemActor
from governance.db.locks import try_lock
from governance.errors import Busy, Refusal, Unavailable
from governance.events import JobFailed, announce
from governance.files import disk
from governance.jobs.broker import send_after_commit
from governance.jobs.lanes import QUICK, Lane, Slots
from governance.models import Job, JobStatus, Workspace
from governance.network import redis_server
from governance.tenancy import workspace_scope

logger = logging.getLogger(__name__)

FIRST_WAIT = timedelta(seconds=5)
BACK_OFF = 3
# In Redis: how many tries there have been, by kind and outcome.
TRIES = "seconded:job-tries"
OUTCOMES = {JobStatus.DONE: "done", JobStatus.QUEUED: "put_off", JobStatus.FAILED: "failed"}

Work = Callable[[Job], dict[str, Any]]
Argument = str | int | bool | list[str]


@dataclass(frozen=True)
class JobKind:
    work: Work
    label: StrOrPromise
    is_private: bool
    lane: Lane
    tries: int


kinds: dict[str, JobKind] = {}


def job_kind(
    name: str, label: StrOrPromise, *, private: bool = False, lane: Lane = QUICK, tries: int = 4
) -> Callable[[Work], Work]:
    """Register the function that does a kind of job, as the Celery task `jobs.NAME`. It returns the job's result."""

    def register(work: Work) -> Work:
        kinds[name] = JobKind(work, label, private, lane, tries)
        shared_task(name=f"jobs.{name}")(_run_as_task)
        return work

    return register


def start(actor: AnyActor, kind: str, after: timedelta | None = None, /, **arguments: Argument) -> Job:
    asker = {"member": actor.member, "agent": actor.agent} if isinstance(actor, Actor) else {}
    job = Job.objects.create(
        kind=kind,
        arguments=arguments,
        is_private=kinds[kind].is_private,
        not_before=timezone.now() + after if after else None,
        **asker,
    )
    # A job that the scheduler has to send again runs without its request's id. This line ties the two.
    logger.info("Job queued.", extra={"fields": {"job": str(job.pk), "kind": kind}})
    send(job)
    return job


def start_once(actor: AnyActor, kind: str, after: timedelta | None = None, /, **arguments: Argument) -> Job:
    """Start a job, unless the same one is waiting, and so will see whatever has happened by then."""
    waiting = Job.objects.unfinished().filter(kind=kind, status=JobStatus.QUEUED, arguments=arguments)
    # The lock keeps it waiting until this transaction's rows can be seen. No write waits for another's hold on it.
    return waiting.select_for_update(skip_locked=True).first() or start(actor, kind, after, **arguments)


def send(job: Job) -> None:
    wait = max((job.not_before - timezone.now()).total_seconds(), 0) if job.not_before else 0
    send_after_commit(
        f"jobs.{job.kind}", job.workspace_id, job.pk, queue=kinds[job.kind].lane.slots.queue, seconds=wait
    )


def run_now(job: Job) -> None:
    """Have a job that was put off run now."""
    with workspace_scope(job.workspace_id):
        _update(job, not_before=None)
        send(job)


def report_progress(job: Job, done: float, total: float) -> None:
    _update(job, progress=done / total)


def run(workspace_id: UUID, job_id: UUID) -> None:
    """Do the job, unless it is finished, another worker has it, or it has to wait."""
    with try_lock(job_id.hex) as claimed:
        with workspace_scope(workspace_id):
            jobs = Job.objects.ready().select_related("workspace", "member__workspace", "agent")
            job = jobs.filter(pk=job_id).first() if claimed else None
        if job is None:
            return
        kind = kinds[job.kind]
        language = job.workspace.language if kind.lane.name else translation.get_language()
        with kind.lane.slots.take(workspace_id, kind.lane.name) as has_turn:
            if not has_turn:
                return
            with _recorded(job), translation.override(language):
                _try(job, kind)
    with workspace_scope(workspace_id):
        _send_following(kind.lane.slots)
        if job.status == JobStatus.QUEUED:
            send(job)


def _run_as_task(workspace_id: str, job_id: str) -> None:
    run(UUID(workspace_id), UUID(job_id))


def _try(job: Job, kind: JobKind) -> None:
    if job.tries >= kind.tries:
        _fail(job, _("Its worker stopped each time that it ran."))
        return
    # Counted beforehand, so that a job which kills its worker cannot do so for ever.
    _update(job, status=JobStatus.RUNNING, started_at=timezone.now(), tries=job.tries + 1, not_before=None)
    try:
        result = kind.work(job)
    except (Unavailable, Busy) as refusal:
        _put_off(job, kind, refusal.detail)
    except Refusal as refusal:
        _fail(job, refusal.detail)
    except Exception as error:
        if not Workspace.objects.filter(pk=job.workspace_id).exists():
            job.status = JobStatus.DONE  # It was deleted under the job, and the job's row with it.
            return
        # An exception's message may quote private text, and a job's error is shown to admins.
        logger.exception("Job %s failed.", job.pk)
        _put_off(job, kind, _("%(cause)s; the worker's log has details.") % {"cause": type(error).__name__})
    else:
        _update(job, status=JobStatus.DONE, progress=1, result=result, error="", finished_at=timezone.now())


@contextmanager
def _recorded(job: Job) -> Iterator[None]:
    started = perf_counter()
    with log_context.scope(**{**log_context.current(), "workspace": job.workspace_id, "job": job.pk, "kind": job.kind}):
        yield
        outcome = OUTCOMES[JobStatus(job.status)]
        fields = {"outcome": outcome, "try": job.tries, "ms": round((perf_counter() - started) * 1000, 1)}
        logger.log(logging.WARNING if outcome == "failed" else logging.INFO, "Job tried.", extra={"fields": fields})
    redis_server.ask(lambda redis: redis.hincrby(TRIES, f"{job.kind}:{outcome}"))


def _put_off(job: Job, kind: JobKind, error: str) -> None:
    if disk.is_cause_of(sys.exception()):  # No fault of the job's, so this try does not count.
        not_before = timezone.now() + timedelta(seconds=disk.RETRY_SECONDS)
        _update(job, status=JobStatus.QUEUED, error=disk.DiskFull().detail, not_before=not_before, tries=job.tries - 1)
    elif job.tries >= kind.tries:
        _fail(job, error)
    else:
        not_before = timezone.now() + FIRST_WAIT * BACK_OFF ** (job.tries - 1)
        _update(job, status=JobStatus.QUEUED, error=error, not_before=not_before)


def _fail(job: Job, error: str) -> None:
    with workspace_scope(job.workspace_id):
        _update(job, status=JobStatus.FAILED, error=error, finished_at=timezone.now())
        announce(JobFailed(SystemActor(job.workspace, "jobs"), job))


def _update(job: Job, **fields: Any) -> None:
    vars(job).update(fields)
    with workspace_scope(job.workspace_id):
        Job.objects.filter(pk=job.pk).update(**fields)


def _send_following(slots: Slots) -> None:
    """Those that found no room while this one ran."""
    waiting = Job.objects.ready().filter(status=JobStatus.QUEUED).order_by("created_at")
    for lane in {kind.lane for kind in kinds.values() if kind.lane.slots is slots}:
        in_lane = [name for name, kind in kinds.items() if kind.lane == lane]
        for job in waiting.filter(kind__in=in_lane)[: 1 if lane.name else slots.share]:
            with log_context.scope():  # Some other request asked for it.
                send(job)
