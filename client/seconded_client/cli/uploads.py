"""Finding the files to import under some paths, and packing them into requests that the server will take."""

import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from seconded_client import context
from seconded_client.cli import layout, terminal
from seconded_client.cli.invocation import Invocation
from seconded_client.cli.redaction import Redactor
from seconded_client.rule_files import holds_rules, is_an_assistants_home, ruled_folder

SUFFIXES = (
    *(".md", ".mdc", ".markdown", ".txt", ".html", ".htm", ".docx", ".pdf"),
    *(".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".zip"),
)
MAX_FILES = 500
MAX_BYTES = 100 * 2**20
# A generous allowance for the boundaries and headers around one file and its path.
FRAMING = 1000
MOST_NAMED = 10


class Upload(NamedTuple):
    path: str
    content: bytes
    # The files, this one or those in it, in which secrets were masked, and those that only the server can read.
    masked: Sequence[str] = ()
    unread: Sequence[str] = ()
    project: str = ""

    @property
    def size(self) -> int:
        return len(self.content) + len(self.path.encode()) + FRAMING


@dataclass
class UploadFinder:
    """Yields what can be sent, less its secrets and private spans, and keeps account of the rest."""

    passed_over: int = 0
    unreadable: dict[str, str] = field(default_factory=dict)

    def uploads(self, paths: Iterable[Path]) -> Iterator[Upload]:
        seen = set()
        for path in paths:
            for file, name in self._walk(path) if path.is_dir() else [(path, _name_of_file(path))]:
                if (real := os.path.realpath(file)) not in seen:
                    seen.add(real)
                    yield from self._read(file, _as_utf8(name))

    def _walk(self, path: Path) -> Iterator[tuple[Path, Path]]:
        root = path.resolve()
        top = root.name if path.name in ("", "..") else path.name
        for folder, folders, files in os.walk(root, onerror=lambda error: self._give_up(error.filename, error)):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
            for file in sorted(Path(folder, name) for name in files):
                if _is_wanted(file, root):
                    yield file, top / file.relative_to(root)
                else:
                    self.passed_over += 1

    def _read(self, file: Path, name: str) -> Iterator[Upload]:
        try:
            with file.open("rb") as stream:
                upload = Upload(name, stream.read(MAX_BYTES))
        except OSError as error:
            self._give_up(name, error)
            return
        if upload.size <= MAX_BYTES:
            redactor = Redactor(SUFFIXES)
            content = redactor.redacted(name, upload.content)
            self.unreadable |= redactor.refused
            if content is None:
                return
            upload = Upload(name, content, redactor.masked, redactor.unread, self._project_of(file))
        if upload.size > MAX_BYTES:
            self.unreadable[name] = f"It is larger than {MAX_BYTES // 2**20} MB. Send it as a zip, or split it up."
        else:
            yield upload

    def _project_of(self, file: Path) -> str:
        """That of its repository, or else its folder. An agent's own, such as `~/.claude/CLAUDE.md`, has none."""
        folder = file.absolute().parent.resolve()
        if not holds_rules(file) or is_an_assistants_home(each.name for each in folder.glob("*.md")):
            return ""
        folder = ruled_folder(folder / file.name) or folder
        return "" if folder == Path.home().resolve() else context.of_files_in(folder).get("project", folder.name)

    def _give_up(self, name: str, error: OSError) -> None:
        self.unreadable[name] = f"{error.strerror}."


def batches(uploads: Iterable[Upload]) -> Iterator[list[Upload]]:
    batch: list[Upload] = []
    size = 0
    for upload in uploads:
        if len(batch) == MAX_FILES or size + upload.size > MAX_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(upload)
        size += upload.size
    if batch:
        yield batch


def confirm_batch(run: Invocation, batch: list[Upload], *, yes: bool) -> list[Upload]:
    """Say what was masked and what cannot be. At a terminal, the latter is sent only if the person agrees."""
    if masked := [name for upload in batch for name in upload.masked]:
        terminal.note(f"Secrets are masked before sending, in {_listed(masked)}.")
    if unread := [name for upload in batch for name in upload.unread]:
        terminal.note(
            f"Only the server can read {_listed(unread)}. Any secrets and <private> spans there leave this machine, "
            "and the server removes them before it stores anything."
        )
        if terminal.is_interactive():
            run.confirm(f"Send {layout.count(len(unread), 'file')} unmasked?", yes=yes)
    return batch


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def _is_wanted(file: Path, root: Path) -> bool:
    if file.suffix.lower() not in SUFFIXES or file.name.startswith((".", "~$")):
        return False
    try:
        # Opening a pipe would never return, so only regular files count.
        return Path(os.path.realpath(file)).is_relative_to(root) and stat.S_ISREG(file.stat().st_mode)
    except OSError:
        return True  # Reading it will fail too, and be reported.


def _name_of_file(path: Path) -> Path:
    """As typed, so that `runbooks/en/X.md` is known again after an import of `runbooks`."""
    return Path(path.name) if path.is_absolute() or ".." in path.parts else path


def _as_utf8(name: Path) -> str:
    """Bytes that are not UTF-8 become %XX, which keeps different names different."""
    return re.sub(r"[\udc80-\udcff]", lambda match: f"%{ord(match[0]) & 0xFF:02X}", name.as_posix())
