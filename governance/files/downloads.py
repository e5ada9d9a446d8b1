"""Files that are sent as they are written."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

MEDIA_TYPES = {"jsonl": "application/jsonl", "csv": "text/csv", "zip": "application/zip"}
CHUNK = 64 * 1024


class Export(NamedTuple):
    name: str
    suffix: str
    content: Iterable[bytes]  # It reads the database as it is consumed.


def download(export: Export) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=f"{export.name}.{export.suffix}") or ""
    return StreamingHttpResponse(
        _in_chunks(export.content), MEDIA_TYPES[export.suffix], headers={"Content-Disposition": disposition}
    )


def json_lines(head: Mapping[str, Any], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """The last line says that the file is whole."""
    yield _line(head)
    count = 0
    for row in rows:
        count += 1
        yield _line(row)
    yield _line({"type": "end", "rows": count})


def _line(row: Mapping[str, Any]) -> bytes:
    return f"{json.dumps(row, ensure_ascii=False)}\n".encode()


def _in_chunks(content: Iterable[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for data in content:
        chunk += data
        if len(chunk) >= CHUNK:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)
