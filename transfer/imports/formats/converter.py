"""HTML, DOCX, PDF and xlsx are parsed in another process, whose time and memory are bounded."""

import json
import math
import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from typing import Any

from django.utils.translation import gettext as _

from transfer.imports import limits
from transfer.imports.formats.contents import Unreadable


class Converter(ExitStack):
    """One process serves a whole import, unless a document ends it."""

    def __init__(self) -> None:
        super().__init__()
        self._process: subprocess.Popen[bytes] | None = None
        self._seconds_left = float(limits.SECONDS_FOR_ALL_DOCUMENTS)

    def convert(self, kind: str, content: bytes, *, patience: float = math.inf) -> dict[str, Any]:
        """What `converter_process.py` makes of it, in at most `patience` seconds."""
        if self._seconds_left <= 0:
            raise Unreadable(
                _("The documents before it took all of the time that an import has. Import it separately.")
            )
        process = self._process = self._process or self._started()
        assert process.stdin
        assert process.stdout
        # A timer of no time would never ring.
        started, seconds = time.monotonic(), min(self._seconds_left, limits.SECONDS_FOR_A_DOCUMENT, max(patience, 0.01))
        with suppress(BrokenPipeError):
            pickle.dump((kind, content, seconds), process.stdin)
            process.stdin.flush()
        line = process.stdout.readline()
        self._seconds_left -= time.monotonic() - started
        if not line.endswith(b"\n"):
            self._process = None
            raise _refusal("too_complex" if process.wait() in (-signal.SIGALRM, -signal.SIGKILL) else "damaged", kind)
        answer: dict[str, Any] = json.loads(line)
        if "problem" in answer:
            raise _refusal(answer["problem"], kind)
        return answer

    def _started(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "transfer.imports.formats.converter_process"]
        # It needs none of the server's secrets. Each of numpy's threads would reserve memory.
        environment = {name: value for name, value in os.environ.items() if name.startswith("PYTHON")}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, env=environment | {"OPENBLAS_NUM_THREADS": "1"}, **pipes)
        self.enter_context(suppress(BrokenPipeError))
        self.enter_context(process)
        self.callback(process.kill)
        return process


def _refusal(problem: str, kind: str) -> Unreadable:
    messages = {
        "too_complex": _("It is too large or too complex to read in the time and memory allowed. Split it up."),
        "encrypted": _("It is protected by a password. Save a copy without one."),
        "no_text": _("It has no text. If it is a scan, run it through text recognition first."),
        "damaged": _("It is damaged, or is not really a .%(suffix)s file. Save it again.") % {"suffix": kind},
    }
    return Unreadable(messages[problem])
