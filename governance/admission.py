"""Which of a web process's requests may run now. One that waits holds a thread, but no database connection.

So a workspace's writes, however many and however slow, keep neither reads nor other workspaces' writes waiting.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from threading import Condition, Event
from time import monotonic, sleep
from typing import Any, NamedTuple, TypeVar

from django.conf import settings
from django.db import connection

from governance.errors import Busy
from governance.tenancy import lock_timeout

V = TypeVar("V")


class _Room(NamedTuple):
    at_once: int
    for_a_workspace: int
    waiting_share: float  # Of the process's threads, for one workspace.


class Urgency(Enum):
    READ = _Room(8, for_a_workspace=8, waiting_share=1)
    WRITE = _Room(6, for_a_workspace=2, waiting_share=1 / 5)
    # Sign-offs, retractions and revocations.
    URGENT = _Room(2, for_a_workspace=1, waiting_share=1 / 20)
    # Sign-offs by the hundred, which wait for no bulk work, and keep no single one waiting.
    BATCH = _Room(2, for_a_workspace=1, waiting_share=1 / 40)
    # One step of a read that computes for long.
    STEP = _Room(1, for_a_workspace=1, waiting_share=1 / 40)


# Of the process's threads, for the writes of all workspaces together.
_MOST_WAITING = 3 / 4
_PAUSE_BETWEEN_STEPS = 0.05
# The most that one write is slowed for the sake of other workspaces' reads.
_COURTESY_SECONDS = 0.06


@dataclass(eq=False)
class _Ticket:
    urgency: Urgency
    workspace: object = None
    caller: object = field(default_factory=object)
    admitted: Event = field(default_factory=Event)
    courtesy: float = _COURTESY_SECONDS


_guard = Condition()
_running: list[_Ticket] = []
_waiting: list[_Ticket] = []
_ticket: ContextVar[_Ticket] = ContextVar("ticket")


@contextmanager
def request_turn() -> Iterator[None]:
    """Around every request. It starts as a read."""
    token = _ticket.set(ticket := _Ticket(Urgency.READ))
    try:
        _enter(ticket, seconds=None)
        with lock_timeout(settings.SECONDED_LOCK_SECONDS), connection.execute_wrapper(_after_neighbours):
            yield
    finally:
        _leave(_ticket.get())
        _ticket.reset(token)


def await_turn(urgency: Urgency, *, workspace: object, caller: object) -> None:
    """Make this request a write, and wait for its turn. One caller's writes run one at a time, in order."""
    if urgency is Urgency.READ:
        _ticket.get().workspace = workspace
        return
    _leave(_ticket.get())
    _ticket.set(ticket := _Ticket(urgency, workspace, caller))
    if not connection.in_atomic_block:
        connection.close()
    _enter(ticket, seconds=settings.SECONDED_TURN_SECONDS)


def give_way(*, workspace: object) -> None:
    """Between the steps of a long read. Such reads take turns, and pause while the process has other requests."""
    await_turn(Urgency.STEP, workspace=workspace, caller=object())
    if len(_running) > 1:
        sleep(_PAUSE_BETWEEN_STEPS)


def with_urgency(urgency: Urgency) -> Callable[[V], V]:
    """For a view, or a method of one, whose POST is not an ordinary write."""

    def mark(view: V) -> V:
        vars(view)["urgency"] = urgency
        return view

    return mark


only_reads, urgent, urgent_batch = with_urgency(Urgency.READ), with_urgency(Urgency.URGENT), with_urgency(Urgency.BATCH)


def own_transactions(view: V) -> V:
    """For a view that opens its own transactions, so that it holds no lock from one step to the next."""
    vars(view)["is_stepwise"] = True
    return view


def has_own_transactions(view: object) -> bool:
    return hasattr(view, "is_stepwise")


def urgency_of(view: object, method: str | None) -> Urgency:
    return Urgency.READ if method in ("GET", "HEAD") else getattr(view, "urgency", Urgency.WRITE)


def _after_neighbours(execute: Callable[..., Any], *statement: Any) -> Any:
    """Threads share one interpreter. So while a workspace's writes are queueing, they pause for others' reads."""
    ticket = _ticket.get(None)
    if ticket and ticket.urgency is Urgency.WRITE and ticket.courtesy > 0:
        with _guard:
            started = monotonic()
            _guard.wait_for(lambda: not _is_in_the_way(ticket.workspace), ticket.courtesy)
            ticket.courtesy -= monotonic() - started
    return execute(*statement)


def _is_in_the_way(workspace: object) -> bool:
    is_read_elsewhere = any(
        each.urgency is Urgency.READ and each.workspace not in (None, workspace) for each in _running
    )
    return is_read_elsewhere and any(each.workspace == workspace for each in _waiting)


def _enter(ticket: _Ticket, *, seconds: float | None) -> None:
    with _guard:
        _waiting.append(ticket)
        _admit()
        is_one_too_many = not ticket.admitted.is_set() and _is_one_too_many(ticket)
    if is_one_too_many or not ticket.admitted.wait(seconds):
        _leave(ticket)
        raise Busy


def _leave(ticket: _Ticket) -> None:
    with _guard:
        for tickets in (_running, _waiting):
            if ticket in tickets:
                tickets.remove(ticket)
        _admit()
        _guard.notify_all()


def _admit() -> None:
    for ticket in list(_waiting):
        if _has_room(ticket):
            _waiting.remove(ticket)
            _running.append(ticket)
            ticket.admitted.set()


def _has_room(ticket: _Ticket) -> bool:
    room, alike = ticket.urgency.value, [each for each in _running if each.urgency is ticket.urgency]
    callers = [each.caller for each in alike if each.workspace == ticket.workspace]
    return len(alike) < room.at_once and len(callers) < room.for_a_workspace and ticket.caller not in callers


def _is_one_too_many(ticket: _Ticket) -> bool:
    if ticket.urgency is Urgency.READ:
        return False
    threads, writes = settings.SECONDED_WEB_THREADS, [each for each in _waiting if each.urgency is not Urgency.READ]
    theirs = sum((each.urgency, each.workspace) == (ticket.urgency, ticket.workspace) for each in writes)
    return theirs > max(threads * ticket.urgency.value.waiting_share, 1) or len(writes) > threads * _MOST_WAITING
