"""The terms of a trial: advice whose results take weeks, served only where it was agreed to try it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import conditions
from governance.conditions import Aliases, Context, Verdict
from governance.errors import Invalid
from governance.inputs.dates import as_moment
from governance.inputs.text import clean_conditions
from governance.models import Team, Workspace


@dataclass(frozen=True)
class Trial:
    until: datetime
    applies_when: Sequence[str] = ()
    teams: Sequence[UUID] = ()

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(datetime.fromisoformat(data["until"]), data["applies_when"], [UUID(pk) for pk in data["teams"]])

    @property
    def team_names(self) -> list[str]:
        return list(Team.objects.filter(pk__in=self.teams).order_by("name").values_list("name", flat=True))

    def excludes(self, context: Context, aliases: Aliases, teams: Collection[UUID]) -> str:
        """Why it is not served here, or "". Unlike an ordinary condition, a trial's must be known to hold."""
        if self.teams and not any(team in teams for team in self.teams):
            return "on trial for other teams"
        for line in self.applies_when:
            condition = conditions.parse(line)
            if condition and conditions.evaluate(line, context, aliases) != Verdict.HOLDS:
                value = conditions.value_of(condition.key, context, aliases)
                here = f"{condition.key}={value}" if value else f"{condition.key} is not set"
                return f"on trial where {condition}; here {here}"
        return ""


def trial_data(
    workspace: Workspace, *, until: datetime | date, applies_when: Sequence[str] = (), teams: Sequence[UUID] = ()
) -> dict[str, Any]:
    """Check the terms that someone gave, and put them in the form that is stored."""
    ends = as_moment(until, workspace.zone, field="trial")
    if ends <= timezone.now():
        raise Invalid(_("The trial's date is in the past."), field="trial")
    lines = clean_conditions(applies_when, field="trial")
    if prose := next((line for line in lines if conditions.parse(line) is None), None):
        message = _("A trial's conditions must be ones that a machine can check, like env!=prod. “%(line)s” is not.")
        raise Invalid(message % {"line": prose}, field="trial")
    known = sorted({str(Team.objects.find(pk).pk) for pk in teams})
    return {"until": ends.astimezone(workspace.zone).isoformat(), "applies_when": lines, "teams": known}
