"""Where snapshots lie: a folder for each workspace, on disk or in a bucket. A file's name holds its checksum."""

import hashlib
import logging
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any
from uuid import UUID, uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage, storages
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.errors import Unavailable
from governance.snapshots.archive import Damaged

logger = logging.getLogger(__name__)

_STAMP = "%Y%m%dT%H%M%S%fZ"
_NAME = re.compile(r"(?P<time>\d{8}T\d{12}Z)-(?P<checksum>[0-9a-f]{64})\.\w+")


class DurableFolder(FileSystemStorage):
    """A file has its name only once all of it is on the disk."""

    def _save(self, name: str, content: "File[bytes]") -> str:
        draft = Path(self.path(super()._save(f"{name}.{uuid4().hex}.draft", content)))  # type: ignore[misc]
        _sync(draft)
        _sync(draft.replace(self.path(name)).parent)
        return name


class Folder:
    def __init__(self, storage: Storage, path: str) -> None:
        self._storage, self._path = storage, path

    @classmethod
    def of(cls, workspace_id: UUID | str) -> "Folder":
        return cls(storages["snapshots"], str(workspace_id))

    @property
    def ledger(self) -> "Folder":
        return Folder(self._storage, self._within("ledger"))

    def names(self) -> list[str]:
        """Oldest first."""
        with _reaching():
            try:
                return sorted(filter(_NAME.fullmatch, self._storage.listdir(self._path)[1]))
            except FileNotFoundError:
                return []

    def has(self, name: str) -> bool:
        with _reaching():
            return self._storage.exists(self._within(name))

    def size(self, name: str) -> int:
        with _reaching():
            return self._storage.size(self._within(name))

    def put(self, name: str, file: IO[bytes]) -> None:
        file.seek(0)
        with _reaching():
            self._storage.save(self._within(name), File(file))

    def delete(self, name: str) -> None:
        with _reaching():
            self._storage.delete(self._within(name))

    def clear(self, *, but: str) -> None:
        """Every file at any depth, with what a crash left half written, except the one of this name."""
        with _reaching():
            try:
                folders, files = self._storage.listdir(self._path)
            except FileNotFoundError:
                return
        for name in folders:
            Folder(self._storage, self._within(name)).clear(but=but)
        for name in set(files) - {but}:
            self.delete(name)

    @contextmanager
    def fetched(self, name: str) -> Iterator[IO[bytes]]:
        """A local copy, so that nothing which reads it can be kept waiting by the store."""
        if not self.has(name):
            raise Damaged(_("“%(name)s” is not in the store.") % {"name": name})
        with scratch() as file:
            with _reaching(), self._storage.open(self._within(name)) as stored:
                shutil.copyfileobj(stored, file)
            if (named := _NAME.fullmatch(name)) and named["checksum"] != _checksum(file):
                raise Damaged(_("“%(name)s” does not match its checksum.") % {"name": name})
            file.seek(0)
            yield file

    def _within(self, name: str) -> str:
        return f"{self._path}/{name}" if self._path else name


def scratch() -> IO[bytes]:
    """In the home, since the system's folder for such files may be in memory."""
    return tempfile.TemporaryFile(dir=settings.SECONDED_HOME)


def name_for(file: IO[bytes], extension: str) -> str:
    return f"{timezone.now():{_STAMP}}-{_checksum(file)}.{extension}"


def time_in(name: str) -> datetime:
    return datetime.strptime(name.partition("-")[0], "%Y%m%dT%H%M%S%f%z")


def workspaces() -> list[str]:
    with _reaching():
        try:
            return sorted(storages["snapshots"].listdir("")[0])
        except FileNotFoundError:
            return []


def _checksum(file: Any) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each backend has errors of its own.
        # Their messages name the operator's paths and hosts, which are not for a workspace's admins.
        logger.warning("The snapshot store failed: %s: %s", type(error).__name__, error)
        cause = getattr(error, "strerror", None) or type(error).__name__
        message = _("The snapshot store failed (%(cause)s). The server's log has details.")
        raise Unavailable(message % {"cause": cause}, code="store_unavailable") from error
