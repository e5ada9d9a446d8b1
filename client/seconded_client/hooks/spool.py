"""Where events wait for the server: a file for each batch, named so that they sort in the order of speaking.

A file is removed only once the server has answered. If the answer is lost, the events' ids make a second try harmless.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from seconded_client.hooks import storage
from seconded_client.hooks.errors import HookError
from seconded_client.hooks.events import Event
from seconded_client.settings import Login

MAX_BYTES = 20_000_000
MAX_BATCHES = 2_000
MAX_DAYS = 7
# A batch has to be stored and answered within one hook's time, or it would be sent for ever.
BATCH_EVENTS = 100
BATCH_BYTES = 100_000
# Changes to the agent's own notes wait under this name, which no session can have, so all sessions' stay in one order.
NOTES = "own notes"


class Batch(NamedTuple):
    folder: Path
    order: str
    destination: str
    session: str  # A digest.
    events: int
    size: int = 0
    written: float = 0

    @property
    def path(self) -> Path:
        return self.folder / f"{self.order}.{self.destination}.{self.session}.{self.events}.json"

    @property
    def has_notes(self) -> bool:
        return self.session == storage.digest(NOTES)

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)

    def readdress(self, destination: str) -> None:
        with suppress(FileNotFoundError):  # Another hook has trimmed it.
            self.path.rename(self._replace(destination=destination).path)


def destination_of(login: Login) -> str:
    return storage.digest(login.url, login.key)


def waiting(agent: str) -> list[Batch]:
    folder, batches = _folder(agent), []
    for name, status in storage.files(folder):
        match name.split("."):
            case [order, destination, session, count, "json"] if count.isdecimal() and order[:20].isdecimal():
                batches.append(Batch(folder, order, destination, session, int(count), status.st_size, status.st_mtime))
    return batches


def add(agent: str, destination: str, session: str, events: list[Event]) -> None:
    # After the last one, even if the clock has been set back.
    last = max((int(batch.order[:20]) for batch in waiting(agent)[-1:]), default=0)
    order = f"{max(time.time_ns(), last + 1):020}-{os.getpid()}"
    batch = Batch(_folder(agent), order, destination, storage.digest(session), len(events))
    storage.write(batch.path, {"session": session, "events": events})


def halve(batch: Batch) -> list[Batch]:
    """Put two batches in the place of one."""
    document, middle, halves = storage.read(batch.path), batch.events // 2, []
    for letter, events in (("a", document["events"][:middle]), ("b", document["events"][middle:])):
        halves.append(batch._replace(order=batch.order + letter, events=len(events)))
        storage.write(halves[-1].path, {**document, "events": events})
    batch.remove()
    return halves


def trim(agent: str) -> None:
    """Drop the oldest batches until the spool is within its limits, and raise if any had to go."""
    size, dropped = 0, 0
    for number, batch in enumerate(reversed(waiting(agent))):
        size += batch.size
        if size > MAX_BYTES or number >= MAX_BATCHES or batch.written < time.time() - MAX_DAYS * storage.DAY:
            batch.remove()
            dropped += batch.events
    for leftover in _folder(agent).glob("*.tmp"):
        with suppress(FileNotFoundError):
            if leftover.stat().st_mtime < time.time() - 60:
                leftover.unlink()
    if dropped:
        raise HookError("dropped", f"The spool was too full or too old, and its oldest events were dropped: {dropped}.")


def _folder(agent: str) -> Path:
    return storage.folder_of(agent) / "spool"
