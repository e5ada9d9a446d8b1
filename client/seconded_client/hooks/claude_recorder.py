"""Records Claude Code from its transcript, and from the payloads only what the transcript does not have yet.

The transcript lags, so a message can come both ways. Only its words tell that it is the same one.
"""

import os
from typing import BinaryIO

from seconded_client.hooks import events, transcript
from seconded_client.hooks.agents import Call, Moment
from seconded_client.hooks.deadline import Deadline
from seconded_client.hooks.errors import ErrorList, HookError
from seconded_client.hooks.events import Event
from seconded_client.hooks.recorder import Recorder, now
from seconded_client.hooks.session_notes import SessionNotes
from seconded_client.hooks.storage import digest
from seconded_client.moves import declared_in

# How far behind the end of the file reading may start, and how far behind it tools are still worth the time.
MAX_BACKLOG = 32_000_000
MAX_TOOL_BACKLOG = 1_000_000
_MAX_AHEAD, _MAX_COVERED, _MAX_LINES, _ANCHOR_BYTES = 20, 200, 2_000, 256


class ClaudeRecorder(Recorder):
    def __init__(
        self, call: Call, notes: SessionNotes, context: dict[str, str], deadline: Deadline, errors: ErrorList
    ) -> None:
        super().__init__(call, notes, context)
        self._deadline = deadline
        self._troubles = errors
        self._is_readable = False
        self._is_behind = False
        self._unanswered: list[str] = []

    def record(self) -> None:
        path, notes = self.call.text("transcript_path"), self.notes
        is_start = self.call.moment is Moment.START
        # What a resumed or forked session opens with was said elsewhere, in a context that is no longer known.
        has_history = is_start and self.call.text("source") in ("resume", "fork") and notes.context is None
        if file := transcript.opened(path):
            with file:
                self._is_readable = True
                self._follow(file, path, skip=has_history)
        else:
            notes.transcript = notes.transcript or path  # It may appear only during the first turn.
            notes.since = now() if has_history else notes.since
        if self.call.moment not in (Moment.TOOL, Moment.COMPACT) and not self._is_behind:
            self._release()
        super().record()

    def prompt(self) -> None:
        self.notes.reply = []
        for event in events.message("user", self.call.text("prompt")):
            if _lines(event) == self._unanswered:
                return
            if not self.is_from_a_person:
                self._expect(event)
                return
            self._release()
            self.notes.held = self.stamped(event, self.turn) | {"context": self.context | self.trail.as_context()}
            if not self._is_readable:
                self._release()

    def reply(self, text: str) -> None:
        for event in [] if self._is_behind else events.message("assistant", text):
            lines, known = _lines(event), self.notes.reply
            # Each block of a message is a line of the transcript, so its beginning may be there without its end.
            shown = next(n for n in range(min(len(lines), len(known)), -1, -1) if known[len(known) - n :] == lines[:n])
            if shown < len(lines):
                pieces = event["text"].splitlines()
                first = [number for number, piece in enumerate(pieces) if piece.strip()][shown]
                rest = event | {"text": "\n".join(pieces[first:])}
                self.add(self.stamped(rest, self.turn))
                self._expect(rest)
                self.notes.reply = lines

    def tool(self) -> None:
        if not self._is_readable:
            super().tool()

    def _follow(self, file: BinaryIO, path: str, *, skip: bool) -> None:
        notes, size = self.notes, os.fstat(file.fileno()).st_size
        if notes.offset and _anchor(file, notes.offset) != notes.anchor:
            notes.offset, notes.since = 0, notes.latest if path == notes.transcript else ""
        notes.transcript = path
        if size - notes.offset > MAX_BACKLOG and not skip:
            self._troubles.append(HookError("dropped", "The transcript was too long, and its beginning was not read."))
        notes.offset = size if skip else max(notes.offset, size - MAX_BACKLOG)
        file.seek(notes.offset)
        for line in transcript.read(file, tools_from=size - MAX_TOOL_BACKLOG, trail=self.trail):
            for event in line.events:
                self._take(event)
            notes.offset = line.end
            if self.is_full:
                self._checkpoint(file)
            if line.end < size and not self._deadline.left():
                self._is_behind = True
                self._troubles.append(HookError("timeout", "Part of the transcript is left for the next hook to read."))
                break
        notes.anchor = _anchor(file, notes.offset)

    def _checkpoint(self, file: BinaryIO) -> None:
        self.flush()
        self.notes.anchor = _anchor(file, self.notes.offset)
        self.notes.save()

    def _take(self, event: Event) -> None:
        notes, role, time = self.notes, event.get("role"), event.get("occurred_at", "")
        if (time and time < notes.since) or event["id"] in notes.covered:
            return
        notes.latest = max(notes.latest, time)
        lines = _lines(event) if role else []
        self._unanswered = []
        if role and self._was_expected(role, lines):
            notes.covered = [*notes.covered, event["id"]][-_MAX_COVERED:]
            return
        if role == "user":
            self._begin_turn(lines)
        notes.reply = [*notes.reply, *lines][-_MAX_LINES:] if role == "assistant" else []
        self.add(event)

    def _begin_turn(self, lines: list[str]) -> None:
        notes = self.notes
        self.trail.give_up_waiting()
        if notes.held:
            notes.context, notes.held = declared_in(notes.held["context"]), None
        elif self.call.moment is not Moment.START or notes.context is None:
            notes.context, self._unanswered = self.context, lines

    def _release(self) -> None:
        """Stop waiting for the transcript to show a prompt."""
        if held := self.notes.held:
            self.notes.held = None
            self.add(held)
            self._expect(held)

    def _expect(self, event: Event) -> None:
        self.notes.ahead = [*self.notes.ahead, {"role": event["role"], "lines": _lines(event)}][-_MAX_AHEAD:]

    def _was_expected(self, role: str, lines: list[str]) -> bool:
        for number, expected in enumerate(self.notes.ahead):
            if expected["role"] == role and expected["lines"][: len(lines)] == lines:
                rest = expected["lines"][len(lines) :]
                # The transcript is in order, so those before this one will never come.
                self.notes.ahead[: number + 1] = [expected | {"lines": rest}] if rest else []
                return True
        return False


def _anchor(file: BinaryIO, offset: int) -> str:
    length = min(offset, _ANCHOR_BYTES)
    return digest(os.pread(file.fileno(), length, offset - length).hex())


def _lines(event: Event) -> list[str]:
    return [digest(line.strip())[:8] for line in event["text"].splitlines() if line.strip()][:_MAX_LINES]
