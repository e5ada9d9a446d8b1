"""What an app declares: rules, which are planned row by row, and chores, which are only counted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypedDict, TypeVar
from uuid import UUID

from django.db.models import Exists, Model, OuterRef, QuerySet
from django.utils import timezone
from django_stubs_ext import StrOrPromise

from governance.actors import AnyActor, SystemActor, private_action
from governance.db import locks
from governance.models import Job, SweepChange
from governance.tenancy import workspace_scope

M = TypeVar("M", bound=Model)

BATCH = 200


class Filter(TypedDict, total=False):
    """Narrows a sweep to some memories."""

    layer: str
    agent: str
    source: str


@dataclass(frozen=True)
class Plan:
    job: Job

    @property
    def is_scheduled(self) -> bool:
        """No admin asked for it."""
        return self.job.member_id is None

    def has(self, *rules: str) -> Exists:
        """For a query: its row is among the `targets`."""
        return Exists(self.targets(*rules).filter(target_id=OuterRef("pk")))

    def targets(self, *rules: str) -> QuerySet[Any, Any]:
        """The ids that these rules, or any, have been given so far."""
        changes = SweepChange.objects.filter(job=self.job)
        return (changes.filter(rule__in=rules) if rules else changes).values("target_id")


@dataclass(frozen=True, kw_only=True)
class Rule(Generic[M]):
    """`due` is asked again just before a row is changed. `choose` is for what costs too much to be asked twice."""

    name: str
    label: StrOrPromise
    due: Callable[[], QuerySet[M]]
    choose: Callable[[QuerySet[M], Plan], QuerySet[M]] = lambda rows, plan: rows
    apply: Callable[[SystemActor, Sequence[M]], Sequence[M]]  # Returns those that it changed.
    undo: Callable[[AnyActor, Sequence[UUID]], Sequence[M]] | None = None
    narrow: Callable[[QuerySet[M], Filter], QuerySet[M]] | None = None
    is_private: bool = False  # Its rows have an `owner`, who alone may know which they are.
    is_routine: bool = False  # It is done as soon as it is due, and not only in a sweep.
    is_for_schedules: bool = False  # An admin's sweep leaves it out, unless it is named.
    warns_of: str = ""  # Another rule, which waits for this one. Naming that one names this one too.
    batch: int = BATCH


@dataclass(frozen=True, kw_only=True)
class Chore:
    name: str
    label: StrOrPromise
    count: Callable[[], int]
    run: Callable[[SystemActor], Iterator[int]]  # Opens its own transactions, and yields how many rows each did.
    is_routine: bool = False


filter_choices: dict[str, Sequence[tuple[str, StrOrPromise]]] = {}
consulted: list[type[Model]] = []  # Large tables that rules look into for each row.
preparations: list[Callable[[SystemActor], None]] = []  # Before a run is planned. They open their own transactions.
rules: dict[str, Rule[Any]] = {}
chores: dict[str, Chore] = {}


def declare(declared: Rule[Any] | Chore) -> None:
    """A sweep plans its rules in the order of declaring, and does its chores after them."""
    if isinstance(declared, Rule):
        rules[declared.name] = declared
    else:
        chores[declared.name] = declared


def labels() -> dict[str, StrOrPromise]:
    return {name: rule.label for name, rule in rules.items()} | {name: chore.label for name, chore in chores.items()}


def sweep_rule(
    name: str, label: StrOrPromise, *, due: Callable[[], QuerySet[M]], routine: bool = False
) -> Callable[[Callable[[SystemActor, M], None]], None]:
    """Register what to do with each row that is due, one to a transaction. Doing it must take the row out of `due`."""

    def register(change: Callable[[SystemActor, M], None]) -> None:
        def apply(actor: SystemActor, rows: Sequence[M]) -> Sequence[M]:
            change(actor, rows[0])
            return rows

        declare(Rule(name=name, label=label, due=due, apply=apply, is_routine=routine, batch=1))

    return register


def batch_chore(
    name: str,
    label: StrOrPromise,
    *,
    due: Callable[[], QuerySet[M]],
    apply: Callable[[SystemActor, QuerySet[M]], object],
    owner: str = "",
    routine: bool = False,
    batch: int = BATCH,
) -> None:
    """`owner` is the path to the member whose private data a row is. `apply` takes any other lock that it needs."""

    @private_action
    def do(*, actor: SystemActor, pks: Sequence[UUID], whose: UUID | None) -> int:
        if whose:
            locks.lock_private(whose)
        still_due = due().filter(pk__in=pks, **{owner: whose} if whose else {})
        if count := still_due.count():
            apply(actor, still_due)
        return count

    def run(actor: SystemActor) -> Iterator[int]:
        for pks in batches_of(actor, due, batch):
            with workspace_scope(actor.workspace.pk):
                owners = set(due().filter(pk__in=pks).values_list(owner, flat=True)) if owner else {None}
            yield sum(do(actor=actor, pks=pks, whose=whose) for whose in owners)

    declare(Chore(name=name, label=label, count=lambda: due().count(), run=run, is_routine=routine))


def retention_rule(name: str, label: StrOrPromise, *, due: Callable[[], QuerySet[M]], owner: str = "") -> None:
    """Register rows to delete once they are due. They are working records, so their going is not audited."""
    batch_chore(name, label, due=due, apply=lambda actor, rows: rows.delete(), owner=owner, routine=True, batch=1000)


def batches_of(actor: AnyActor, rows: Callable[[], QuerySet[M]], size: int) -> Iterator[list[Any]]:
    """Their ids, a few at a time, with no transaction open in between."""
    after: dict[str, Any] = {}
    while True:
        with workspace_scope(actor.workspace.pk):
            pks = list(rows().filter(**after).order_by("pk").values_list("pk", flat=True)[:size])
        if not pks:
            return
        yield pks
        after = {"pk__gt": pks[-1]}


def days_ago(days: int) -> datetime:
    """Cut at midnight, so that old rows fall due once a day and not all day long."""
    return (timezone.now() - timedelta(days=days)).replace(hour=0, minute=0, second=0, microsecond=0)
