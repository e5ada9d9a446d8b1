"""Replacing a file that is the user's own. Its mode, its owner and its links outlast the change."""

import errno
import os
import stat
import tempfile
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """In one step where that can be done, so that a running agent never reads half of it. A new file is private."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    old = path.stat() if path.exists() else None
    if old is None or old.st_nlink == 1:
        try:
            return _swap(path, content, old)
        except OSError as error:
            # A file that is mounted into a container, is someone else's, or is in a closed folder.
            if old is None or error.errno not in (errno.EBUSY, errno.EPERM, errno.EACCES):
                raise
    path.write_bytes(content)
    return None


def _swap(path: Path, content: bytes, old: os.stat_result | None) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".seconded-")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        if old:
            if (draft.stat().st_uid, draft.stat().st_gid) != (old.st_uid, old.st_gid):
                os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
