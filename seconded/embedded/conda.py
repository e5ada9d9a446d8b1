"""Fetches the servers from conda-forge. It runs as a process of its own, which can be stopped at any moment.

To move to newer builds, run `python -m seconded.embedded.conda lock` on linux-64 and commit the lock.
"""

import asyncio
import os
import re
import shutil
import tempfile
from pathlib import Path

import click
import rattler

from seconded.embedded.programs import LOCK

# A data folder belongs to one major version of PostgreSQL.
SPECS = ["postgresql 18.*", "pgvector >=0.8.1", "valkey-server 9.*"]
TIMEOUT = 900


def channel() -> rattler.Channel:
    return rattler.Channel(os.environ.get("SECONDED_CONDA_CHANNEL") or "conda-forge")


def locked_record(line: str) -> rattler.RepoDataRecord:
    sha256, path = line.split()
    subdir, file_name = path.split("/")
    name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    package = rattler.PackageRecord(name, version, rattler.BuildString(build), 0, subdir, sha256=bytes.fromhex(sha256))
    base_url = channel().base_url
    return rattler.RepoDataRecord(package, file_name, base_url + path, base_url)


def solve() -> list[rattler.RepoDataRecord]:
    with tempfile.TemporaryDirectory() as folder:
        gateway = rattler.Gateway(cache_dir=Path(folder))
        return asyncio.run(rattler.solve([channel()], SPECS, gateway, virtual_packages=rattler.VirtualPackage.detect()))


def fetch(prefix: Path) -> None:
    is_locked = str(rattler.Subdir.current()) == LOCK.stem
    records = [locked_record(line) for line in LOCK.read_text().splitlines()] if is_locked else solve()
    downloads, client = prefix / "downloads", rattler.Client(timeout=TIMEOUT)
    asyncio.run(rattler.install(records, prefix, cache_dir=downloads, client=client, show_progress=False))
    shutil.rmtree(downloads)


def innermost_cause(error: Exception) -> str:
    cause = (str(error).strip() or type(error).__name__).splitlines()[-1]
    return re.sub(r"://[^/\s]*@", "://", cause).removeprefix("Caused by:").strip()


@click.group()
def cli() -> None:
    """Install or lock the embedded servers."""


@cli.command()
@click.argument("prefix", type=click.Path(path_type=Path))
def install(prefix: Path) -> None:
    """Install the servers in PREFIX."""
    os.umask(0o022)  # They may be run under another account.
    try:
        fetch(prefix)
    except Exception as error:  # rattler's errors have no base class of their own.
        click.echo(innermost_cause(error), err=True)
        os._exit(1)  # Other downloads are still under way, and their threads can abort an interpreter that shuts down.


@cli.command()
def lock() -> None:
    """Write the newest builds to the lock."""
    records = sorted(solve(), key=lambda record: record.file_name)
    lines = [f"{(record.sha256 or b'').hex()}  {record.subdir}/{record.file_name}\n" for record in records]
    LOCK.write_text("".join(lines))


if __name__ == "__main__":
    cli()
