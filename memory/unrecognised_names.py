"""Counting the names that no pattern or default knows, for admins. Nothing says who used one."""

import json
import re
from collections import Counter
from collections.abc import Iterable

from django.utils import timezone

from governance.actors import Actor
from governance.db.prepared import PreparedQuery
from governance.models import Scope, Workspace
from governance.whereabouts import environment_named
from memory.models import UnrecognisedName

MAX_NAMES = 200
KEPT_DAYS = 30

_COUNT = PreparedQuery("""
    insert into memory_unrecognisedname as n (workspace_id, name, count, last_seen)
    select %(workspace)s, key, value::bigint, %(today)s from jsonb_each_text(%(counts)s::jsonb) order by key
    on conflict (workspace_id, name) do update set count = n.count + excluded.count, last_seen = excluded.last_seen
    returning 1
""")


def note_names(workspace: Workspace, names: Iterable[str]) -> None:
    # A kubectl context is often called `user@cluster`.
    if not (counts := Counter(re.sub(r".*@", "*@", name) for name in names)):
        return
    _COUNT.rows(counts=json.dumps(counts), today=timezone.localdate(timezone=workspace.zone))
    if spare := list(UnrecognisedName.objects.order_by("-last_seen", "-count").values_list("name")[MAX_NAMES:]):
        free = UnrecognisedName.objects.filter(name__in=[name for (name,) in spare]).select_for_update(skip_locked=True)
        UnrecognisedName.objects.filter(name__in=[each.name for each in free]).delete()


def unrecognised_names(actor: Actor) -> list[UnrecognisedName]:
    """Without those that have been given a pattern since."""
    actor.require(Scope.ADMIN)
    names = UnrecognisedName.objects.visible_to(actor).order_by("-last_seen", "-count", "name")
    return [each for each in names if not environment_named(each.name, actor.workspace)]
