"""CSV, TSV and the sheets of a workbook: finding the delimiter and the header, and reading a row's cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from statistics import median_high
from string import ascii_uppercase
from typing import NamedTuple

from django.utils.translation import gettext as _

from governance.files.spreadsheets import unescaped
from seconded_client.privacy import without_private
from transfer.exports.spreadsheet import CONTINUED
from transfer.imports import limits
from transfer.imports.formats.contents import Cells, Found, Header, LeftOut, Location, Row, Unreadable
from transfer.imports.formats.fields import OWN_FIELDS, OWN_TYPES, field_called, is_own_id, read_fields
from transfer.imports.formats.private_spans import spans_dropped_from, without_private_spans

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # `decode` refuses a text that has it.
_HEADER_REACH = 30
_LONGEST_NAME = 40
_DECLARED = re.compile(r'\A"?sep=([^\n"])"?(?=\n)', re.IGNORECASE)
_NOT_A_NAME = re.compile(r"^\d|[.。!！=]|(?:\s+\S+){4}|[\u4e00-\u9fff]{10}")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')

csv.field_size_limit(max(csv.field_size_limit(), limits.MEGABYTE))


class Line(NamedTuple):
    number: int
    cells: Sequence[str]
    problem: str = ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def recognised(self) -> int:
        return len({field_called(cell) for cell in self.cells[: limits.COLUMNS] if len(cell) <= _LONGEST_NAME} - {""})


def read_csv(path: str, text: str) -> Iterator[Found]:
    declared = _DECLARED.match(text)
    lines = [f"{line}\n" for line in _DECLARED.sub("", text).split("\n")]
    return read_table(path, _split(lines, declared[1] if declared else _delimiter(lines)))


def read_table(path: str, lines: Iterable[Line], *, needs_header: bool = False) -> Iterator[Found]:
    rest = (line for line in lines if line.filled or line.problem)
    opening = list(islice(rest, _HEADER_REACH))
    header = _header_among(opening)
    if needs_header and not header:
        yield LeftOut(Location(path), _("The sheet has no header. If it holds notes, write “Text” above them."))
        return
    names = _names(header.cells if header else [""] * max((len(line.cells) for line in opening), default=0))
    if len(names) > limits.COLUMNS:
        raise Unreadable(_("It has more than %(limit)d columns.") % {"limit": limits.COLUMNS})
    body = opening[opening.index(header) + 1 :] if header else opening
    if not body:
        raise Unreadable(_("It has no rows."))
    used = [name for at, name in enumerate(names) if any("".join(line.cells[at : at + 1]).strip() for line in opening)]
    yield Header(_guessed(used))
    for line in _perhaps_rows_above(header, opening) if header else ():
        yield LeftOut(Location(path, line.number), _("It stands above the header."))
    for line in (line for part in (body, rest) for line in part if not header or line.cells != header.cells):
        try:
            cells = _by_name(names, line)
            is_ours = cells.get("type") in OWN_TYPES and is_own_id(cells.get("id"))
            kept = cells if is_ours else without_private_spans(cells)
            if kept != cells:
                yield spans_dropped_from(path)
            yield Cells(Location(path, line.number), kept)
        except Unreadable as error:
            yield LeftOut.because(error, Location(path, line.number))


def row_of(cells: Cells, columns: Mapping[str, str], date_order: str) -> Row | LeftOut:
    given = [(name, columns[name], cell) for name, cell in cells.cells.items() if columns.get(name)]
    if not any(field == "text" for _name, field, _cell in given):
        return LeftOut(cells.location, _("No column is known to hold the text. Say which one does."), is_error=True)
    try:
        may_be_ours = is_own_id(cells.cells.get("id"))
        return Row(cells.location, read_fields(given, date_order=date_order, may_be_ours=may_be_ours))
    except Unreadable as error:
        return LeftOut.because(error, cells.location)


def _split(lines: Sequence[str], delimiter: str) -> Iterator[Line]:
    """A line with a stray quotation mark is reported alone, and does not swallow the ones after it."""
    start = 0
    while start < len(lines):
        rest = (lines[at] for at in range(start, len(lines)))
        reader, offset = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True), start
        try:
            for cells in reader:
                yield Line(start + 1, cells)
                start = offset + reader.line_num
        except csv.Error:
            yield _leniently(start + 1, lines[start].removesuffix("\n"), delimiter)
            start += 1


def _leniently(number: int, line: str, delimiter: str) -> Line:
    if delimiter in ("\t", _NO_DELIMITER):  # These are often written with no quoting at all.
        return Line(number, line.split(delimiter))
    try:
        spaced = re.sub(rf'" +(?={re.escape(delimiter)}|\Z)', '"', line)
        return Line(number, next(csv.reader([spaced], delimiter=delimiter, skipinitialspace=True, strict=True)))
    except csv.Error:
        return Line(number, [], _("A quotation mark is never closed, or stands inside a cell without being doubled."))


def _delimiter(lines: Sequence[str]) -> str:
    def merit(delimiter: str) -> tuple[int, bool, float]:
        opening = list(islice((line for line in _split(lines[:2000], delimiter) if line.cells), _HEADER_REACH))
        header = max(opening, key=lambda line: line.recognised, default=Line(0, []))
        widths = Counter(len(line.cells) for line in opening if len(line.cells) > 1)
        evenness = max(widths.values(), default=0) / max(len(opening), 1)
        if delimiter == _NO_DELIMITER:
            return header.recognised, False, 0.5
        return (
            header.recognised,
            header.recognised > 0 and len(header.cells) > 1,
            evenness * (not header.recognised or len(header.cells) > 1),
        )

    return max([_NO_DELIMITER, *_DELIMITERS], key=merit)


def _header_among(opening: Sequence[Line]) -> Line | None:
    """What stands above it is a title. Further down, one known word is more likely a value than a column's name."""
    if not opening:
        return None
    usual = median_high(line.filled for line in opening)
    first_full = next(line for line in opening if line.filled >= usual)
    near = opening[:5] if usual == 1 else [first_full]

    def could_be(at: int, line: Line) -> bool:
        stands_out = line.recognised == line.filled or all(above.filled < line.filled for above in opening[:at])
        return line.recognised > 0 and (line in near or (line.recognised > 1 and stands_out))

    if known := [line for at, line in enumerate(opening) if could_be(at, line)]:
        return max(known, key=lambda line: (line.recognised, line.filled))
    below = {cell for line in opening if line.cells != first_full.cells for cell in enumerate(line.cells) if cell[1]}
    looks_like_names = below.isdisjoint(enumerate(first_full.cells)) and not any(
        len(cell) > _LONGEST_NAME or _NOT_A_NAME.search(cell.strip()) for cell in first_full.cells
    )
    return first_full if usual > 1 and looks_like_names else None


