"""Claude Code's transcripts, as events. It needs only an open file, so it serves an import as well as a hook."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from seconded_client.hooks import events
from seconded_client.hooks.events import Event
from seconded_client.hooks.session_notes import SessionNotes
from seconded_client.hooks.storage import digest
from seconded_client.hooks.trail import Trail
from seconded_client.speech import is_command

MAX_LINE = 16_000_000

_NOT_SPOKEN = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
# Other origins are other agents, plugins and background tasks.
_PEOPLE = ("human", "voice-call")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)")


class Line(NamedTuple):
    events: list[Event]
    end: int  # Where to go on from.


def opened(path: str) -> BinaryIO | None:
    try:
        file = Path(path).expanduser()
        return file.open("rb") if file.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None


def trail_now(notes: SessionNotes) -> Trail:
    """With the commands that no hook has read yet."""
    trail = Trail(notes.trail)
    if file := opened(notes.transcript):
        with file:
            file.seek(max(notes.offset, file.seek(0, 2) - MAX_LINE))
            for raw in file:
                if (b'"command"' in raw or trail.running) and (record := _parsed(raw)):
                    _follow_commands(record, trail)
    return trail


def read(file: BinaryIO, *, tools_from: int = 0, trail: Trail | None = None) -> Iterator[Line]:
    """From where the file stands, up to a last line that is still being written. Damaged lines give no events.

    Tool calls and results are left out before the offset `tools_from`, to get through a backlog quickly.
    A `trail` has followed every command up to and including the line that is yielded.
    """
    tools: dict[str, str] = {}
    while raw := file.readline(MAX_LINE):
        end = file.tell()
        if end < tools_from and b'"tool_result"' in raw and b'"text"' not in raw and not (trail and trail.running):
            yield Line([], end)
            continue
        record = _parsed(raw)
        if record is None and not raw.endswith(b"\n") and len(raw) < MAX_LINE:
            return
        if record and trail:
            _follow_commands(record, trail)
        yield Line(_events_of(record, tools if end >= tools_from else None) if record else [], end)


def _follow_commands(record: dict[str, Any], trail: Trail) -> None:
    message = record.get("message")
    content = message.get("content") if isinstance(message, dict) else None
    for block in content if isinstance(content, list) else ():
        match block:
            case {"type": "tool_use", "id": str(use), "input": arguments}:
                trail.start(use, events.command_in(arguments))
            case {"type": "tool_result", "tool_use_id": str(use)} if use in trail.running:
                trail.end(use, events.output_text(block.get("content")), failed=block.get("is_error") is True)


def _parsed(raw: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(raw.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _events_of(record: dict[str, Any], tools: dict[str, str] | None) -> list[Event]:
    record = _as_message(record)
    role, message = record.get("type"), record.get("message")
    if role not in ("user", "assistant") or not isinstance(message, dict) or any(map(record.get, _NOT_SPOKEN)):
        return []
    content = message.get("content")
    listed = content if isinstance(content, list) else [{"type": "text", "text": content}]
    blocks = [block for block in listed if isinstance(block, dict)]
    # Joined first, because a private span may open in one block and close in another.
    texts = [text for block in blocks if block.get("type") == "text" and isinstance(text := block.get("text"), str)]
    if role == "user":
        texts = [text for text in texts if _is_from_a_person(record) and not is_command(text)]
    found = dict(enumerate(events.message(role, "\n".join(texts))))
    if tools is not None:
        found |= {number: event for number, block in enumerate(blocks, 1) if (event := _tool_event(block, tools))}

    uuid, time = record.get("uuid"), record.get("timestamp")
    if not (isinstance(uuid, str) and re.fullmatch(r"[!-~]{1,100}", uuid)):
        uuid = digest(json.dumps(record))
    when = {"occurred_at": time} if _is_time(time) else {}
    return [{"id": f"{uuid}:{number}" if number else uuid, **event, **when} for number, event in found.items()]


def _as_message(record: dict[str, Any]) -> dict[str, Any]:
    """A message that is typed while the agent works is written down as an attachment."""
    match record:
        case {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt} as queued} if queued.get(
            "commandMode"
        ) in (None, "prompt") and not queued.get("forwardedIntent"):
            marks = {name: queued[name] for name in ("isMeta", "origin") if queued.get(name)}
            uuid = queued.get("source_uuid") or record.get("uuid")
            return record | marks | {"type": "user", "uuid": uuid, "message": {"content": prompt}}
    return record


def _is_from_a_person(record: dict[str, Any]) -> bool:
    origin = record.get("origin")
    return not isinstance(origin, dict) or origin.get("kind") in _PEOPLE


def _is_time(value: object) -> bool:
    """For a time that cannot be, the server would refuse the whole event."""
    try:
        return isinstance(value, str) and bool(_TIME.fullmatch(value) and datetime.fromisoformat(value))
    except ValueError:
        return False


def _tool_event(block: dict[str, Any], tools: dict[str, str]) -> Event | None:
    if block.get("type") == "tool_use":
        tools[str(block.get("id"))] = str(block.get("name", ""))
        return events.tool_call(block.get("name"), block.get("input"))
    if block.get("type") == "tool_result":
        name = tools.pop(str(block.get("tool_use_id")), None)
        return events.tool_result(name, block.get("content"), is_error=block.get("is_error") is True)
    return None
