"""Removing guards in a copy of the checkout, to see their tests fail."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.promises.guards import ROOT

PYTEST = [sys.executable, "-m", "pytest", "-p", "tests.promises.guards.witness", "-n0", "-q", "--exitfirst"]
# The second is what `pytest.raises` raises when nothing else was.
ASSERTIONS = ("AssertionError", "Failed")


class Copy:
    """The checkout as it is now, with what is not committed yet."""

    def __init__(self, folder):
        self.folder, self.root = folder, folder / "checkout"
        shutil.copytree(ROOT, self.root, ignore=shutil.ignore_patterns(".*"))

    @contextmanager
    def without(self, guard):
        source = (self.root / guard.place.file).read_text()
        self._write(guard.place.file, guard.removed)
        try:
            yield
        finally:
            self._write(guard.place.file, source)

    def run(self, tests):
        """Returns pytest's process, and what the first test to fail raised, if one did."""
        failure = self.folder / "failure.json"
        failure.write_text("null")
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")} | {
            "PYTHONPATH": os.pathsep.join([str(self.root), str(self.root / "client")]),
            "PYTHONDONTWRITEBYTECODE": "",
            "GUARD_FAILURE": str(failure),
        }
        pytest = subprocess.run([*PYTEST, *tests], cwd=self.root, env=environment, capture_output=True, text=True)
        return pytest, json.loads(failure.read_text())

    def _write(self, name, source):
        path = self.root / name
        path.write_text(source)
        # Python would take bytecode of the same second and size for this source's.
        for compiled in path.parent.glob(f"__pycache__/{path.stem}.*"):
            compiled.unlink()


def _verdict_on(guard, copy):
    with copy.without(guard):
        pytest, failure = copy.run([guard.test])
    if pytest.returncode == 0:
        return "MISSED", f"{guard.test} still passes"
    if failure is None:  # It was never collected, or its fixtures failed.
        return "CRASHED", (pytest.stdout + pytest.stderr).strip().splitlines()[-1]
    return "caught" if failure["type"] in (*ASSERTIONS, guard.fails_with) else "CRASHED", failure["message"]


def verdicts_on(guards):
    """For each: itself, "caught", "MISSED" or "CRASHED", and how its test ended."""
    with tempfile.TemporaryDirectory(prefix="seconded-guards-") as folder:
        copy = Copy(Path(folder).resolve())
        unchanged, _failure = copy.run(dict.fromkeys(guard.test for guard in guards))
        assert unchanged.returncode == 0, (
            f"{unchanged.stdout}{unchanged.stderr}\nThey must pass with every guard there."
        )
        for guard in guards:
            yield guard, *_verdict_on(guard, copy)
