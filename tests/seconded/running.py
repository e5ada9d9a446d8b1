"""A real `seconded up`, on a free port and in a temporary home.

with running(demo=True) as server:
    httpx2.get(f"{server.url}/healthz")
    key = server.run("admin", "key", "create", "demo", "someone@example.com").stdout.strip()
"""

import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from inference.model_files.catalogue import ENTAILMENT_MODEL
from inference.model_files.prepare import prepare
from seconded.instance import Instance
from tests.seconded.databases import Template

SECONDED = [sys.executable, "-P", "-m", "seconded"]
# Long enough for a first start, which downloads the programs and the model.
START_PATIENCE = 600
# Chromium refuses 10080, and Linux picks its own from 32768 up. Each process goes through these in another order.
_PORTS = iter(random.SystemRandom().sample(range(10_081, 32_768), 2_000))


def free_port() -> int:
    """No port twice, and none that the kernel could give to another socket before the caller binds it."""
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("No port is free.")


def eventually(condition: Callable[[], object], *, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while True:
        asked_at = time.monotonic()
        if condition():
            return
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        # A costly question, asked without a rest, takes a core from what it is waiting for.
        time.sleep(min(0.05 + 8 * (time.monotonic() - asked_at), 1))


class Server:
    """One instance. It can be started and stopped many times, and keeps its home and its port."""

    def __init__(self, folder: Path, *, demo: bool = False, environment: Mapping[str, str] | None = None):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = SECONDED
        self.arguments = ["up", "--port", str(self.port), *(["--demo"] if demo else [])]
        self.environment = {
            # The test run's own instance must not leak into this one.
            **{name: value for name, value in os.environ.items() if not name.startswith("SECONDED_")},
            "SECONDED_HOME": str(folder / "home"),
            "SECONDED_CACHE": str(Instance.from_environment().cache),
            "SECONDED_URL": self.url,
            "SECONDED_RERANKER": "off",
            "SECONDED_LOG_PRIVATE_DETAILS": "on",
            "XDG_CONFIG_HOME": str(folder / "config"),
            **(environment or {}),
        }
        self.home = Path(self.environment["SECONDED_HOME"])
        self.process: subprocess.Popen | None = None
        self._stdout, self._stderr = folder / "stdout", folder / "stderr"

    @property
    def lines(self) -> list[str]:
        """What the latest start printed on standard output: the address, then the links."""
        return self._stdout.read_text().splitlines()

    @property
    def log(self) -> str:
        """What the latest start has written to standard error so far."""
        return self._stderr.read_text()

    def launch(self) -> None:
        """Start it, and do not wait."""
        with self._stdout.open("w") as stdout, self._stderr.open("w") as stderr:
            self.process = subprocess.Popen(
                [*self.command, *self.arguments], env=self.environment, stdout=stdout, stderr=stderr
            )

    def start(self) -> None:
        self.launch()
        eventually(lambda: self.lines or self.process.poll() is not None, seconds=START_PATIENCE)
        assert self.lines, self.log

    def stop(self, number: signal.Signals = signal.SIGTERM) -> int | None:
        """Signal it if it is running, and return its exit status."""
        if self.process is None:
            return None
        self.process.send_signal(number)
        try:
            return self.process.wait(120)
        finally:
            self.process.kill()

    def run(
        self, *arguments: str | Path, environment: Mapping[str, str] | None = None, stdin: str = "", check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Run `seconded ARGUMENTS` against it. Client commands also need SECONDED_KEY in `environment`."""
        result = subprocess.run(
            [*self.command, *arguments],
            env={**self.environment, **(environment or {})},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def processes(self) -> dict[int, str]:
        """The command lines of the parts and their children, orphans included: all that work inside the home."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (folder / "cwd").readlink().is_relative_to(self.home.resolve()):
                    found[int(folder.name)] = (folder / "cmdline").read_text().replace("\0", " ")
        return found

    def pids(self, word: str) -> list[int]:
        """Of the processes with a word in their command line, oldest first."""
        return sorted(pid for pid, command in self.processes().items() if word in command)

    def is_ready(self, **headers: str) -> bool:
        answer = httpx2.get(f"{self.url}/readyz", headers=headers, timeout=60, trust_env=False)
        return answer.json() == {"status": "ok", "down": []}


@contextmanager
def running(
    *, demo: bool = False, environment: Mapping[str, str] | None = None, template: Template | None = None
) -> Iterator[Server]:
    """With no template, it is a true first start."""
    # Or it would be fetched in the background, and what a test saw would depend on the network's speed.
    prepare(Instance.from_environment().models, print, ENTAILMENT_MODEL)
    with tempfile.TemporaryDirectory(prefix="seconded-") as folder:
        server = Server(Path(folder), demo=demo, environment=environment)
        if template:
            template.copy_to(server.home)
        try:
            server.start()
            yield server
        finally:
            server.stop()
