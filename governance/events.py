"""How a lower app's action reaches the apps above it, without importing them.

Handlers live in each app's `handlers.py`. They run at once, in the action's transaction, and a failure undoes it.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model

from governance.actors import AnyActor
from governance.models import Job, Key, Member


@dataclass(frozen=True)
class DomainEvent:
    actor: AnyActor


@dataclass(frozen=True)
class WorkspaceCreated(DomainEvent):
    pass


@dataclass(frozen=True)
class RightsChanged(DomainEvent):
    """A role, team, grant or review rule changed, and with it perhaps whose sign-off counts."""


@dataclass(frozen=True)
class KeyCreated(DomainEvent):
    key: Key


@dataclass(frozen=True)
class MemberRemoved(DomainEvent):
    """Whatever they looked after for the team is now their successor's, as far as the successor has the right."""

    member: Member
    successor: Member | None  # None in a restored workspace that has no admin.
    granted: Sequence[Model] = ()  # What the successor has just been given “review” on, for want of anyone else.


@dataclass(frozen=True)
class MemberErased(DomainEvent):
    """A removed member's grace period is over, and all that was private to them goes."""

    member: Member


@dataclass(frozen=True)
class JobFailed(DomainEvent):
    """Its last try is over."""

    job: Job


@dataclass(frozen=True)
class JobRetried(DomainEvent):
    """A handler raises `NothingToRetry` if the job would end as done without having done its work."""

    job: Job


E = TypeVar("E", bound=DomainEvent)

_handlers: dict[type[DomainEvent], list[Callable[[Any], None]]] = defaultdict(list)


def handles(kind: type[E]) -> Callable[[Callable[[E], None]], Callable[[E], None]]:
    def register(handler: Callable[[E], None]) -> Callable[[E], None]:
        _handlers[kind].append(handler)
        return handler

    return register


def announce(event: DomainEvent) -> None:
    for handler in _handlers[type(event)]:
        handler(event)
