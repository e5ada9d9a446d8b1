"""What a workspace's open transaction holds, and what it has put off until its end."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

Write = Callable[[list[Any]], None]


@dataclass
class Transaction:
    locks: list[str] = field(default_factory=list)
    # Each function is called once, with all of its rows.
    last_writes: list[tuple[Write, Any]] = field(default_factory=list)
    # They run after those, and can still refuse.
    last_checks: list[Callable[[], None]] = field(default_factory=list)
    # They run once it has ended, in transactions of their own, before the caller goes on.
    afterwards: list[Callable[[], None]] = field(default_factory=list)

    @contextmanager
    def savepoint(self) -> Iterator[Callable[[], None]]:
        """Forget what a block added if it fails, as Postgres does. It is given a way to do so without failing."""
        lengths = [(held, len(held)) for held in vars(self).values()]

        def forget() -> None:
            for held, length in lengths:
                del held[length:]

        try:
            yield forget
        except BaseException:
            forget()
            raise

    def finish(self) -> None:
        writes, checks = self.last_writes.copy(), self.last_checks.copy()
        self.last_writes.clear()
        self.last_checks.clear()
        for write in dict.fromkeys(write for write, _row in writes):
            write([row for other, row in writes if other == write])
        for check in checks:
            check()
