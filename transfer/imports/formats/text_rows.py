"""What a Markdown or plain text file becomes: one entry, one memory, or a memory for each note in it."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import PurePosixPath
from typing import Any

from django.utils.translation import gettext as _

from seconded_client.privacy import without_private
from seconded_client.rule_files import is_a_cursor_rule
from transfer.exports.skills import END_OF_TERMS
from transfer.imports.formats import front_matter
from transfer.imports.formats.contents import Found, LeftOut, Location, Row, Unreadable
from transfer.imports.formats.cursor_rules import with_globs_as_triggers
from transfer.imports.formats.dates import read_date
from transfer.imports.formats.decoding import with_plain_spaces
from transfer.imports.formats.fields import TEMPORARY_MARK, read_object
from transfer.imports.formats.json_files import require_known_version
from transfer.imports.formats.markdown import Document, read_markdown, trimmed
from transfer.imports.formats.notes import Note, is_a_list, notes_in
from transfer.imports.formats.private_spans import spans_dropped_from

_LASTING = {"layer": "semantic"}
_PERSONA = {"kind": "profile", "tags": ["persona"]}
# The files in which agents keep notes, and what each says about its notes.
_AGENTS_FILES: dict[str, dict[str, Any]] = {
    "memory": {"kind": "fact"},
    "user": {"kind": "preference"},
    **dict.fromkeys(["soul", "identity"], _PERSONA),
    **dict.fromkeys(["claude", "claude.local", "agents", "agents.override", "gemini", "tools", "heartbeat"], _LASTING),
}
_AUTO_MEMORY_KINDS = {"user": "preference", "feedback": "correction", "project": "fact", "reference": "fact"}
_LISTS = ("tags", "applies_when", "not_when")
# What our export leaves out of the front matter is empty, and not merely unsaid.
_EMPTY = dict.fromkeys(
    [*_LISTS, "quote", "context", "evidence", "expires_at", "temporary", "trial", "triggers", "ask_first"]
)

_DAILY = re.compile(r"(\d{4}-\d\d-\d\d)(?:[-_ ].*)?")
_INDEX_LINE = re.compile(r"\**\[[^\]\n]+\]\((?P<file>[^):\s]+\.md)\)[^\n]*")
_UNFILLED = re.compile(r"\*\*[^*\n]+[:：]\*\*\s*(?:[_*]\(.*\)[_*])?", re.DOTALL)


def read_text(path: str, text: str, *, to_memory: bool, remark: str = "") -> Iterator[Found]:
    if ours := _from_our_export(text):
        yield Row(Location(path), read_object(ours), is_whole_file=True)
        return
    if (kept := without_private(text, keep_lines=True)) != text:
        yield spans_dropped_from(path)
        if not kept.strip():
            yield LeftOut(Location(path), _("All of it is marked as private."))
            return
    kept = with_globs_as_triggers(kept) if is_a_cursor_rule(PurePosixPath(path)) else kept
    document = read_markdown(path, with_plain_spaces(kept))
    yield from _as_memories(path, document, remark) if to_memory else [_as_entry(path, document, remark)]


def read_notes(path: str, text: str) -> list[Row]:
    """A part of a file in which an agent keeps its notes. However short, it is no document."""
    document = read_markdown(path, with_plain_spaces(text))
    found = _as_memories(path, document, "", holds_notes=not _auto_memory_kind(document))
    return [each for each in found if isinstance(each, Row)]


def _as_entry(path: str, document: Document, remark: str) -> Row:
    is_described = _stem(path) == "skill" or is_a_cursor_rule(PurePosixPath(path)) or _auto_memory_kind(document)
    body = _described(document, document.body) if is_described else document.body
    of_an_entry = read_object(document.front.plain("signers", "triggers", "ask_first"))
    fields = _fields_of(path, document) | of_an_entry | {"title": document.title, "text": body}
    wordings = [(None, _as_one_text(document)), *_notes_of(path, document)]
    return Row(Location(path), fields, is_whole_file=True, remark=remark, as_memories=wordings)


def _as_memories(path: str, document: Document, remark: str, *, holds_notes: bool = False) -> Sequence[Found]:
    location, fields = Location(path), _fields_of(path, document)
    if re.search(r"(?:^|/)memory/imports/", path):
        return [LeftOut(location, _("It is OpenClaw's copy of another agent's memory. Import the original."))]
    shared, problem = _about_a_memory(document)
    if not (holds_notes or _holds_notes(_stem(path), document)):
        fields |= shared | {"text": _as_one_text(document)}
        notes = _notes_of(path, document)
        return [Row(location, fields, is_whole_file=True, remark=problem or remark, as_memories=notes)]
    fields = _said_by_its_name(path, fields) | shared
    found = [_as_row(path, note, fields, problem or remark) for note in notes_in(document.text, _day_of(_stem(path)))]
    return found or [LeftOut(location, _("It has nothing but headings."))]


def _notes_of(path: str, document: Document) -> list[tuple[int | None, str]]:
    return [(note.line, text) for note in notes_in(document.text) for text in (note.said, _text_of(note, path))]


def _as_one_text(document: Document) -> str:
    title = document.front.text("title", "标题")
    return _described(document, f"# {title}\n\n{document.body}" if title else trimmed(document.text))


def _text_of(note: Note, path: str) -> str:
    return ": ".join(filter(None, [_whom_it_is_about(path), note.text]))


def _stem(path: str) -> str:
    return PurePosixPath(path).stem.casefold()


def _whom_it_is_about(path: str) -> str:
    """An agent that serves several people keeps a folder for each."""
    folder = re.search(r"(?:^|/)users/([^/]+)/[^/]+$", path)
    return folder[1] if folder else ""


def _from_our_export(text: str) -> dict[str, Any] | None:
    if "seconded:" not in text:
        return None
    front, body = front_matter.split(text)
    if version := front.text("seconded"):
        require_known_version(version)
        return _EMPTY | front.plain() | {"text": trimmed(body)}
    if (kept := front.within("metadata").text("seconded")) and END_OF_TERMS in body:
        try:
            return {**json.loads(kept), "type": "knowledge", "kind": "procedure"} | {
                "text": trimmed(body.partition(END_OF_TERMS)[2])
            }
        except (TypeError, ValueError, RecursionError) as error:
            raise Unreadable(_("Its metadata is damaged. Export the skill again.")) from error
    return None


def _fields_of(path: str, document: Document) -> dict[str, Any]:
    fields = {name: list(getattr(document, name)) for name in _LISTS} | {"expires_at": document.expires_at}
    given = {name: value for name, value in fields.items() if document.front.gives(name)}
    kind = "procedure" if _stem(path) == "skill" else document.kind
    return given | {"kind": kind} | read_object(document.front.plain("temporary", "env", "status"))


def _holds_notes(stem: str, document: Document) -> bool:
    if stem in _AGENTS_FILES or _DAILY.fullmatch(stem):
        return True
    is_one_thing = stem == "skill" or document.kind in ("procedure", "case") or _auto_memory_kind(document)
    return not is_one_thing and is_a_list(document.text)


def _auto_memory_kind(document: Document) -> str | None:
    return _AUTO_MEMORY_KINDS.get(document.front.text("type") or document.front.within("metadata").text("type"))


def _described(document: Document, body: str) -> str:
    description = document.front.text("description")
    return body if description.casefold().rstrip(".。") in body.casefold() else f"{description}\n\n{body}"


def _about_a_memory(document: Document) -> tuple[dict[str, Any], str]:
    """What its front matter adds, and what was wrong with its date. A memory can do without one."""
    front, nested = document.front, document.front.within("metadata")
    fields = read_object(front.plain("quote", "confidence", "layer", "session"))
    if front.text("context") != "fork":  # In a skill, that says how it is run.
        fields |= read_object(front.plain("context"))
    given = {"kind": _auto_memory_kind(document), "session": nested.text("originsessionid")}
    given["session"] = given["session"] or front.text("originsessionid")
    fields |= {name: value for name, value in given.items() if value}
    try:
        return fields | read_object(nested.plain("occurred_at") | front.plain("occurred_at")), ""
    except Unreadable as error:
        return fields, _without_a_date(str(error))


def _said_by_its_name(path: str, fields: dict[str, Any]) -> dict[str, Any]:
    usual = _AGENTS_FILES.get(_stem(path), {})
    if other := _whom_it_is_about(path):
        usual = {"kind": "profile", "speaker": other}  # Not the importer's own preferences.
    tags = [*fields.get("tags", []), *usual.get("tags", [])]
    return fields | usual | {"kind": fields["kind"] or usual.get("kind"), "tags": tags}


def _day_of(stem: str) -> date | None:
    try:
        return read_date(daily[1]) if (daily := _DAILY.fullmatch(stem)) else None
    except Unreadable:
        return None


def _as_row(path: str, note: Note, shared: dict[str, Any], remark: str) -> Found:
    location, said = Location(path, note.line), note.annotations
    if said.get("status") == "superseded":
        return LeftOut(location, _("It is marked as superseded."))
    if _stem(path) == "memory" and (link := _INDEX_LINE.fullmatch(note.said)):
        return LeftOut(location, _("It only points to %(file)s, which holds the memory.") % {"file": link["file"]})
    if _UNFILLED.fullmatch(note.said):
        return LeftOut(location, _("It has not been filled in."))
    fields = shared | {"text": _text_of(note, path)}
    fields["tags"] = [*shared["tags"], *read_object({"tags": said.get("trigger")})["tags"]]
    if note.day:
        fields["occurred_at"] = note.day
    if said.get("project"):
        fields["context"] = {**shared.get("context", {}), "project": said["project"]}
    if TEMPORARY_MARK.match(note.said) or any(map(TEMPORARY_MARK.search, note.under)):
        fields["temporary"] = True
    remark = _without_a_date(note.remark) if note.remark else remark
    return Row(location, fields, remark=remark, as_memories=[(None, note.said)])


def _without_a_date(cause: str) -> str:
    return _("Its date is left out. %(cause)s") % {"cause": cause}
