"""CSV and TSV, cell by cell, so that no mask and no span takes a delimiter or a quotation mark with it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from seconded_client.cli.redaction.decoded_text import Edit, edited
from seconded_client.cli.redaction.texts import is_our_row, redacted, redacted_together
from seconded_client.masking import MASK, Span, is_secret
from seconded_client.privacy import private_spans, without_private

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # A text file cannot have it.
_HEADER_REACH = 30
_DECLARED = re.compile(r'(?:\s*+```\w*\s*\n)?"?sep=([^\n"])"?\n', re.IGNORECASE)
_NOT_A_NAME = re.compile(r"^\d|[.。!！=]|(?:\s+\S+){4}|[\u4e00-\u9fff]{10}|.{41}")
_CLOSES_A_SPAN = re.compile(r"[<＜]\s*/\s*private", re.IGNORECASE)


class _Cell(NamedTuple):
    span: Span
    text: str
    is_quoted: bool


def redacted_table(text: str) -> str:
    declared = _DECLARED.match(text)
    return edited(text, _edits(text, declared[1] if declared else _delimiter(text)))


def _edits(text: str, delimiter: str) -> Iterator[Edit]:
    header = _header(list(islice(_rows(text, delimiter), _HEADER_REACH)))
    names = [cell.text.strip() for cell in header]
    for row in _rows(text, delimiter):
        is_below = bool(header) and row[0].span > header[0].span
        for cell, kept in zip(row, _kept([cell.text for cell in row], names if is_below else []), strict=True):
            if kept != cell.text:
                yield cell.span, kept.replace('"', '""') if cell.is_quoted else kept


def _kept(cells: list[str], names: Sequence[str]) -> list[str]:
    named = dict(zip(names, cells, strict=False))
    is_ours = is_our_row(named.get("type"), named.get("id"))
    is_joined = not is_ours and _has_a_span_across(cells)
    kept = redacted_together(cells) if is_joined else [redacted(cell, is_ours=is_ours) for cell in cells]
    for column, (name, cell) in enumerate(zip(names, cells, strict=False)):
        if cell.strip() != name and is_secret(name, without_private(cell)):
            kept[column] = MASK + "\n" * cell.count("\n")
    return kept


def _has_a_span_across(cells: Sequence[str]) -> bool:
    """Its author meant all of it, and the delimiter may be only a comma in a sentence."""
    return any(_CLOSES_A_SPAN.match(cell, start) for cell in cells for start, _end in private_spans(cell))


def _rows(text: str, delimiter: str) -> Iterator[list[_Cell]]:
    """Those that are not empty. A stray quotation mark is part of its cell."""
    end = rf"[{re.escape(delimiter)}\n]"
    cells = re.compile(rf'(?: *+"(?P<quoted>(?>(?:[^"]++|"")*))" *+|(?P<bare>[^{end[1:]}*+))(?P<end>{end}|\Z)')
    row = []
    for cell in cells.finditer(text):
        group = "bare" if cell["quoted"] is None else "quoted"
        written = cell[group].replace('""', '"') if group == "quoted" else cell[group]
        row.append(_Cell(cell.span(group), written, group == "quoted"))
        if cell["end"] != delimiter:
            if _filled(row):
                yield row
            row = []


def _delimiter(text: str) -> str:
    def evenness(delimiter: str) -> float:
        if delimiter == _NO_DELIMITER:
            return 0.5
        rows = list(islice(_rows(text, delimiter), _HEADER_REACH))
        has_a_header = len(_header(rows)) > 1
        if rows and len(rows[0]) == 1 and _are_names(rows[0]) and not has_a_header:  # One column, under its name.
            return 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return has_a_header + max(widths.values(), default=0) / max(len(rows), 1)

    return max([_NO_DELIMITER, *_DELIMITERS], key=evenness)


def _header(rows: Sequence[list[_Cell]]) -> list[_Cell]:
    """What stands above it is a title."""
    if not rows:
        return []
    usual = sorted(map(_filled, rows))[len(rows) // 2]
    first_full = next(row for row in rows if _filled(row) >= usual)
    return first_full if _are_names(first_full) else []


def _are_names(row: Sequence[_Cell]) -> bool:
    return not any(_NOT_A_NAME.search(cell.text.strip()[:50]) for cell in row)


def _filled(row: Sequence[_Cell]) -> int:
    return sum(bool(cell.text.strip()) for cell in row)
