"""An export as one table."""

from collections.abc import Collection, Iterable, Iterator

from governance.files.spreadsheets import LONGEST_CELL, header, line
from transfer.exports.choices import Part
from transfer.exports.rows import Row, each_version

# What does not fit in a text's cell goes in the row's last cells.
CONTINUED = "text (continued)"

_COLUMNS = {
    Part.MEMORIES: "kind layer tags applies_when not_when occurred_at expires_at status temporary pinned context quote "
    "evidence confidence session speaker agent open echo labels metadata said",
    Part.KNOWLEDGE: "title kind tags applies_when not_when expires_at status collection restricted version trial "
    "signers auto_published published_at owner retraction triggers ask_first",
    Part.SESSIONS: "occurred_at context session agent of event role name",
}


def write(rows: Iterable[Row], parts: Collection[Part]) -> Iterator[bytes]:
    own = (name for part in Part if part in parts for name in _COLUMNS[part].split())
    columns = list(dict.fromkeys(["type", *["title"] * (Part.KNOWLEDGE in parts), "text", *own, "id"]))
    yield header([*columns, CONTINUED])
    for row in rows:
        for each in each_version(row) if row["type"] == "knowledge" else [row]:
            text = each.get("text", "")
            first, *rest = [text[at : at + LONGEST_CELL] for at in range(0, len(text), LONGEST_CELL)] or [""]
            cells = [first if name == "text" else each.get(name) for name in columns]
            yield line([*cells, *(rest or [""])])
