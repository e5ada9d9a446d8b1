from datetime import time
from typing import TypedDict, Unpack

from django.utils import timezone

from governance import audit
from governance.actors import AnyActor, require_admin, team_action
from governance.models import Every, Schedule, Scheduled
from governance.verbs import Verb


class Timing(TypedDict, total=False):
    every: Every
    at: time
    weekday: int


@team_action
def change_schedule(*, actor: AnyActor, name: Scheduled, **timing: Unpack[Timing]) -> Schedule:
    """Its next run is the first that comes from now on."""
    require_admin(actor)
    schedule = Schedule.objects.get(name=name)
    vars(schedule).update(timing, since=timezone.now())
    schedule.at = schedule.at.replace(second=0, microsecond=0, tzinfo=None)
    schedule.save()
    audit.record(
        actor,
        Verb.SCHEDULE_CHANGED,
        schedule,
        name=Scheduled(name),
        every=Every(schedule.every),
        weekday=schedule.weekday,
        at=[schedule.at.hour, schedule.at.minute],
    )
    return schedule
