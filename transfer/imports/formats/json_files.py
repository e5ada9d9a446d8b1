"""JSON and JSON Lines: our export, mem0's, the MCP reference memory file, Claude Code's transcripts, or plain rows."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from governance.api.parsers import deeper_than
from seconded_client.hooks import transcript
from transfer.exports.choices import FORMAT_VERSION, Format
from transfer.imports import limits
from transfer.imports.formats.contents import Conversation, FileWarning, Found, LeftOut, Location, Row, Unreadable
from transfer.imports.formats.fields import OWN_TYPES, as_written, field_called, is_own_id, read_object
from transfer.imports.formats.private_spans import spans_dropped_from, without_private_spans

_DECODER = json.JSONDecoder(parse_float=as_written, parse_constant=str)
_BETWEEN = re.compile(r"[\s,:]*")
_WRAPPERS = ("results", "memories", "items", "data", "records", "entries", "entities", "relations")
_MEM0_LABELS = {
    "user_id": "user_id",
    "agent_id": "agent_id",
    "app_id": "app_id",
    "run_id": "run_id",
    "session_id": "run_id",
}
_MEM0_DEFAULT_PAGE = 20


class _Value(NamedTuple):
    line: int
    value: Any


def read_json(path: str, text: str, *, to_memory: bool) -> Iterator[Found]:
    if not text.strip():
        raise Unreadable(_("The file is empty. Add some text, or leave the file out."))
    values, outer = _values(text)
    objects = [each for each in values if isinstance(each.value, dict)]
    if any(_is_a_turn(each.value) for each in objects):
        yield _transcript(path, text, objects)
        values = [each for each in values if isinstance(each.value, Unreadable)]
    elif not values:
        yield LeftOut(Location(path), _("It has no rows."))
    yield from (FileWarning(path, message) for message in _cautions([each.value for each in values], outer))
    sessions: dict[str, list[tuple[int, Mapping[str, Any]]]] = {}
    for line, value in values:
        try:
            _require_readable(value)
            kept = value if _is_ours(value) else without_private_spans(value)
            if kept != value:
                yield spans_dropped_from(path)
            yield from _found_in(kept, Location(path, line), sessions, to_memory=to_memory)
        except Unreadable as error:
            yield LeftOut.because(error, Location(path, line))


def require_known_version(version: object) -> None:
    if str(version) not in map(str, range(1, FORMAT_VERSION + 1)):
        message = _("It is in export format %(theirs)s, and this server reads up to %(ours)d. Upgrade the server.")
        raise Unreadable(message % {"theirs": str(version)[:20], "ours": FORMAT_VERSION})


def _values(text: str) -> tuple[list[_Value], Mapping[str, Any]]:
    """The file's rows, and the object that wraps them if one does. A row that is not JSON is an `Unreadable`."""
    try:
        whole = _parsed(text)
    except Unreadable:
        lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
        # In an indented document, an object never starts and ends on a line of its own, unindented.
        if not any(line.startswith("{") and line.rstrip(" ,").endswith("}") for _at, line in lines[:100]):
            raise
        return [_Value(at, _parsed_or_not(line)) for at, line in lines[: limits.ITEMS + 3]], {}
    start = len(text) - len(text.lstrip())
    if isinstance(whole, list):
        return _with_lines(text, _starts(text, start), whole), {}
    lists = [name for name in whole if name in _WRAPPERS] if isinstance(whole, dict) and "type" not in whole else []
    if not (lists := [name for name in lists if isinstance(whole[name], list)]):
        return _with_lines(text, [start], [whole]), {}
    starts = _starts(text, start)
    at = {_DECODER.raw_decode(text, key)[0]: value for key, value in zip(starts[::2], starts[1::2], strict=True)}
    return [each for name in lists for each in _with_lines(text, _starts(text, at[name]), whole[name])], whole


