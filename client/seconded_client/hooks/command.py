"""The hook's process: its arguments, input and output, and an exit with 0, in time, whatever happens."""

import os
import signal
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

from seconded_client.context import within_limits
from seconded_client.errors import BUSY, ApiError
from seconded_client.hooks import health
from seconded_client.hooks.agents import AGENTS, NOTES_FLAG, SECONDS, Call, call_from
from seconded_client.hooks.deadline import Deadline
from seconded_client.hooks.errors import ErrorList, HookError
from seconded_client.hooks.hook_input import MAX_INPUT, HookInput
from seconded_client.hooks.run import Run
from seconded_client.hooks.tool_calls import trigger_list
from seconded_client.hooks.tool_calls.actions import NO_RECORD_FLAG, is_recorded
from seconded_client.settings import split_pair

_SECONDS_TO_FINISH = 0.1


def main(arguments: list[str], started: float | None = None, given: HookInput | None = None) -> NoReturn:
    try:
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.default_int_handler)
        _Process(arguments, started or time.monotonic(), given or HookInput()).run()
    finally:
        # An ordinary exit could wait for a thread that is stuck.
        os._exit(0)


class _Process:
    def __init__(self, arguments: list[str], started: float, given: HookInput) -> None:
        self._given = given
        self._arguments = arguments
        self._started = started
        self._agent = next((argument for argument in arguments if argument in AGENTS), "")
        self._flags: dict[str, str] = {}
        self._call: Call | None = None
        self._run: Run | None = None
        self._troubles = ErrorList()
        self._floor = threading.Lock()

    def run(self) -> None:
        if not Deadline(SECONDS, self._started).run(self._listen):
            self._troubles.append(HookError("input", "The hook's input did not arrive in time."))
        elif call := self._call:
            deadline = Deadline(call.seconds, self._started)
            if not deadline.run(lambda: self._perform(call, deadline)):
                self._troubles.append(HookError("timeout", "The hook ran out of time."))
        Deadline(_SECONDS_TO_FINISH).run(self._finish)

    def _listen(self) -> None:
        with self._troubles.kept():
            # Read even if the arguments are wrong, or the agent would be writing to a closed pipe.
            payload = _payload(self._given)
            self._flags = _flags(self._arguments, self._agent)
            self._call = call_from(self._agent, payload)

    def _perform(self, call: Call, deadline: Deadline) -> None:
        with self._troubles.kept():
            self._run = Run(call, self._flags, deadline, self._troubles)
            records_tool = is_recorded(call.agent, call.payload, self._arguments)
            self._run.perform(self._say, reads_notes=NOTES_FLAG in self._arguments, records_tool=records_tool)

    def _say(self, text: str) -> bool:
        """Whether it was printed. An agent reads one JSON document, so only the first to ask may print."""
        if not self._floor.acquire(blocking=False):
            return False
        try:
            with open(1, "wb", closefd=False) as output:
                output.write(f"{text}\n".encode())
        except OSError:
            return False
        return True

    def _finish(self) -> None:
        if silence := self._call.silence if self._call else AGENTS[self._agent].silence if self._agent else "":
            self._say(silence)
        # A busy server is there, and a later hook will send what it did not take.
        errors = [each for each in self._troubles if not (isinstance(each, ApiError) and each.code == BUSY)]
        with suppress(OSError, RuntimeError):
            if self._run and any(isinstance(each, ApiError) and each.status == 401 for each in errors):
                trigger_list.forget(self._agent, self._run.server.login)
            if self._run and (self._run.server.has_answered or errors != self._troubles):
                health.note_contact(self._agent)
        if errors:
            failure = health.failure_from(errors[0])
            with suppress(OSError, RuntimeError):
                if self._agent:
                    health.note_failure(self._agent, failure)
            with suppress(OSError):
                os.write(2, f"seconded hook: {failure.detail}\n".encode(errors="replace"))


def _flags(arguments: list[str], agent: str) -> dict[str, str]:
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--context=") else [word])]
    words = [word for word in words if word not in (NOTES_FLAG, NO_RECORD_FLAG)]
    with suppress(ValueError):
        words.remove(agent)
        if all(option == "--context" for option in words[::2]) and len(words) % 2 == 0:
            return within_limits(dict(map(split_pair, filter(None, words[1::2]))), "--context")
    usage = f"seconded hook {'|'.join(AGENTS)} [{NOTES_FLAG}] [{NO_RECORD_FLAG}] [--context KEY=VALUE]..."
    raise HookError("arguments", f"The command must be `{usage}`.")


def _payload(given: HookInput) -> dict[str, Any]:
    given.read()
    if given.is_too_long:
        raise HookError("input", f"The hook's input is over {MAX_INPUT} bytes.")
    if given.payload is None:
        raise HookError("input", "The hook's input is not a JSON object.")
    return given.payload
