"""Starts parts in order, restarts those that die, and stops them in reverse."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import NoReturn, Self

from seconded.embedded.part import Part, Process
from seconded.embedded.progress import say
from seconded.instance import StartupError

TICK = 0.05
# Long enough for PostgreSQL to recover from a crash on a slow disk.
READY_PATIENCE = 300
FIRST_DELAY = 1
LONGEST_DELAY = 30
STEADY_AFTER = 60


class PartFailed(StartupError):
    def __init__(self, part: Part, reason: str) -> None:
        super().__init__(f"Could not start {part.name} ({reason}): see {part.log or 'the lines above'}.")
        self.reason = reason


def restart_delay(*, last_delay: float, ran_for: float) -> float:
    """Twice as long after each death, until the part has run steadily again."""
    if ran_for >= STEADY_AFTER:
        return FIRST_DELAY
    return min(max(2 * last_delay, FIRST_DELAY), LONGEST_DELAY)


@dataclass
class Child:
    part: Part
    process: Process
    started_at: float = field(default_factory=time.monotonic)
    last_delay: float = 0
    restart_at: float | None = None


class Supervisor:
    def __init__(self, *, descriptors: tuple[int, ...] = ()) -> None:
        self._descriptors = descriptors
        self._children: list[Child] = []
        self._stopping = False
        self._is_launching = False
        self._was_told_to_stop = False
        self._last_steps: dict[int, Callable[[], None]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping = True
        with ExitStack() as stops:
            for position, child in enumerate(self._children):
                if step := self._last_steps.get(position):
                    stops.callback(step)
                if child.restart_at is None:
                    stops.callback(child.part.stop, child.process)

    def once_later_parts_have_stopped(self, step: Callable[[], None]) -> None:
        """Do something at the end, while the parts that have been started so far still run."""
        self._last_steps[len(self._children)] = step

    def exit_on_signals(self) -> None:
        """Make Ctrl-C, SIGTERM and a closed terminal unwind the program from wherever it is, and so stop the parts."""
        signal.signal(signal.SIGINT, self._unwind)
        signal.signal(signal.SIGTERM, self._unwind)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
            signal.signal(signal.SIGHUP, self._unwind)

    def run(self, part: Part) -> None:
        """Run a part that does one job and exits."""
        child = self._add(part)
        status = child.process.wait()
        part.stop(child.process)
        self._children.remove(child)
        if status != 0:
            raise PartFailed(part, part.why_ended(status))

    def start(self, part: Part, *, ready: Callable[[], bool] = lambda: True) -> None:
        """Start a part that keeps running, and wait until it is ready."""
        child = self._add(part)
        while not ready():
            if (status := child.process.poll()) is not None:
                raise PartFailed(part, part.why_ended(status))
            if time.monotonic() > child.started_at + READY_PATIENCE:
                raise PartFailed(part, f"no answer in {READY_PATIENCE} s")
            time.sleep(TICK)

    def keep_running(self) -> NoReturn:
        while True:
            time.sleep(0.25)
            for child in self._children:
                self._tend(child)

    def _unwind(self, *_: object) -> None:
        self._was_told_to_stop = True
        if not (self._stopping or self._is_launching):
            say("Stopping")
            raise SystemExit(0)

    @contextmanager
    def _launching(self) -> Iterator[None]:
        """A stop waits for this block, or it would miss a process that has started and is not yet listed."""
        self._is_launching = True
        try:
            yield
        finally:
            self._is_launching = False
            if self._was_told_to_stop:
                self._unwind()

    def _add(self, part: Part) -> Child:
        with self._launching():
            child = Child(part, part.start(descriptors=self._descriptors))
            self._children.append(child)
        return child

    def _tend(self, child: Child) -> None:
        now = time.monotonic()
        if child.restart_at is not None:
            if now >= child.restart_at:
                self._restart(child)
        elif (status := child.process.poll()) is not None:
            child.part.stop(child.process)
            _put_off(child, child.part.why_ended(status), ran_for=now - child.started_at)

    def _restart(self, child: Child) -> None:
        try:
            with self._launching():
                child.process = child.part.start(descriptors=self._descriptors)
                child.started_at, child.restart_at = time.monotonic(), None
        except OSError as error:  # A full disk may have no room for its log, which must not end the other parts.
            _put_off(child, str(error.strerror), ran_for=0)


def _put_off(child: Child, reason: str, *, ran_for: float) -> None:
    child.last_delay = restart_delay(last_delay=child.last_delay, ran_for=ran_for)
    child.restart_at = time.monotonic() + child.last_delay
    say(f"Restarting {child.part.name} in {child.last_delay} s ({reason})")