def _parsed(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError as error:
        message = _("This is not valid JSON, at column %(column)d: %(cause)s.")
        raise Unreadable(
            message % {"column": error.colno, "cause": error.msg.removesuffix(" at")}, error.lineno
        ) from None
    except ValueError:
        raise Unreadable(_("It holds a number that is too long.")) from None


def _parsed_or_not(line: str) -> Any:
    try:
        return _parsed(line.rstrip(" ,"))
    except Unreadable as error:
        return Unreadable(str(error))


def _starts(text: str, opening: int) -> list[int]:
    """Where each element of a valid array starts, or each key and value of an object."""
    starts: list[int] = []
    position = opening + 1
    while text[position := _after(text, position)] not in "]}" and len(starts) < 2 * limits.ITEMS:
        starts.append(position)
        position = _DECODER.raw_decode(text, position)[1]
    return starts


def _after(text: str, position: int) -> int:
    gap = _BETWEEN.match(text, position)
    return gap.end() if gap else position


def _with_lines(text: str, starts: Sequence[int], values: Sequence[Any]) -> list[_Value]:
    found, line, before = [], 1, 0
    for start, value in zip(starts, values, strict=False):
        line, before = line + text.count("\n", before, start), start
        found.append(_Value(line, value))
    return found


def _is_a_turn(value: Mapping[str, Any]) -> bool:
    return value.get("type") in ("user", "assistant") and isinstance(value.get("message"), dict)


def _transcript(path: str, text: str, objects: Sequence[_Value]) -> Conversation:
    names = (each.value.get("sessionId") for each in objects)
    name = next((name for name in names if name and isinstance(name, str)), PurePosixPath(path).stem)
    numbers: Iterable[int] = count(1)
    if text.lstrip().startswith("["):
        text, numbers = "".join(f"{json.dumps(each.value)}\n" for each in objects), [each.line for each in objects]
    lines = zip(numbers, transcript.read(io.BytesIO(text.encode(errors="replace"))), strict=False)
    return Conversation(Location(path), name, [(number, event) for number, line in lines for event in line.events])


def _cautions(values: Sequence[Any], outer: Mapping[str, Any]) -> Iterator[str]:
    objects = [value for value in values if isinstance(value, dict)]
    for head in (each for each in objects if each.get("type") == "export"):
        require_known_version(head.get("format_version"))
        if head.get("format") == Format.JSONL and not any(each.get("type") == "end" for each in objects):
            yield _("Its last line is missing, so the export was cut short. Export it again to get the rest.")
    if outer.get("next"):
        yield _("It is one page of several. Import the other pages too.")
    elif len(objects) == _MEM0_DEFAULT_PAGE and all(map(_is_mem0s, objects)) and "next" not in outer:
        yield _("It has exactly 20 memories, which is where mem0's get_all stops unless it is given a larger top_k.")
    plain = (each for each in objects if each.get("type") not in (*OWN_TYPES, "export", "end") and not _is_known(each))
    unknown = {key[:40] for each in plain for key in each if not field_called(key)}
    around = (key for key in outer if key not in _WRAPPERS and outer[key])
    if unknown := unknown | {key[:40] for key in around if field_called(key) or isinstance(outer[key], list)}:
        yield _("These fields are not imported: %(names)s.") % {"names": ", ".join(sorted(unknown)[:20])}


def _require_readable(value: Any) -> None:
    if isinstance(value, Unreadable):
        raise value
    if deeper_than(limits.JSON_DEPTH, value):
        raise _too_deep()


def _is_ours(value: Any) -> bool:
    return isinstance(value, dict) and value.get("type") in OWN_TYPES and is_own_id(value.get("id"))


def _is_mem0s(value: Mapping[str, Any]) -> bool:
    return "memory" in value and "id" in value


def _is_known(value: Mapping[str, Any]) -> bool:
    return _is_mem0s(value) or "observations" in value or "relationType" in value


def _found_in(
    value: Any, location: Location, sessions: dict[str, list[tuple[int, Mapping[str, Any]]]], *, to_memory: bool
) -> Iterator[Found]:
    match value:
        case str():
            yield Row(location, read_object({"text": value}))
        case {"type": "export" | "end"}:
            pass
        case {"type": "session", "id": str(pk), "session": str(name)}:
            yield Conversation(location, name, sessions.setdefault(pk, []), agent=str(value.get("agent") or ""))
        case {"type": "event", "id": str(key), "of": str(session)} if session in sessions:
            sessions[session].append((location.line or 0, value | {"type": value.get("event"), "id": "", "key": key}))
        case {"type": "session" | "event"}:
            raise Unreadable(_("A session needs its “id” and “session”, and each event must follow its session."))
        case {"name": str(), "observations": list()}:
            yield from _entity(value, location, to_memory=to_memory)
        case {"from": str(one), "to": str(other), "relationType": str(relation)}:
            yield Row(location, read_object({"text": f"{one} {relation.replace('_', ' ')} {other}", "kind": "fact"}))
        case dict() if _is_mem0s(value):
            yield Row(location, _from_mem0(value))
        case dict():
            yield Row(location, read_object(value))
        case _:
            raise Unreadable(_("Each row must be a JSON object with a “text”."))


def _entity(entity: Mapping[str, Any], location: Location, *, to_memory: bool) -> list[Row]:
    """A fact for each observation, or one profile with them all."""
    name, kind = entity["name"], str(entity.get("entityType") or "")
    subject, said = f"{name} ({kind})" if kind else name, [str(each) for each in entity["observations"] if each]
    texts = [f"{subject}: {each}" for each in said] or [subject]
    facts = [read_object({"text": text, "kind": "fact", "tags": kind}) for text in texts]
    if to_memory:
        bare = zip(facts, said or [subject], strict=True)
        return [Row(location, fact, as_memories=[(None, text)]) for fact, text in bare]
    listed = "\n".join(f"- {each}" for each in said) or subject
    profile = read_object({"title": name, "text": listed, "kind": "profile", "tags": kind})
    return [Row(location, profile, as_memories=[(location.line, fact["text"]) for fact in facts])]


def _from_mem0(value: Mapping[str, Any]) -> dict[str, Any]:
    """Its labels stay, so that a program which moves to the mem0 gateway finds each user's memories."""
    labels = {label: value[name] for name, label in _MEM0_LABELS.items() if value.get(name) not in (None, "")}
    metadata = value.get("metadata")
    return read_object(value) | {"labels": labels, "metadata": metadata if isinstance(metadata, dict) else {}}


def _too_deep() -> Unreadable:
    return Unreadable(_("The JSON nests more than %(depth)d levels deep.") % {"depth": limits.JSON_DEPTH})
