"""Gives a body that came with `Transfer-Encoding: chunked` its length, without which Django reads it as empty.

Nothing is refused here. A body that is too large or broken fails where it is read, and so in its way in's own form.
"""

import io
from collections.abc import Iterable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, NoReturn
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.exceptions import BadRequest, RequestDataTooBig

from transfer.imports.limits import UPLOAD

IN_MEMORY = 2**20
PIECE = 2**16


class _Unreadable(io.RawIOBase):
    def __init__(self, error: Exception) -> None:
        self._error = error

    def readinto(self, buffer: object) -> NoReturn:
        raise self._error


def with_lengths(application: WSGIApplication) -> WSGIApplication:
    def respond(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # With `input_terminated`, the server says that it decodes the chunks and ends the stream after the last.
        is_chunked = "HTTP_TRANSFER_ENCODING" in environ and not environ.get("CONTENT_LENGTH")
        if not (is_chunked and environ.get("wsgi.input_terminated")):
            return application(environ, start_response)
        # In the home, since the system's folder for such files may be in memory.
        file = SpooledTemporaryFile(IN_MEMORY, dir=str(settings.SECONDED_HOME))  # noqa: SIM115 (closing it can fail)
        try:
            environ["wsgi.input"], length = _received(environ["wsgi.input"], file, _limit_for(environ))
            environ["CONTENT_LENGTH"] = str(length)
            del environ["HTTP_TRANSFER_ENCODING"]
            return application(environ, start_response)
        finally:
            with suppress(OSError):
                file.close()

    return respond


def _limit_for(environ: WSGIEnvironment) -> int:
    has_files = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data")
    return UPLOAD if has_files else settings.DATA_UPLOAD_MAX_MEMORY_SIZE


def _received(stream: IO[bytes], file: IO[bytes], limit: int) -> tuple[IO[bytes] | _Unreadable, int]:
    """The body and its length. One that cannot be read is never said to be empty, or nobody would try."""
    length = 0
    try:
        while piece := _next_piece(stream):
            if (length := length + len(piece)) > limit:
                raise RequestDataTooBig
            file.write(piece)
        file.seek(0)
    except (BadRequest, RequestDataTooBig) as error:
        return _Unreadable(error), length or 1
    except OSError as error:
        # With much of a body unread, the server would drop the connection, and the client's next request with it.
        with suppress(BadRequest):
            while length <= limit and (piece := _next_piece(stream)):
                length += len(piece)
        return _Unreadable(error), min(length, limit) or 1
    return file, length


def _next_piece(stream: IO[bytes]) -> bytes:
    try:
        return stream.read(PIECE)
    except Exception as error:  # The server's errors for bad chunks and trailers share no narrower base.
        raise BadRequest("The chunks are malformed, or broke off.") from error
