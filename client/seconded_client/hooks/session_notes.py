"""What the hooks of one session have to remember from one run to the next."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seconded_client.hooks import storage
from seconded_client.hooks.deadline import Deadline
from seconded_client.hooks.errors import HookError
from seconded_client.hooks.events import Event

MAX_SESSIONS = 500
MAX_DAYS = 30
MAX_SEEN = 200


class SessionNotes:
    def __init__(self, path: Path) -> None:
        self.destination = ""
        self.seen: list[str] = []  # Receipts of the packs that are in the agent's context window.
        self.query = ""  # A prompt whose pack waits until the agent can take it.
        self.context: dict[str, str] | None = None  # That of the turn under way.
        self.last_state = ""  # The latest event, if it was a change of state.

        self.trail: dict[str, Any] = {}  # See `Trail`.
        # By these the agent's MCP server finds the session. The folder is where it began, and is empty once it ends.
        self.parent = 0
        self.folder = ""
        self.active_at = 0.0

        self.triggered: dict[str, str] = {}  # For each version that a trigger has brought up, that pack's receipt.
        self.waiting: list[Any] = []  # Matches whose pack waits until the agent can take it.
        self.stopped: list[str] = []  # Digests of the tool calls that were stopped, for the agent to ask its person.
        self.answered: list[str] = []  # Those of the turn before. Each may now be made once.

        self.transcript = ""
        self.offset = 0
        self.anchor = ""  # A digest of the bytes before the offset, which shows whether the file was rewritten.
        self.latest = ""  # The time of the latest event read.
        self.since = ""  # Events before this time are history.
        self.held: Event | None = None  # A prompt that the transcript is expected to show.
        self.reply: list[str] = []  # Digests of the lines with which the assistant has ended, so far.
        self.ahead: list[dict[str, Any]] = []  # Messages taken from payloads, which the transcript may yet show.
        self.covered: list[str] = []  # Their ids in the transcript, once it has.

        saved = storage.read(path)
        vars(self).update({name: saved[name] for name in vars(self) if name in saved})
        self._path = path

    def has_seen(self, receipt: str) -> None:
        self.seen = [*self.seen, receipt][-MAX_SEEN:]

    def save(self) -> None:
        storage.write(self._path, {name: value for name, value in vars(self).items() if name != "_path"})


@contextmanager
def opened(agent: str, session: str, destination: str, deadline: Deadline) -> Iterator[SessionNotes]:
    """One hook at a time has a session's notes. They are saved unless it fails."""
    path = _path(agent, session)
    with storage.locked(path.with_suffix(".lock"), deadline) as held:
        if not held:
            raise HookError("timeout", "Another hook of the same session took too long.")
        notes = SessionNotes(path)
        if notes.destination != destination:
            # The place in the transcript stays: what was said for one server or key is not sent to the next.
            notes.destination, notes.seen, notes.query, notes.held, notes.last_state = destination, [], "", None, ""
        yield notes
        notes.save()


def last_saved(agent: str, session: str) -> SessionNotes:
    """To read, without waiting for a hook that has them."""
    return SessionNotes(_path(agent, session))


def since(agent: str, seconds: float) -> list[SessionNotes]:
    return [
        SessionNotes(_folder(agent) / name)
        for name, status in storage.files(_folder(agent))
        if name.endswith(".json") and status.st_mtime > time.time() - seconds
    ]


def prune(agent: str) -> None:
    newest_first = sorted(storage.files(_folder(agent)), key=lambda file: -file[1].st_mtime)
    for number, (name, status) in enumerate(newest_first):
        if number >= 2 * MAX_SESSIONS or status.st_mtime < time.time() - MAX_DAYS * storage.DAY:
            (_folder(agent) / name).unlink(missing_ok=True)


def _path(agent: str, session: str) -> Path:
    return _folder(agent) / f"{storage.digest(session)}.json"


def _folder(agent: str) -> Path:
    return storage.folder_of(agent) / "sessions"
