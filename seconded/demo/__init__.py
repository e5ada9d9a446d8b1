"""A database team's workspace, five weeks old, with something at every stage. The same actions make it as any other."""

from functools import partial
from zoneinfo import ZoneInfo

from django.db import transaction
from django.test.utils import override_settings
from django.utils import timezone

from governance.actions.workspaces import create_workspace
from governance.models import Key, Workspace
from governance.tenancy import workspace_scope
from reviews.models import ModelCheck, Promotion
from seconded.demo import calendar, conversation, in_progress, later_life, published, routine, upkeep, vocabulary
from seconded.demo.people import assemble

SLUG = "demo"
ZONE = ZoneInfo("Asia/Shanghai")
AGE_IN_DAYS = 35


@transaction.atomic
def demo_workspace() -> Workspace:
    """Make it the first time, and leave it as its users left it after that."""
    if workspace := Workspace.objects.filter(slug=SLUG).first():
        return workspace
    # No start waits for the entailment model. A worker checks the open promotions once it has it.
    with calendar.starting(days_ago=AGE_IN_DAYS, zone=ZONE) as past, override_settings(SECONDED_ENTAILMENT=False):
        workspace = create_workspace(slug=SLUG, name="Database team", time_zone=ZONE.key)
        with workspace_scope(workspace.pk):
            team = assemble(workspace, past)
            past.routine = partial(routine.live_a_day, team)
            sound_lesson = in_progress.learn_twice(team)
            pool = published.add(team)
            vocabulary.add(team)
            later_life.add(team)
            in_progress.add(team, pool, sound_lesson)
            conversation.add(team)
            upkeep.add(team)
            Promotion.objects.open().update(model_check=ModelCheck.PENDING)
            Key.objects.update(last_used_at=timezone.now())
    return workspace
