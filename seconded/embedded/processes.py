"""What a part has started in its turn. Only Linux has the /proc that shows it; elsewhere nothing is found."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

PATIENCE = 10


class Identity(NamedTuple):
    pid: int
    started: int  # A pid alone may have been given to another process since.


class _Living(NamedTuple):
    identity: Identity
    parent: int
    group: int


def descendants_of(pid: int) -> set[Identity]:
    """Ask while it lives. PostgreSQL's children leave its group, so once it has gone nothing ties them to it."""
    living, parents, found = list(_living()), {pid}, set()
    while children := {each.identity for each in living if each.parent in parents}:
        found |= children
        parents = {child.pid for child in children}
    return found


def kill(*, group: int, others: set[Identity]) -> None:
    """Returns when they have ended, which is some time after the signal was sent."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline and (
        left := [each.identity.pid for each in _living() if each.group == group or each.identity in others]
    ):
        for pid in left:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.01)


def _living() -> Iterator[_Living]:
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            # As proc_pid_stat(5) lists them, after the name, which can hold anything.
            state, parent, group, *rest = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            if state not in (b"Z", b"X"):
                yield _Living(Identity(int(folder.name), int(rest[16])), int(parent), int(group))
