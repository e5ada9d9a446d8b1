"""What starts jobs when nobody asks: each workspace's schedules, and work that is done as soon as there is any."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import time, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from governance import jobs
from governance.actors import SystemActor
from governance.models import Job, JobStatus, Schedule, Scheduled

DEFAULT_TIMES = {Scheduled.SNAPSHOT: time(2), Scheduled.SWEEP: time(3), Scheduled.DIGEST: time(9)}
# What has failed on every try would otherwise start, and fail, all day long.
REST_AFTER_FAILURE = timedelta(hours=1)

Starter = Callable[[SystemActor], object]


@dataclass(frozen=True)
class _Trigger:
    kind: str
    is_needed: Callable[[], bool]


_starters: dict[str, Starter] = {}
_triggers: list[_Trigger] = []


def on_schedule(name: Scheduled, start: Starter) -> None:
    _starters[name] = start


def start_when_needed(kind: str, is_needed: Callable[[], bool]) -> None:
    _triggers.append(_Trigger(kind, is_needed))


def add_schedules() -> None:
    Schedule.objects.bulk_create(Schedule(name=name, at=at) for name, at in DEFAULT_TIMES.items())


def start_what_is_due(actor: SystemActor) -> None:
    """Once each, however many workers ask, and however many runs were missed while the scheduler was away.

    It waits for no lock, or a worker's threads could pile up behind one workspace.
    """
    schedules = list(Schedule.objects.select_for_update(skip_locked=True).order_by("at"))
    if len(schedules) < len(Scheduled):
        return  # Another worker is here.
    for schedule in schedules:
        if schedule.is_due(actor.workspace.zone):
            schedule.since = timezone.now()
            schedule.save()
            _starters[schedule.name](actor)
    for trigger in _triggers:
        if _is_wanted(trigger):
            jobs.start(actor, trigger.kind)


def pending_jobs(kind: str) -> QuerySet[Job]:
    """Those that are unfinished, or resting after a failure."""
    has_just_failed = Q(status=JobStatus.FAILED, finished_at__gt=timezone.now() - REST_AFTER_FAILURE)
    return Job.objects.filter(Q(finished_at=None) | has_just_failed, kind=kind)


def _is_wanted(trigger: _Trigger) -> bool:
    """A job with arguments does only a part of the work."""
    return trigger.is_needed() and not pending_jobs(trigger.kind).filter(arguments={})
