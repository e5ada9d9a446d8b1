"""CSV that Excel opens by a double click, with every text still a text."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable
from typing import Any

# Excel breaks a row apart at a cell of over 32,767 UTF-16 units.
LONGEST_CELL = 16_000

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# What a spreadsheet would run as a formula, or would turn into a number, a date or a truth value.
_NOT_TAKEN_AS_TEXT = re.compile(
    rf"""'*+(?: \s*+[-=+@＝＋－＠]
        | (?=.{{1,40}}\Z) (?=.*\d) (?:[-\d\s.,:/%$€£¥￥()+e年月日]|[ap]m|{_MONTH})+\Z
        | (?:true|false|\#[a-z/0]+[!?]?)\Z
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def header(columns: Iterable[str]) -> bytes:
    # Without the mark, Excel reads the file in the system's code page.
    return codecs.BOM_UTF8 + line(columns)


def line(values: Iterable[Any]) -> bytes:
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_ALL).writerow(map(_cell, values))
    return written.getvalue().encode()


def unescaped(text: str) -> str:
    """A cell's text, without the apostrophe that kept it a text."""
    return text[1:] if text.startswith("'") and _NOT_TAKEN_AS_TEXT.match(text) else text


def _cell(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return str(value)
        case _ if not value:
            return ""
        case [str(), *_]:
            return _cell("\n".join(value))
        case str():
            text = value if len(value) <= LONGEST_CELL else f"{value[:LONGEST_CELL]}…"
            return f"'{text}" if _NOT_TAKEN_AS_TEXT.match(text) else text
    return _cell(json.dumps(value, ensure_ascii=False))
