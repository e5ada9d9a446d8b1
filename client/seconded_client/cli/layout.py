"""Documents as text: tables and lists of fields that line up in any script."""

import shutil
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import accumulate
from textwrap import indent
from typing import Any

from seconded_client.cli.terminal import one_line
from seconded_client.types import Json

SHORT_ID = 8
NARROWEST_LAST_COLUMN = 30


def pick(document: Mapping[str, Any], names: str) -> Json:
    """Some of a document's fields, named with spaces between, in that order."""
    return {name: document[name] for name in names.split()}


def short(identifier: str) -> str:
    return identifier[:SHORT_ID]


def title_or_id(document: Mapping[str, Any]) -> str:
    """Its title, or its id where the title is not shown."""
    return f"“{document['title']}”" if document["title"] else short(document["id"])


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def sightings(total: int, independent: int, places: int) -> str:
    return f"{count(total, 'sighting')}, {independent} independent, {count(places, 'place')}"


def track_record(counts: Mapping[str, int] | None) -> str:
    labels = {"helped": "helped", "unconfirmed": "helped but unconfirmed", "failed": "failed", "outdated": "outdated"}
    return ", ".join(f"{counts[name]} {label}" for name, label in labels.items() if counts and counts[name])


def moment(time: str, *, with_zone: bool = False) -> str:
    return datetime.fromisoformat(time).astimezone().strftime("%Y-%m-%d %H:%M %Z" if with_zone else "%Y-%m-%d %H:%M")


def one_line_value(value: object) -> str:
    """Any JSON value, on one line."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.2f}"
        case list():
            return ", ".join(map(one_line_value, value))
        case {"id": _, "name": name}:
            return one_line_value(name)
        case dict():
            return ", ".join(f"{one_line_value(key)}={one_line_value(each)}" for key, each in value.items())
    return one_line(str(value))


def table(rows: Iterable[Mapping[str, Any]]) -> str:
    """A line for each row. Ids are cut to a prefix that commands accept, and the last column to the terminal."""
    rows = list(rows)
    if not rows:
        return ""
    lines = [[_label(name).upper() for name in rows[0]], *([_cell(*field) for field in row.items()] for row in rows)]
    widths = [max(map(width, column)) + 2 for column in zip(*lines, strict=True)][:-1]
    room = shutil.get_terminal_size().columns - sum(widths) if sys.stdout.isatty() else sys.maxsize
    return "\n".join(
        "".join(map(_padded, line, widths)) + _clipped(line[-1], max(room, NARROWEST_LAST_COLUMN)) for line in lines
    )


def fields(document: Mapping[str, Any]) -> str:
    """A line for each field that has a value, and for each further item of a list."""
    lines = [
        ("" if position else _label(name), text)
        for name, value in document.items()
        for position, item in enumerate(value if isinstance(value, list) else [value])
        if (text := _value(name, item))
    ]
    margin = max((width(label) for label, _text in lines), default=0) + 2
    return "\n".join(_padded(label, margin) + text for label, text in lines)


def indented(text: str, margin: int = 2) -> str:
    return indent(text, " " * margin)


def hanging(marker: str, *parts: str) -> str:
    """Parts under one marker. Their lines are indented, so that no text can pass for a heading or another item."""
    margin = width(marker) + 1
    return f"{marker} " + indented("\n".join(filter(None, parts)), margin).removeprefix(" " * margin)


def section(heading: str, *parts: str) -> str:
    body = "\n".join(filter(None, parts))
    return body and f"{one_line(heading)}\n{indented(body)}"


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def width(text: str) -> int:
    """How many columns a terminal gives it."""
    visible = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)


def _label(name: str) -> str:
    return one_line(name).removesuffix("_at").replace("_", " ")


def _value(name: str, value: Any) -> str:
    return moment(value) if value and name.endswith("_at") else one_line_value(value)


def _cell(name: str, value: Any) -> str:
    return (short(one_line_value(value)) if name == "id" else _value(name, value)) or "-"


def _padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def _clipped(text: str, columns: int) -> str:
    if width(text) <= columns:
        return text
    return text[: sum(used < columns for used in accumulate(map(width, text)))] + "…"
