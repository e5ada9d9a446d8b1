"""Knowing that a disk is full, whichever part is the first to say so."""

import errno
import shutil
from collections.abc import Iterator
from pathlib import Path

from django.utils.translation import gettext as _
from redis import ResponseError

from governance.errors import Unavailable

# PostgreSQL stops when it cannot add a file of this size to its write-ahead log.
LEAST_ROOM = 16 * 2**20
RETRY_SECONDS = 30
_DISK_FULL = "53100"


class DiskFull(Unavailable):
    code = "disk_full"

    def __init__(self) -> None:
        super().__init__(_("The server's disk is full. Ask its operator to make room, and then try again."))

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(RETRY_SECONDS)}


def is_full(folder: Path | str) -> bool:
    return shutil.disk_usage(folder).free < LEAST_ROOM


def is_cause_of(error: BaseException | None) -> bool:
    return any(map(_says_full, _chain(error, set())))


def _says_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    if isinstance(error, ResponseError):
        return "No space left on device" in str(error)
    return getattr(error, "sqlstate", None) == _DISK_FULL


def _chain(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    if error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
        for each in (error.__cause__, error.__context__, *members):
            yield from _chain(each, seen)
