"""Turns one run of a hook into events in the spool, each with the context that held when it happened."""

import json
import os
import re
import time
from contextlib import suppress

from seconded_client.hooks import events, spool
from seconded_client.hooks.agents import Call, Moment
from seconded_client.hooks.events import Event
from seconded_client.hooks.session_notes import SessionNotes
from seconded_client.hooks.storage import digest
from seconded_client.hooks.trail import Trail
from seconded_client.speech import is_command

_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")
_FAILURE_FIELDS = ("error", "is_error", "isError", "exit_code", "exitCode")


class Recorder:
    """Takes everything from the payloads."""

    def __init__(self, call: Call, notes: SessionNotes, context: dict[str, str]) -> None:
        self.call = call
        self.notes = notes
        self.context = context
        self.trail = Trail(notes.trail)
        self.messages: list[str] = []  # The latest of this run, which the server does not have yet.
        self._batch: list[Event] = []
        self._size = 0

    def record(self) -> None:
        call, notes = self.call, self.notes
        notes.parent, notes.active_at = os.getppid(), time.time()
        notes.folder = "" if call.moment is Moment.END else notes.folder or str(call.folder or "/")
        match call.moment:
            case Moment.START if call.text("source") != "compact":
                self.notes.context = self.context
                self.change("started")
            case Moment.PROMPT:
                self.prompt()
                self.notes.context = self.context
            case Moment.TOOL:
                self.tool()
            case Moment.REPLY:
                self.reply(call.text("text"))
            case Moment.STOP:
                self.reply(call.text("last_assistant_message", "prompt_response"))
                self.change("stopped")
            case Moment.COMPACT:
                self.change("compacted")
            case Moment.END:
                self.change("reset" if call.text("reason") == "clear" else "ended")
        self.flush()

    @property
    def is_from_a_person(self) -> bool:
        prompt = self.call.text("prompt")
        is_typed = self.call.text("source") in ("", "user", "sdk")
        return is_typed and not is_command(prompt) and not _SLASH_COMMAND.match(prompt)

    def prompt(self) -> None:
        if self.is_from_a_person:
            for event in events.message("user", self.call.text("prompt")):
                self.add(self.stamped(event, self.turn) | {"context": self.context | self.trail.as_context()})

    def reply(self, text: str) -> None:
        for event in events.message("assistant", text):
            self.add(self.stamped(event, self.turn))

    def tool(self) -> None:
        payload, use = self.call.payload, self.call.text("tool_use_id")
        name, output = payload.get("tool_name"), payload.get("tool_response", payload.get("tool_output"))
        if self.call.is_tool_failure:
            output = self.call.text("error_message", "error", "failure_type")
        elif self.call.agent == "cursor":  # It gives the result as JSON in a string.
            with suppress(ValueError, RecursionError):
                output = json.loads(self.call.text("tool_output"))
        failed = self.call.is_tool_failure or (isinstance(output, dict) and any(map(output.get, _FAILURE_FIELDS)))
        self.trail.start(use, events.command_in(payload.get("tool_input")))
        self.add(self.stamped(events.tool_call(name, payload.get("tool_input")), use))
        self.trail.end(use, events.output_text(output), failed=failed)
        self.add(self.stamped(events.tool_result(name, output, is_error=failed), use))

    def change(self, name: str) -> None:
        if self.notes.last_state != name:
            self.add(self.stamped(events.state(name)))

    @property
    def turn(self) -> str:
        return self.call.text("turn_id", "generation_id", "prompt_id", "timestamp")

    def stamped(self, event: Event, occasion: str = "") -> Event:
        """Where the agent names the occasion, a hook that is run twice makes the same id twice."""
        identity = digest(occasion, repr(event)) if occasion else os.urandom(10).hex()
        return {"id": identity, **event, "occurred_at": now()}

    def add(self, event: Event) -> None:
        """Unless it has its own, an event takes the context of its turn's prompt, and the moves made until now."""
        declared = self.context if self.notes.context is None else self.notes.context
        self._batch.append({"context": declared | self.trail.as_context(), **event})
        self._size += len(event.get("text", "").encode())
        if event["type"] == "message":
            self.messages = [*self.messages[-2:], event["text"]]
        self.notes.last_state = event["name"] if event["type"] == "state" else ""

    @property
    def is_full(self) -> bool:
        return len(self._batch) >= spool.BATCH_EVENTS or self._size >= spool.BATCH_BYTES

    def flush(self) -> None:
        if self._batch:
            spool.add(self.call.agent, self.notes.destination, self.call.session, self._batch)
        self._batch, self._size = [], 0


def now() -> str:
    return as_time(time.time())


def as_time(unix_seconds: float) -> str:
    seconds, fraction = divmod(unix_seconds, 1)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(fraction * 1000):03}Z"
