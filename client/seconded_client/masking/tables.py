"""A secret in a table, where its name is the heading of its column or the first cell of its row."""

from collections.abc import Iterator

from seconded_client.masking import appearance
from seconded_client.masking.names import Kind, Name, fits
from seconded_client.masking.text import REACH, Span, Text, compiled, holds
from seconded_client.masking.values import Value, value_of

# Markdown and psql; a spreadsheet's paste; CSV; columns lined up with spaces.
_CELLS = {
    "|": r"[^|│\n]*",
    "│": r"[^|│\n]*",
    "\t": r"[^\t\n]*",
    ",": r"[^,\n]*",
    ";": r"[^;\n]*",
    "  ": r"\S+(?: \S+)*",
}


def find(text: Text, names: list[Name]) -> Iterator[Span]:
    read_up_to: dict[int, int] = {}
    for name in names:
        if text.at(name.end, r"""["'`*]{0,2}(?: ?[(（][^()\n]{1,20}[)）])?(?: *[|│\t,;)]|  | *\r?\n)"""):
            yield from (value.span for value in _in_a_table(text, name, read_up_to))
            if "insert" in text.words:
                yield from (value.span for value in _inserted(text, name))


def _in_a_table(text: Text, name: Name, read_up_to: dict[int, int]) -> Iterator[Value]:
    start, end = text.line_start(name.start), text.line_end(name.end)
    separator = next((each for each in _CELLS if each in text.raw[start:end].strip(" ")), "")
    if not separator or end - start >= REACH:
        return
    cells = _cells(text, start, end, separator)
    column = next((at for at, cell in enumerate(cells) if cell.start <= name.start < cell.end), None)
    if column is None or sum(bool(cell.text) for cell in cells) < 2 or len(cells[column].text) > len(name.text) + 25:
        return
    if separator == "|" and holds(
        r"[=\\]", text.raw[start : name.start]
    ):  # A union of types, or a choice in a pattern.
        return
    if separator in "|│\t" and column + 1 < len(cells) and _is_secret(name, cells[column + 1]):
        yield cells[column + 1]
        return
    is_code = separator in (",", ";", "  ") and holds(r"""[=(){}:]|[,;] |^\s+["']|[,;]\r?$""", text.raw[start:end])
    if is_code or read_up_to.get(column, 0) > end:
        return
    while text.raw.startswith("\n", end):
        start, end = end + 1, text.line_end(end + 1)
        row = _cells(text, start, end, separator)
        if len(row) == len(cells):
            if _is_secret(name, row[column]):
                yield row[column]
        elif not holds(r"^[ +|:─┼├┤=-]{3,}\r?$", text.raw[start:end]):
            break
    read_up_to[column] = start


def _is_secret(name: Name, cell: Value) -> bool:
    is_number = name.kind is Kind.PIN or (cell.text.isdigit() and len(cell.text) >= 6)
    return fits(name, cell) and (is_number or appearance.is_lettered_password(cell))


def _cells(text: Text, start: int, end: int, separator: str) -> list[Value]:
    cells = []
    while start <= end and (cell := compiled(_CELLS[separator]).search(text.raw, start, end)):
        inner = cell[0].strip(" \r").removeprefix("**").removesuffix("**").strip("`\"'")
        first = cell.start() + cell[0].find(inner)
        cells.append(value_of(text.raw, (first, first + len(inner)), '"'))
        start = cell.end() + 1
    return cells


def _inserted(text: Text, name: Name) -> Iterator[Value]:
    """INSERT INTO users (name, password) VALUES (…)"""
    columns = compiled(r"insert\s+into\s+\S+\s*\(([^()]*)$").search(
        text.lowered, max(name.start - REACH, 0), name.start
    )
    if not columns or not (found := text.at(name.end, r"[^()]*\)\s*values")):
        return
    skipped = rf"\s*,?\s*\((?:(?:'[^']*'|\w+\([^()]*\)|[^,'()]++|\s)+?,){{{min(columns[1].count(','), 20)}}}"
    position = found.end()
    while row := text.at(position, rf"{skipped}\s*(?:\w+\()?'([^']*)'[^)]*\)+"):
        if _is_secret(name, value := value_of(text.raw, row.span(1), "'")):
            yield value
        position = row.end()
