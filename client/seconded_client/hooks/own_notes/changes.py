"""What has changed in a folder of notes since it was last looked at. Only digests are kept to tell by."""

import os
import shutil
import stat
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from seconded_client.hooks import spool, storage
from seconded_client.hooks.deadline import Deadline
from seconded_client.hooks.errors import ErrorList, HookError
from seconded_client.hooks.own_notes.folders import Folder, as_shown
from seconded_client.hooks.own_notes.pieces import Piece
from seconded_client.hooks.recorder import as_time
from seconded_client.masking import mask

MAX_FILES = 200

Change = dict[str, Any]


class ChangedFile(NamedTuple):
    name: str
    written: float
    changes: list[Change]  # As `POST /notes` takes them, but for the session and the context.


class Watch:
    """One for each folder, shared by all sessions, so that a change is found once."""

    def __init__(self, folder: Folder, saved: dict[str, Any]) -> None:
        self._folder = folder
        self.since: float = saved.get("since", 0)  # When the baseline was taken.
        self.stamps: dict[str, list[int]] = saved.get("stamps", {})
        self.ids: dict[str, list[str]] = saved.get("ids", {})
        self.unread: list[str] = saved.get("unread", [])  # Files of the baseline that there has been no time for.
        self.withheld: list[str] = saved.get("withheld", [])  # The baseline's pieces, which are never sent.
        self.sessions: dict[str, dict[str, Any]] = saved.get("sessions", {})

    def changed_files(self, deadline: Deadline, errors: ErrorList, *, importing: bool = False) -> list[ChangedFile]:
        """Those that there is time for. `importing` gives every note, sent before or not."""
        present = self._folder.files()
        if importing:
            self.since, self.stamps, self.unread, self.withheld = self.since or time.time(), {}, [], []
        elif not self.since:
            self.since, self.unread = time.time(), list(present or ())
        if present is None:
            return []
        regular = [name for name, status in present.items() if stat.S_ISREG(status.st_mode)]
        changed: list[ChangedFile] = []
        for name in sorted(regular, key=lambda name: -present[name].st_mtime)[:MAX_FILES]:
            status = present[name]
            if (stamp := [status.st_mtime_ns, status.st_size, status.st_ino]) != self.stamps.get(name):
                if not deadline.left():
                    return changed
                try:
                    changed.append(self._read(name, status, importing=importing))
                except HookError as error:
                    errors.append(error)
                except OSError as error:
                    errors.append(error)
                    continue
                self.stamps[name] = stamp
        for name in sorted(self.ids.keys() - present.keys()):
            changed.append(self._compared(name, time.time(), []))
            del self.ids[name]
        self.stamps = {name: stamp for name, stamp in self.stamps.items() if name in present}
        self.unread = [name for name in self.unread if name in present]
        return changed

    def _read(self, name: str, status: os.stat_result, *, importing: bool) -> ChangedFile:
        # A file that turns up with an older time was in a folder that was away when the baseline was taken.
        if name not in self.ids and name not in self.unread and status.st_mtime < self.since and not importing:
            self.unread.append(name)
        pieces = self._folder.read(name)
        if name in self.unread:
            self.unread.remove(name)
            self.withheld += [piece.own_id for piece in pieces]
        return self._compared(name, min(status.st_mtime, time.time()), pieces, again=importing)

    def _compared(self, name: str, written: float, pieces: list[Piece], *, again: bool = False) -> ChangedFile:
        """A change for each place in the file, which goes by the unchanged piece above it."""
        before, now, withheld = self.ids.get(name, []), {piece.id: piece for piece in pieces}, set(self.withheld)
        self.ids[name], unchanged = list(now), now.keys() & before
        places: dict[str, Change] = defaultdict(lambda: {"added": [], "removed": []})
        for ids in (before, list(now)):
            place = ""
            for each in ids:
                if each in unchanged:
                    place = each
                elif each not in now:
                    places[place]["removed"].append(each)
                elif now[each].own_id not in withheld:
                    places[place]["added"].append({"id": each, "text": now[each].text})
        if again and unchanged:
            places["unchanged"]["added"] = [{"id": each, "text": now[each].text} for each in now if each in unchanged]
        about = {
            "file": mask(as_shown(self._folder.path / name)),
            "everywhere": self._folder.is_global,
            "occurred_at": as_time(written),
        }
        return ChangedFile(name, written, [about | change for change in places.values()])


@contextmanager
def watched(agent: str, folder: Folder, deadline: Deadline) -> Iterator[Watch]:
    """One process at a time has it. Unless that fails, what it has found counts as sent."""
    path = _watches(agent) / f"{storage.digest(str(folder.path))}.json"
    with storage.locked(path.with_suffix(".lock"), deadline) as held:
        if not held:
            raise HookError("timeout", "Another hook took too long over the agent's notes.")
        watch = Watch(folder, storage.read(path))
        yield watch
        storage.write(path, {name: value for name, value in vars(watch).items() if name != "_folder"})


def forget(agent: str) -> None:
    """Drop the changes that wait, and have the next look take a new baseline."""
    shutil.rmtree(_watches(agent), ignore_errors=True)
    for batch in spool.waiting(agent):
        if batch.has_notes:
            batch.remove()


def _watches(agent: str) -> Path:
    return storage.folder_of(agent) / "notes"
