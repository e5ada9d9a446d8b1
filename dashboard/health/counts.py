"""A number and the list behind it are read from one queryset, so the two cannot disagree."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.actors import Actor
from governance.console.links import page_path
from governance.inputs.dates import as_start

PERIODS = (7, 30, 90)
DEFAULT_PERIOD = 30


@dataclass(frozen=True)
class Count:
    name: str
    label: str
    count: int
    path: str | None


@dataclass(frozen=True)
class Period:
    """So many of the workspace's days, of which today is the last."""

    actor: Actor
    days: int

    @cached_property
    def today(self) -> date:
        return timezone.localdate(timezone=self.actor.workspace.zone)

    @property
    def since(self) -> datetime:
        return self.midnight(1 - self.days)

    def midnight(self, days_ahead: int) -> datetime:
        return as_start(self.today + timedelta(days=days_ahead), self.actor.workspace.zone, field="days")

    def path(self, figure: str, part: object) -> str:
        return f"{page_path(self.actor, 'health-list', figure, part)}?days={self.days}"


@dataclass(frozen=True)
class Part:
    name: str
    label: str
    where: Q
    is_private: bool = False  # Its list holds a count for each member, and no rows.


@dataclass(frozen=True)
class Figure:
    """Rows, cut into parts that are known beforehand."""

    name: str
    title: str
    rows: QuerySet[Any]
    parts: Sequence[Part]

    def counts(self, period: Period) -> dict[str, Count]:
        found = self.rows.aggregate(**{f"n_{part.name}": models.Count("pk", filter=part.where) for part in self.parts})
        return {
            part.name: Count(part.name, part.label, found[f"n_{part.name}"], period.path(self.name, part.name))
            for part in self.parts
        }


@dataclass(frozen=True)
class Breakdown:
    """Rows, cut by the member or the entry that each points at."""

    name: str
    title: str
    rows: QuerySet[Any]
    key: str

    @cached_property
    def totals(self) -> dict[UUID, int]:
        return dict(self.rows.order_by().values_list(self.key).annotate(count=models.Count("*")))

    def count(self, period: Period, pk: UUID) -> Count:
        return Count(self.name, self.title, self.totals.get(pk, 0), period.path(self.name, pk))

    def part(self, pk: UUID, label: str, *, is_private: bool = False) -> Part:
        return Part(str(pk), label, Q(**{self.key: pk}), is_private)
