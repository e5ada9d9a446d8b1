"""A folder that is kept like an export. It touches only the files that it wrote, if they are as it wrote them."""

import hashlib
import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import Any, Self

from seconded_client.cli import layout, terminal
from seconded_client.cli.failures import Failure
from seconded_client.client import Client
from seconded_client.file_writes import write_whole
from seconded_client.types import Json

RECORD = ".seconded-files.json"
INDEX = "seconded-export.json"


@dataclass
class Mirror:
    """The record says, for each source, what is known of each file that it wrote: its hash, and a skill's expiry."""

    folder: Path
    record: dict[str, dict[str, Json]]
    done: dict[str, str] = field(default_factory=dict)  # By path: added, updated or unchanged.
    removed: dict[str, Json] = field(default_factory=dict)
    left_alone: dict[str, str] = field(default_factory=dict)

    @classmethod
    @contextmanager
    def opened(cls, folder: Path) -> Iterator[Self]:
        try:
            mirror = cls(folder, _record_in(folder))
            before = json.dumps(mirror.record)
            try:
                yield mirror
            finally:
                if json.dumps(mirror.record) != before:
                    write_whole(folder / RECORD, json.dumps(mirror.record, indent=1, sort_keys=True).encode() + b"\n")
        except OSError as error:
            raise Failure(f"{error.filename or folder} cannot be used: {error.strerror}.") from error

    def remove_expired(self) -> None:
        """It needs no server, so what has expired goes even if that cannot be reached."""
        for files in self.record.values():
            for path, known in list(files.items()):
                if "expires_at" in known and datetime.fromisoformat(known["expires_at"]) <= datetime.now(UTC):
                    self._remove(files, path)

    def refresh(self, client: Client, request: Mapping[str, Any]) -> Json:
        """Returns the export's index."""
        with TemporaryFile() as download:
            client.download("/exports", request, download)
            try:
                archive = zipfile.ZipFile(download)
                index: Json = json.loads(archive.read(INDEX))
            except (zipfile.BadZipFile, KeyError) as error:
                raise Failure("The download was cut short, and nothing was changed. Try again.") from error
            skills = {skill["path"]: skill for skill in index.get("skills", [])}
            paths = list(skills) if "skills" in index else archive.namelist()
            files = self.record.setdefault(f"{index['workspace']['id']} {index['format']}", {})
            for path in sorted(files.keys() - set(paths)):
                self._remove(files, path)
            for path in paths:
                about = {name: skills[path][name] for name in ("id", "title", "expires_at")} if skills else {}
                self._write(files, path, archive.read(path), about)
        return index

    def require_nothing_left_alone(self) -> None:
        for path, why in self.left_alone.items():
            terminal.note(f"{self.folder / path} was left alone: {why}.")
        if self.left_alone:
            raise Failure(f"{layout.count(len(self.left_alone), 'file')} could not be brought up to date.")

    def _write(self, files: dict[str, Json], path: str, content: bytes, about: Json) -> None:
        target, digest = self._inside(path), _digest(content)
        if target is None:
            return
        there = _digest(target.read_bytes()) if target.exists() else None
        if there not in (None, files.get(path, {}).get("sha256")) and not (there == digest and path in files):
            self.left_alone[path] = "it has been edited here" if path in files else "it was not written by seconded"
            return
        if there != digest:
            write_whole(target, content)
        files[path] = {"sha256": digest, **about}
        self.done[path] = "added" if there is None else "unchanged" if there == digest else "updated"

    def _remove(self, files: dict[str, Json], path: str) -> None:
        target = self._inside(path)
        if target is None:
            return
        if target.exists() and _digest(target.read_bytes()) != files[path]["sha256"]:
            self.left_alone[path] = "it is out of date and should be removed, but it has been edited here"
            return
        target.unlink(missing_ok=True)
        self.removed[path] = files.pop(path)
        with suppress(OSError):  # A folder goes only if that has emptied it.
            for parent in PurePosixPath(path).parents[:-1]:
                (self.folder / parent).rmdir()

    def _inside(self, path: str) -> Path | None:
        """The record may have come with a repository, so it is trusted no more than the server is."""
        root = Path(os.path.realpath(self.folder))
        target = root / path
        is_plain = target == Path(os.path.realpath(target)) and root in target.parents
        if is_plain and not path.startswith(".") and (target.is_file() or not target.exists()):
            return target
        self.left_alone[path] = "it is a link, is not a file, or leads outside the folder"
        return None


def _record_in(folder: Path) -> dict[str, dict[str, Json]]:
    path = folder / RECORD
    try:
        record: dict[str, dict[str, Json]] = json.loads(path.read_bytes()) if path.exists() else {}
        for known in (known for files in record.values() for known in files.values()):
            _require_usable(known)
    except (ValueError, AttributeError, KeyError, TypeError) as error:
        raise Failure(f"{path} is damaged. Remove it and the files that it listed, then try again.") from error
    return record


def _require_usable(known: Json) -> None:
    is_unzoned = "expires_at" in known and datetime.fromisoformat(known["expires_at"]).tzinfo is None
    if is_unzoned or not isinstance(known["sha256"], str):
        raise ValueError(known)


def _digest(content: bytes) -> str:
    # Git may have changed the line ends.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
