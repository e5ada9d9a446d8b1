"""Each upload goes to the reader for its kind. Whatever is wrong with one stays that file's own problem."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from governance.errors import TooLarge
from governance.inputs.text import printable
from seconded_client.cli.uploads import SUFFIXES
from seconded_client.privacy import without_private
from transfer.imports import limits
from transfer.imports.formats import archives
from transfer.imports.formats.contents import (
    Conversation,
    FileWarning,
    Found,
    Header,
    LeftOut,
    Location,
    Unreadable,
    Upload,
)
from transfer.imports.formats.converter import Converter
from transfer.imports.formats.decoding import as_saved, composed, decode, unfenced
from transfer.imports.formats.json_files import read_json
from transfer.imports.formats.private_spans import spans_dropped_from
from transfer.imports.formats.progress import Progress, Stage
from transfer.imports.formats.tables import Line, read_csv, read_table
from transfer.imports.formats.text_rows import read_text

_LONGEST_PATH = 500
_DOCUMENTS = {".html", ".htm", ".docx", ".pdf", ".xlsx"}
_TEXTS = {*SUFFIXES} - _DOCUMENTS - {".zip"}


def read_uploads(uploads: Sequence[Upload], *, to_memory: bool, progress: Progress | None = None) -> list[Found]:
    progress = progress or Progress()
    with Converter() as converter:
        reader = _Reader(converter, progress, to_memory=to_memory)
        for upload in uploads:
            reader.expect(upload)
        return list(_within_limit((each for upload in uploads for each in reader.read(upload)), progress))


def _within_limit(found: Iterable[Found], progress: Progress) -> Iterator[Found]:
    items = 0
    for each in found:
        items += (is_item := not isinstance(each, Header | FileWarning))
        if items > limits.ITEMS:
            raise TooLarge(_("An import holds at most %(limit)d items. Split it up.") % {"limit": limits.ITEMS})
        progress.expect(items=len(each.events) if isinstance(each, Conversation) else is_item)
        yield each


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


class _Reader:
    def __init__(self, converter: Converter, progress: Progress, *, to_memory: bool) -> None:
        self._converter, self._pace, self._to_memory = converter, progress, to_memory
        self._allowance = archives.UnpackBudget(limits.FILES, limits.UNPACKED)
        self._bytes_given = self._bytes_read = 0

    def expect(self, upload: Upload, depth: int = 0) -> None:
        suffix, size = _suffix(upload.path), len(upload.content)
        self._bytes_given += 0 if depth else size
        self._pace.expect(bytes=size, text=size * (suffix in _TEXTS), documents=suffix in _DOCUMENTS)

    def read(self, upload: Upload, depth: int = 0) -> Iterator[Found]:
        path = composed(printable(upload.path.replace("\\", "/")[-_LONGEST_PATH:]))
        try:
            yield from self._by_kind(path, upload.content, depth)
        except Unreadable as error:
            yield LeftOut.because(error, Location(path))
        self._bytes_read += len(upload.content)
        unpacked = limits.UNPACKED - self._allowance.size
        self._pace.advance(Stage.READ, self._bytes_read / max(self._bytes_given + unpacked, 1))

    def _by_kind(self, path: str, content: bytes, depth: int) -> Iterator[Found]:
        match _suffix(path):
            case ".md" | ".mdc" | ".markdown" | ".txt":
                if len(content) > limits.TEXT_FILE:
                    message = _("The file is larger than %(megabytes)d MB. Split it into one file for each topic.")
                    raise Unreadable(message % {"megabytes": limits.TEXT_FILE // limits.MEGABYTE})
                yield from self._markdown(path, printable(decode(content)))
            case ".json" | ".jsonl" | ".ndjson":
                yield from read_json(path, unfenced(as_saved(content)), to_memory=self._to_memory)
            case ".csv" | ".tsv":
                yield from read_csv(path, unfenced(decode(content)))
            case ".xlsx":
                yield from self._workbook(path, content)
            case ".html" | ".htm":
                yield from self._page(path, decode(content))
            case ".docx" | ".pdf" as suffix:
                yield from self._document(path, suffix[1:], content)
            case ".zip":
                yield from self._archive(content, depth)
            case _:
                message = _("This kind of file cannot be imported. These can: %(suffixes)s.")
                yield LeftOut(Location(path), message % {"suffixes": " ".join(SUFFIXES)}, is_error=not depth)

    def _markdown(self, path: str, text: str, remark: str = "") -> Iterator[Found]:
        self._pace.expect(markdown_lines=text.count("\n"))
        return read_text(path, text, to_memory=self._to_memory, remark=remark)

    def _page(self, path: str, html: str) -> Iterator[Found]:
        # Here a private span is an element, whose tags the conversion would drop and whose text it would keep.
        if (kept := without_private(html)) != html:
            yield spans_dropped_from(path)
        yield from self._document(path, "html", kept.encode())

    def _document(self, path: str, kind: str, content: bytes) -> Iterator[Found]:
        answer = self._converter.convert(kind, content, patience=self._pace.seconds_left)
        self._pace.expect(text=len(answer["text"]))
        remark = _("Its pictures are left out.") if answer["has_pictures"] else ""
        yield from self._markdown(path, composed(printable(answer["text"])), remark)

    def _workbook(self, path: str, content: bytes) -> Iterator[Found]:
        sheets = self._converter.convert("xlsx", content, patience=self._pace.seconds_left)["sheets"]
        if not sheets:
            raise Unreadable(_("It has no rows."))
        for sheet in sheets:
            location = Location(f"{path}#{printable(sheet['name'])}" if len(sheets) > 1 else path)
            if sheet["is_hidden"]:
                yield LeftOut(location, _("The sheet is hidden."))
                continue
            try:
                lines = (Line(*each) for each in enumerate(sheet["rows"], 1))
                yield from read_table(location.file, lines, needs_header=len(sheets) > 1)  # One may be a cover.
            except Unreadable as error:
                yield LeftOut.because(error, location)

    def _archive(self, content: bytes, depth: int) -> Iterator[Found]:
        if depth == limits.ZIP_DEPTH:
            raise Unreadable(_("Zips can nest %(depth)d deep. Unpack this one first.") % {"depth": limits.ZIP_DEPTH})
        for member in archives.members(content, self._allowance, suffixes=SUFFIXES):
            if isinstance(member, Upload):
                self.expect(member, depth + 1)
                yield from self.read(member, depth + 1)
            else:
                yield member
