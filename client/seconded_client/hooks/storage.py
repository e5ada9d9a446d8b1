"""The hooks' own files: private, replaced whole, and locked against hooks that run at the same time."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

from seconded_client.hooks.deadline import Deadline
from seconded_client.hooks.state_folder import state_folder

DAY = 86_400


def root() -> Path:
    return Path(state_folder()).expanduser()


def folder_of(agent: str) -> Path:
    return root() / agent


def digest(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=10).hexdigest()


def read(path: Path) -> dict[str, Any]:
    """Empty if the file is missing or damaged."""
    try:
        document = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}
    return document if isinstance(document, dict) else {}


def write(path: Path, document: object) -> None:
    fresh = path.with_name(f"{os.urandom(8).hex()}.tmp")
    try:
        with os.fdopen(_open(fresh), "wb") as file:
            file.write(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
        fresh.replace(path)
    except OSError:
        fresh.unlink(missing_ok=True)
        raise


def files(folder: Path) -> list[tuple[str, os.stat_result]]:
    """By name, without those that another hook removes meanwhile."""
    found = []
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                found.append((entry.name, entry.stat()))
    return sorted(found)


@contextmanager
def locked(path: Path, deadline: Deadline) -> Iterator[bool]:
    """Says whether the lock was had in time. The kernel frees it if its holder is killed."""
    descriptor = _open(path)
    try:
        os.utime(descriptor)
        while not (held := _try_lock(descriptor)) and deadline.left():
            time.sleep(0.01)
        yield held
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _open(path: Path) -> int:
    _make_private(path.parent)
    return os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)


def _make_private(folder: Path) -> None:
    # `parents=True` would leave the folders above it open to all.
    if not folder.is_dir():
        _make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
