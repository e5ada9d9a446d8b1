"""One program under supervision: how to start it, how to stop it, and how to say why it ended."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import astuple, dataclass
from pathlib import Path

from seconded.embedded import processes
from seconded.embedded.account import service_account

LAUNCHER = Path(__file__).with_name("launcher.py")
STANDARD_ERROR = 2

Process = subprocess.Popen[bytes]


def python_module(name: str, *arguments: str | Path) -> list[str | Path]:
    # -P keeps the working directory out of sys.path, where a folder named like one of our apps would replace it.
    return [sys.executable, "-P", "-m", name, *arguments]


@dataclass(frozen=True, kw_only=True)
class Part:
    name: str
    command: Sequence[str | Path]
    folder: Path | None = None
    environment: Mapping[str, str] | None = None
    descriptors: tuple[int, ...] = ()
    #: Where its output goes, if not to the supervisor's standard error. The last two runs are kept.
    log: Path | None = None
    #: Set for a part that gives up root: the folders that it must still reach.
    unprivileged_in: tuple[Path, ...] = ()
    stop_signal: signal.Signals = signal.SIGTERM
    #: Seconds between the stop signal and SIGKILL.
    patience: float = 10
    #: What the kernel sends it if the supervisor is killed.
    orphan_signal: signal.Signals = signal.SIGKILL

    def start(self, *, descriptors: tuple[int, ...] = ()) -> Process:
        account = service_account() if self.unprivileged_in else None
        options = {
            "supervisor": os.getpid(),
            "orphan_signal": self.orphan_signal,
            "account": account and astuple(account),
            "shut_out": account and not all(map(account.can_reach, self.unprivileged_in)),
        }
        if self.log and self.log.exists():
            self.log.replace(self.log.with_suffix(".previous.log"))
        with self.log.open("ab") if self.log else nullcontext(STANDARD_ERROR) as output:
            return subprocess.Popen(
                [sys.executable, "-I", "-S", LAUNCHER, json.dumps(options), *self.command],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=(*descriptors, *self.descriptors),
                # Ctrl-C then reaches the supervisor alone, which stops the parts in order.
                start_new_session=True,
            )

    def stop(self, process: Process) -> None:
        descendants = processes.descendants_of(process.pid) if process.poll() is None else set()
        process.send_signal(self.stop_signal)
        with suppress(subprocess.TimeoutExpired):
            process.wait(self.patience)
        # A process that was killed leaves its children behind.
        processes.kill(group=process.pid, others=descendants)
        process.wait()

    def why_ended(self, status: int) -> str:
        if status < 0:
            return f"killed by signal {-status}"
        lines = self.log.read_text(errors="replace").strip().splitlines() if self.log and self.log.exists() else []
        # PostgreSQL follows its reason for failing with routine lines.
        reasons = [line for line in lines[-5:] if "FATAL" in line or "error:" in line] or lines
        return reasons[-1].strip() if reasons else f"exit status {status}"
