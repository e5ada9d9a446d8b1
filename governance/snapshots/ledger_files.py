"""The ledger in the store: a few files for each workspace, whose union it is."""

import json
import logging
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self
from uuid import UUID

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy

from governance import jobs
from governance.errors import Unavailable
from governance.jobs import lanes, scheduler
from governance.models import Job, LedgerFile, LedgerLine, Workspace
from governance.snapshots import store, tables
from governance.snapshots.archive import Damaged
from governance.snapshots.store import Folder
from governance.tenancy import current_workspace_id, workspace_scope

logger = logging.getLogger(__name__)

JOB_KIND = "ledger"
MOST_FILES = 32

# In the process that made the change, so that a line waits for neither Redis nor a worker. Python lets it finish
# before the process ends.
_copier = ThreadPoolExecutor(1, thread_name_prefix="ledger")
_waiting: set[UUID] = set()


@dataclass
class Stored:
    names: list[str]
    lines: list[LedgerLine] = field(default_factory=list)
    damaged: dict[str, Damaged] = field(default_factory=dict)

    def require_sound(self) -> Self:
        for refusal in self.damaged.values():
            raise refusal
        return self


def read(folder: Folder, *, but: Collection[str] = ()) -> Stored:
    """The names of all of its files, and the lines of those that are sound and not left out."""
    stored = Stored(folder.ledger.names())
    for name in (each for each in stored.names if each not in but):
        try:
            stored.lines += _lines_in(folder.ledger, name)
        except (Damaged, Unavailable) as refusal:
            if name not in folder.ledger.names():  # It has just been merged into a newer one.
                return read(folder, but=but)
            if not isinstance(refusal, Damaged):
                raise
            stored.damaged[name] = refusal
    return stored


def known_names(workspace_id: UUID) -> set[str]:
    with workspace_scope(workspace_id):
        return set(LedgerFile.objects.values_list("name", flat=True))


def note_known(names: Iterable[str]) -> None:
    LedgerFile.objects.bulk_create((LedgerFile(name=name) for name in names), ignore_conflicts=True)


def store_after_commit() -> None:
    transaction.on_commit(partial(_hand_to_copier, current_workspace_id()), robust=True)


def store_all_again(gone: Collection[str] = ()) -> None:
    """For a store that lacks some of the files which were put in it, or is not the one that they were put in."""
    LedgerFile.objects.filter(name__in=gone).delete()
    LedgerLine.objects.update(is_stored=False)
    store_after_commit()


def flush() -> None:
    """Wait until this process has copied, or failed to copy, each line that it has committed."""
    _copier.submit(lambda: None).result()


def store_what_is_left() -> None:
    """Of every workspace: what a process that was killed left behind, or what came while the store was away."""
    for workspace_id in Workspace.objects.values_list("pk", flat=True):
        store_new_lines(workspace_id)


def store_new_lines(workspace_id: UUID) -> int:
    with workspace_scope(workspace_id):
        if not (count := _unstored().count()):
            return 0
        is_crowded = LedgerFile.objects.count() >= MOST_FILES
    if is_crowded:
        compact(workspace_id)
    else:
        _write(workspace_id, _unstored())
    return count


def compact(workspace_id: UUID) -> None:
    """Put all of it in one file, in place of the small ones. A file with lines that we lack is not ours to drop."""
    folder, known = Folder.of(workspace_id).ledger, known_names(workspace_id)
    earlier = folder.names()
    new, written = _write(workspace_id, LedgerLine.objects.all())
    for name in set(earlier) - {new}:
        lines = []
        with suppress(Damaged):  # It goes too, or it would stop every restore.
            lines = [] if name in known else _lines_in(folder, name)
        if all(line.pk in written for line in lines):
            folder.delete(name)
    with workspace_scope(workspace_id):
        LedgerFile.objects.filter(name__in={*known, *earlier} - {new}).delete()


def empty_except(workspace_id: UUID, line: LedgerLine) -> None:
    """Empty a workspace's folder, snapshots and all, but for one line. That is written first."""
    folder = Folder.of(workspace_id)
    row = {"id": str(line.pk), "created_at": line.created_at.isoformat(), "kind": line.kind, "data": line.data}
    name = _put(folder.ledger, [json.dumps(row)])
    folder.clear(but=name)


@jobs.job_kind(JOB_KIND, gettext_lazy("Copying the ledger"), lane=lanes.LEDGER)
def copy_ledger(job: Job) -> dict[str, Any]:
    return {"lines": store_new_lines(job.workspace_id)}


scheduler.start_when_needed(JOB_KIND, lambda: _unstored().exists())


def _hand_to_copier(workspace_id: UUID) -> None:
    if workspace_id not in _waiting:
        _waiting.add(workspace_id)
        _copier.submit(_copy, workspace_id)


def _copy(workspace_id: UUID) -> None:
    _waiting.discard(workspace_id)
    try:
        store_new_lines(workspace_id)
    except Exception as error:  # Nobody reads this thread's result.
        logger.warning("The ledger of %s waits for the scheduler (%s).", workspace_id, type(error).__name__)
    finally:
        connection.close()


def _unstored() -> QuerySet[LedgerLine]:
    return LedgerLine.objects.filter(is_stored=False)


def _write(workspace_id: UUID, lines: QuerySet[LedgerLine]) -> tuple[str, set[UUID]]:
    with workspace_scope(workspace_id):
        rows = list(tables.as_lines(lines))
    name, written = _put(Folder.of(workspace_id).ledger, rows), {UUID(json.loads(row)["id"]) for row in rows}
    with workspace_scope(workspace_id):
        # Another process may be marking the same lines.
        unmarked = _unstored().select_for_update(skip_locked=True).values_list("pk", flat=True)
        LedgerLine.objects.filter(pk__in=written.intersection(unmarked)).update(is_stored=True)
        note_known([name])
    return name, written


def _put(folder: Folder, rows: Iterable[str]) -> str:
    with store.scratch() as file:
        file.writelines(f"{row}\n".encode() for row in rows)
        folder.put(name := store.name_for(file, "jsonl"), file)
    return name


def _lines_in(folder: Folder, name: str) -> list[LedgerLine]:
    with folder.fetched(name) as file:
        return [tables.as_instance(LedgerLine, json.loads(line)) for line in file]
