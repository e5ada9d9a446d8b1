"""Where one installation keeps its data, and how its servers are reached.

The settings and the command line both start from here, so this module imports nothing heavy.
"""

import hashlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import quote

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8470

# A socket's path may have 103 bytes on macOS and 107 on Linux, and PostgreSQL's file name takes 14 of them.
LONGEST_SOCKET_FOLDER = 88


class StartupError(Exception):
    """Something that the operator has to mend. The message is one line: the cause, then the remedy."""


@dataclass(frozen=True)
class Instance:
    home: Path
    cache: Path
    # Kept out of the repr, since URLs hold passwords.
    external_database_url: str = field(default="", repr=False)
    external_redis_url: str = field(default="", repr=False)

    @classmethod
    def from_environment(cls) -> Self:
        """Read the SECONDED_* variables. Nothing is created until it is needed."""
        return cls(
            home=_folder("SECONDED_HOME", system="/var/lib", xdg="XDG_DATA_HOME", user="~/.local/share"),
            cache=_folder("SECONDED_CACHE", system="/var/cache", xdg="XDG_CACHE_HOME", user="~/.cache"),
            external_database_url=os.environ.get("SECONDED_DATABASE_URL", ""),
            external_redis_url=os.environ.get("SECONDED_REDIS_URL", ""),
        )

    @property
    def models(self) -> Path:
        return self.cache / "models"

    @property
    def logs(self) -> Path:
        return self.home / "logs"

    @property
    def restored_mark(self) -> Path:
        """A backup has this file, and so does a home that it was put into, until a start has applied the ledgers."""
        return self.home / "from-backup"

    @property
    def embeds_servers(self) -> bool:
        return not (self.external_database_url and self.external_redis_url)

    @property
    def sockets(self) -> Path:
        """The embedded servers' sockets: in the home, unless its path is one that they cannot have."""
        folder = self.home / "sockets"
        # To libpq, a comma separates two hosts.
        if len(bytes(folder)) <= LONGEST_SOCKET_FOLDER and "," not in str(folder):
            return folder
        # Not TMPDIR, which can be as long, and can differ between the server's shell and the operator's.
        return Path("/tmp") / f"seconded-{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"

    @property
    def redis_socket(self) -> Path:
        return self.sockets / "valkey.sock"

    @property
    def database_url(self) -> str:
        host = quote(str(self.sockets), safe="")
        return self.external_database_url or f"postgresql://seconded@{host}:5432/seconded"

    @property
    def redis_url(self) -> str:
        return self.external_redis_url or f"redis+socket://{quote(str(self.redis_socket))}"

    def secret_key(self) -> str:
        path = self.home / "secret-key"
        with self.using_home():
            if not path.exists():
                # Unlike a rename, a link fails if another process got there first, and then its key stands.
                with self._draft(secrets.token_urlsafe(50)) as draft, suppress(FileExistsError):
                    path.hardlink_to(draft)
            return path.read_text().strip()

    def public_url(self) -> str:
        """The address that people reach this instance by, with no trailing slash."""
        return os.environ.get("SECONDED_PUBLIC_URL", "").rstrip("/") or self.local_url()

    def local_url(self) -> str:
        """The address that the web server last listened on."""
        try:
            return (self.home / "address").read_text().strip()
        except OSError:
            return f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"

    def record_address(self, host: str, port: int) -> None:
        host = {"": DEFAULT_HOST, "0.0.0.0": DEFAULT_HOST, "::": "::1"}.get(host, host)
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        with self.using_home(), self._draft(url) as draft:
            draft.replace(self.home / "address")

    def make_home(self) -> None:
        with self.using_home():
            pass

    @contextmanager
    def using_home(self) -> Iterator[None]:
        """Make the home if it is missing, and explain any file error in the block."""
        try:
            # Root runs PostgreSQL under another account, which has to pass through.
            self.home.mkdir(mode=0o711 if os.geteuid() == 0 else 0o700, parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise StartupError(
                f"Cannot use {error.filename or self.home} ({error.strerror}): "
                "set SECONDED_HOME to a folder that this user can write."
            ) from error

    @contextmanager
    def _draft(self, text: str) -> Iterator[Path]:
        """A complete, private file to put in place in one step, so that no reader sees half of it."""
        descriptor, name = tempfile.mkstemp(dir=self.home, prefix=".draft-")
        try:
            with os.fdopen(descriptor, "w") as file:
                print(text, file=file, flush=True)
                os.fsync(descriptor)
            yield Path(name)
        finally:
            Path(name).unlink(missing_ok=True)


def _folder(variable: str, *, system: str, xdg: str, user: str) -> Path:
    if chosen := os.environ.get(variable):
        return Path(chosen).expanduser().resolve()
    parent = system if os.geteuid() == 0 else os.environ.get(xdg) or user
    return (Path(parent).expanduser() / "seconded").resolve()