def _perhaps_rows_above(header: Line, opening: Sequence[Line]) -> list[Line]:
    """A title is narrower than the header, or has an empty line below it."""
    above = opening[: opening.index(header)]
    is_set_off = bool(above) and above[-1].number < header.number - 1
    return [line for line in above if line.filled >= header.filled and not is_set_off]


def _names(header: Sequence[str]) -> list[str]:
    """A column with no name goes by its letter, as in a spreadsheet."""
    names: list[str] = []
    for at, cell in enumerate(header[: limits.COLUMNS + 1]):
        letter = ascii_uppercase[at // 26 - 1] * (at >= 26) + ascii_uppercase[at % 26]
        name = " ".join(without_private(cell).split())[: 2 * _LONGEST_NAME] or letter
        names.append(f"{name} ({letter})" if name in names else name)
    return names


def _guessed(names: Sequence[str]) -> dict[str, str]:
    is_ours = {"type", "id", "status"} <= set(names)
    columns = {
        name: name if is_ours and name in OWN_FIELDS else field_called(name) for name in names if name != CONTINUED
    }
    if is_ours:
        return columns | dict.fromkeys(columns.keys() & {"name"}, "")
    return dict.fromkeys(columns, "text") if len(columns) == 1 else columns


def _by_name(names: Sequence[str], line: Line) -> dict[str, str]:
    if line.problem:
        raise Unreadable(line.problem)
    cells = [kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(cell)) else unescaped(cell) for cell in line.cells]
    named = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
    if CONTINUED in named and "text" in named:
        del named[CONTINUED]
        named["text"] += "".join(cells[names.index(CONTINUED) :] if names[-1] == CONTINUED else ())
    elif "".join(cells[len(names) :]).strip():
        message = _("It has more cells than the header has columns. Put quotation marks around a text with a comma.")
        raise Unreadable(message)
    return {name: cell.strip() for name, cell in named.items()}
