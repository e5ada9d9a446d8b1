"""The process that `converter.py` starts. Documents become Markdown, and workbooks rows of text."""

import io
import json
import pickle
import re
import resource
import signal
import sys
import unicodedata
import zipfile
from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any

import mammoth
import openpyxl
import pypdf
from bs4 import BeautifulSoup
from markdownify import ATX, MarkdownConverter
from openpyxl.utils.escape import unescape

from transfer.imports import limits

Answer = dict[str, Any]

_NOT_CONTENT = (
    "head, title, script, style, template, noscript, nav, iframe, object, embed, svg, video, audio, "
    "pre button, button:not(p *, li *, td *)"
)
# Word's own container, which it also uses for a document with a password.
_OLE = bytes.fromhex("d0cf11e0a1b11ae1")
# PDF fonts map some ordinary characters to ligatures, or to radicals that look the same.
_LOOKALIKES = re.compile(r"[\u2e80-\u2fdf\ufb00-\ufb06]+")
_LONGEST_TITLE = 100


class Refused(Exception):
    pass


def from_html(content: bytes) -> Answer:
    page = BeautifulSoup(content.decode(), "html.parser")
    title = page.title.get_text() if page.title and not page.h1 else ""
    pictures = page.find_all("img")
    for element in [*pictures, *page.select(_NOT_CONTENT)]:
        element.extract()
    writer = MarkdownConverter(heading_style=ATX, bullets="-", escape_underscores=False, table_infer_header=True)
    text = writer.convert_soup(page)
    return _document(title, text, has_pictures=bool(pictures))


def from_docx(content: bytes) -> Answer:
    html = mammoth.convert_to_html(
        _package(content),
        style_map="p[style-name='Title'] => h1:fresh",
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=mammoth.images.img_element(lambda image: {}),
    )
    return from_html(html.value.encode())


def from_pdf(content: bytes) -> Answer:
    reader = pypdf.PdfReader(io.BytesIO(content))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Refused("encrypted")
    pages = [page.extract_text().strip() for page in reader.pages]
    text = _LOOKALIKES.sub(lambda run: unicodedata.normalize("NFKC", run[0]), "\n\n".join(pages).strip())
    first, _break, rest = text.partition("\n")
    has_title = bool(rest.strip()) and len(first) <= _LONGEST_TITLE and not first.rstrip().endswith(tuple(".,。，"))
    title, body = (first, rest) if has_title else ("", text)
    return _document(title, body, has_pictures=not all(pages))


def from_xlsx(content: bytes) -> Answer:
    book = openpyxl.load_workbook(_package(content), keep_links=False)
    cells = {
        sheet.title: list(sheet.iter_rows(max_col=min(sheet.max_column, limits.COLUMNS + 1)))
        for sheet in book.worksheets
    }
    if formulas := [cell for rows in cells.values() for row in rows for cell in row if cell.data_type == "f"]:
        results = openpyxl.load_workbook(_package(content), keep_links=False, data_only=True)
        for cell in formulas:
            # A program that writes a text which starts with = leaves a formula that was never worked out.
            result = results[cell.parent.title][cell.coordinate]
            if result.value is not None or result.data_type == "str":
                cell.value = result.value
    sheets = []
    for sheet in book.worksheets:
        rows = [[_as_shown(cell.value, cell.number_format) for cell in row] for row in cells[sheet.title]]
        for merged in sheet.merged_cells.ranges:
            # A condition that spans several rows holds for each of them.
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1 : merged.min_col] = rows[merged.min_row - 1][merged.min_col - 1 : merged.min_col]
        if any(map(any, rows)):
            sheets.append({"name": sheet.title, "is_hidden": sheet.sheet_state != "visible", "rows": rows})
    return {"sheets": sheets}


def _as_shown(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
        case date():
            return value.isoformat()
        case int() | float() if not isinstance(value, bool) and (fixed := re.fullmatch(r"0\.(0+)", number_format)):
            return f"{value:.{len(fixed[1])}f}"
        case float():
            return f"{value:.15g}"
    return unescape(str(value))


def _package(content: bytes) -> io.BytesIO:
    if content.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") in content:
        raise Refused("encrypted")
    if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist()) > limits.UNPACKED:
        raise Refused("too_complex")
    return io.BytesIO(content)


def _document(title: str, text: str, *, has_pictures: bool) -> Answer:
    if not text.strip():
        raise Refused("no_text")
    if len(text) > limits.TEXT_FILE:
        raise Refused("too_complex")
    heading = f"# {' '.join(title.split())}\n\n" if title.strip() else ""
    return {
        "text": heading + re.sub(r"\n{3,}", "\n\n", text.strip()),
        "has_pictures": has_pictures,
    }


CONVERTERS: dict[str, Callable[[bytes], Answer]] = {
    "html": from_html,
    "docx": from_docx,
    "pdf": from_pdf,
    "xlsx": from_xlsx,
}


def _answer(kind: str, content: bytes) -> Answer:
    try:
        return CONVERTERS[kind](content)
    except Refused as refusal:
        return {"problem": str(refusal)}
    except (MemoryError, RecursionError, pypdf.errors.LimitReachedError):
        return {"problem": "too_complex"}
    except Exception:  # Each library has many ways of its own to say that a file is damaged.
        return {"problem": "damaged"}


def serve() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (limits.MEMORY_FOR_A_DOCUMENT,) * 2)
    answers, sys.stdout = sys.stdout, sys.stderr  # A library may print.
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        kind, content, seconds = pickle.load(sys.stdin.buffer)
        signal.setitimer(signal.ITIMER_REAL, seconds)  # With no handler, the alarm ends the process.
        answer = _answer(kind, content)
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve()
