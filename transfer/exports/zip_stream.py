"""A folder of files, as a zip that is sent while it is being made."""

import io
import json
import stat
import zipfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import yaml
from django.utils import timezone

from transfer.exports.rows import Row

INDEX = "seconded-export.json"


class FileChunk(NamedTuple):
    """Pieces that follow each other with the same path make one file."""

    path: str
    text: str


class _Buffer(io.RawIOBase):
    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._written += data
        return len(data)

    def drained(self) -> bytes:
        data, self._written = bytes(self._written), bytearray()
        return data


def zipped(pieces: Iterable[FileChunk]) -> Iterator[bytes]:
    outlet = _Buffer()
    with zipfile.ZipFile(outlet, "w") as archive:
        for path, texts in groupby(pieces, lambda piece: piece.path):
            member = zipfile.ZipInfo(path, timezone.now().timetuple()[:6])
            member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, (stat.S_IFREG | 0o644) << 16
            with archive.open(member, "w") as file:
                for piece in texts:
                    file.write(piece.text.encode())
                    yield outlet.drained()
    yield outlet.drained()


def index(head: Row) -> FileChunk:
    return FileChunk(INDEX, json.dumps(head, ensure_ascii=False, indent=2) + "\n")


def with_front_matter(front: Row, text: str) -> str:
    """No line is folded, so that a change to one value is a change to one line."""
    block = yaml.safe_dump(front, allow_unicode=True, sort_keys=False, width=float("inf"))
    return f"---\n{block}---\n\n{text}\n"
