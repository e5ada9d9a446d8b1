"""A Markdown file for each memory, session and version. What has not changed is written the same, byte for byte."""

from collections.abc import Iterable, Iterator
from textwrap import indent

from django.utils.text import slugify

from transfer.exports.choices import FORMAT_VERSION
from transfer.exports.rows import Row, each_version
from transfer.exports.zip_stream import FileChunk, index, with_front_matter

_ONLY_IN_JSON_LINES = ("sightings", "history")
# A file's name has room for 255 bytes, and a character may take four.
_LONGEST_SLUG = 50


def file_chunks(head: Row, rows: Iterable[Row]) -> Iterator[FileChunk]:
    yield index({name: value for name, value in head.items() if name != "exported_at"})
    path = ""
    for row in rows:
        if row["type"] == "knowledge":
            yield from _versions(row)
        elif row["type"] == "event":
            yield FileChunk(path, _event(row))
        else:
            # Not named by its words, which a repository's history of names would keep after an erasure.
            folder = "memories" if row["type"] == "memory" else "sessions"
            path = f"{folder}/{row['occurred_at'][:10]}-{row['id']}.md"
            yield FileChunk(path, _file(row))


def _versions(entry: Row) -> Iterator[FileChunk]:
    current, *earlier = each_version(entry)
    slug = slugify(entry["title"], allow_unicode=True)[:_LONGEST_SLUG].strip("-_") or "entry"
    yield FileChunk(f"knowledge/{entry['collection']}/{slug}-{entry['id'][:8]}.md", _file(current))
    for version in earlier:
        yield FileChunk(f"versions/{entry['id']}/{version['version']}.md", _file(version))


def _file(row: Row) -> str:
    front = {name: value for name, value in row.items() if name not in ("text", *_ONLY_IN_JSON_LINES)}
    filled = {name: value for name, value in front.items() if value or name == "confidence"}
    return with_front_matter({"seconded": FORMAT_VERSION, **filled}, row.get("text", f"# {row.get('session')}"))


def _event(event: Row) -> str:
    """Quoted, so that nothing which was said can pass for another turn."""
    who = " ".join(filter(None, [event["role"] or event["event"].replace("_", " "), event["name"]]))
    said = f"\n{indent(event['text'], '> ', lambda line: True)}\n" if event["text"] else ""
    return f"\n## {who}, {event['occurred_at']}\n{said}"
