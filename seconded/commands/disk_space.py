"""How much room is left on the disks that this instance writes to."""

import os
import shutil
from pathlib import Path

from governance.files import disk
from seconded.instance import Instance
from seconded_client.doctor.findings import Finding, Verdict

GIGABYTE = 2**30
# A disk is nearly full when it has less than both of these.
SPARE_SHARE, SPARE_BYTES = 0.1, 5 * GIGABYTE


def examine(instance: Instance) -> Finding:
    # Not `gettempdir`, which passes over a folder that is full.
    temporary = Path(os.environ.get("TMPDIR") or "/tmp")
    folders = [each for each in (instance.home, instance.home / "postgres", temporary) if os.access(each, os.F_OK)]
    usage = {folder: shutil.disk_usage(folder) for folder in folders}
    for folder in sorted(folders, key=lambda each: usage[each].free):
        total, _used, free = usage[folder]
        if disk.is_full(folder):
            detail = f"The disk of {folder} is full: make room, and Seconded carries on by itself."
            return Finding("disk", Verdict.WRONG, detail)
        if free < min(SPARE_SHARE * total, SPARE_BYTES):
            detail = f"The disk of {folder} is nearly full, with {_size(free)} left of {_size(total)}: make room."
            return Finding("disk", Verdict.WARNING, detail)
    least = min((each.free for each in usage.values()), default=0)
    unseen = ", but the external database's disk cannot be seen from here" if instance.external_database_url else ""
    return Finding("disk", Verdict.OK, f"{_size(least)} free{unseen}")


def _size(count: int) -> str:
    return f"{count / GIGABYTE:.1f} GB" if count >= GIGABYTE else f"{count // 2**20} MB"
