"""A config file on disk. Its BOM, mode, owner and links outlast a change."""

import codecs
import os
import stat
from contextlib import suppress
from pathlib import Path

from seconded_client.agent_config.documents import ConfigError, Document
from seconded_client.agent_config.json_document import JsonDocument
from seconded_client.agent_config.records import WrittenEntries
from seconded_client.agent_config.toml_document import TomlDocument
from seconded_client.file_writes import write_whole

MAX_MEGABYTES = 50


class ConfigFile:
    def __init__(self, path: Path, traces: WrittenEntries) -> None:
        self.path, self.traces = path, traces
        self._target = Path(os.path.realpath(path))
        self._before = self._read()
        content = self._before or b""
        self.bom = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        try:
            self._text = content.removeprefix(self.bom).decode()
        except UnicodeDecodeError as error:
            raise ConfigError(path, "this is not UTF-8", content.count(b"\n", 0, error.start) + 1) from None
        self.document: Document = (
            TomlDocument(path, self._text)
            if path.suffix == ".toml"
            else JsonDocument(path, self._text, traces.vacancies)
        )

    @property
    def is_changed(self) -> bool:
        return self.document.text != self._text

    def prepare(self) -> None:
        """Refuse a file that cannot be written, and note what writing it will make."""
        missing = [step for step in (self._target, *self._target.parents) if not step.exists()]
        nearest = missing[-1].parent if missing else self._target
        if not os.access(nearest, os.W_OK) or not nearest.stat().st_mode & 0o222:
            raise ConfigError(nearest, "this is read-only")
        self.traces.made += [str(step) for step in missing if str(step) not in self.traces.made]

    def save(self) -> None:
        if self._read() != self._before:
            raise ConfigError(self.path, "another program changed it just now. Try again")
        is_spent = not self.document.text and str(self._target) in self.traces.made
        self._write(None if is_spent else self.bom + self.document.text.encode())

    def restore(self) -> None:
        self._write(self._before)

    def _read(self) -> bytes | None:
        try:
            status = self._target.stat()
            if not stat.S_ISREG(status.st_mode):
                raise ConfigError(self.path, "this is not a regular file")
            if status.st_size > MAX_MEGABYTES * 1_000_000:
                raise ConfigError(self.path, f"this is larger than {MAX_MEGABYTES} MB")
            return self._target.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise ConfigError(self.path, f"this cannot be read ({error.strerror})") from error

    def _write(self, content: bytes | None) -> None:
        try:
            if content is None:
                self._target.unlink(missing_ok=True)
            else:
                write_whole(self._target, content)
        except OSError as error:
            raise ConfigError(self.path, f"this cannot be written ({error.strerror})") from error


def remove_empty_folders(paths: list[str]) -> None:
    for path in sorted(paths, reverse=True):
        with suppress(OSError):
            Path(path).rmdir()
