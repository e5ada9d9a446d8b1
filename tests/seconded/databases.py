"""A migrated database for a new home. Migrating takes many seconds, so it is done once and the result is copied."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from seconded.embedded import programs, services
from seconded.instance import Instance

ROOT = Path(__file__).parents[2]


class Template:
    """Kept between runs, for as long as nothing that shapes it changes."""

    def __init__(self):
        folder = Path(tempfile.gettempdir(), f"seconded-template-{os.geteuid()}-{_fingerprint()}")
        self._instance = Instance(home=folder, cache=Instance.from_environment().cache)
        self._done = folder / "done"
        self._lock = folder.with_suffix(".lock")

    def copy_to(self, home: Path, *, durable: bool = False) -> None:
        with self._lock.open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self._done.exists():
                self._migrate()
                self._done.touch()
        home.mkdir(mode=0o700, exist_ok=True)
        assert not (home / "postgres").exists(), f"{home} has a database already."
        # Unlike shutil, it keeps the owner.
        subprocess.run(["cp", "-a", self._instance.home / "postgres", home], check=True)
        if not durable:
            (home / "postgres/postgresql.auto.conf").write_text("fsync = off\nfull_page_writes = off\n")

    def _migrate(self) -> None:
        shutil.rmtree(self._instance.home, ignore_errors=True)
        environment = {**os.environ, "SECONDED_HOME": str(self._instance.home)}
        with services(self._instance):
            subprocess.run([sys.executable, "-P", "-m", "seconded", "migrate"], env=environment, check=True)


def _fingerprint() -> str:
    migrations = [*ROOT.glob("*/migrations/0*.py"), *ROOT.glob("transfer/*/migrations/0*.py")]
    others = ["requirements.txt", "governance/constraints.py", "seconded/embedded/postgres.py"]
    files = [*sorted(migrations), *(ROOT / name for name in others), programs.LOCK]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
