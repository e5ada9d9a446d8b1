"""What no restore may undo. Lines are noted with the action itself, and copied to the store by a job soon after."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import job_lanes, jobs, scheduling
from governance.actors import SystemActor
from governance.errors import Invalid
from governance.models import Job, LedgerLine, Snapshot
from governance.snapshotting import store, tables
from governance.snapshotting.store import Folder
from governance.tenancy import workspace_scope

JOB_KIND = "ledger"

Replay = Callable[..., None]

_replays: dict[str, Replay] = {}


def note(kind: str, **data: Any) -> None:
    """Ids and digests only."""
    LedgerLine.objects.create(kind=kind, data=json.loads(json.dumps(data, cls=DjangoJSONEncoder)))


def replays(kind: str) -> Callable[[Replay], Replay]:
    """Register what does a line's deed again. It gets an actor and the line's data, and its rows may not exist."""

    def register(replay: Replay) -> Replay:
        _replays[kind] = replay
        return replay

    return register


def unknown_lines(folder: Folder, workspace_id: UUID) -> list[LedgerLine]:
    """The stored lines that this database lacks, oldest first."""
    with workspace_scope(workspace_id):
        known = set(LedgerLine.objects.values_list("pk", flat=True))
    lines = {line.pk: line for line in _stored_lines(folder) if line.pk not in known}
    if strange := {line.kind for line in lines.values()} - set(_replays):
        message = _("The ledger has “%(kind)s” lines, from a newer release. Upgrade this one.")
        raise Invalid(message % {"kind": min(strange)}, code="newer_format")
    return sorted(lines.values(), key=lambda line: line.created_at)


def apply(actor: SystemActor, lines: Iterable[LedgerLine]) -> int:
    count = 0
    for line in lines:
        if not LedgerLine.objects.filter(pk=line.pk).exists():
            line.is_stored = False  # This may be another store.
            line.save(force_insert=True)
            _replays[line.kind](actor, **line.data)
            count += 1
    return count


def rewrite(workspace_id: UUID) -> None:
    """Put all of it in one file, in place of the small ones. A file with lines that we lack is not ours to drop."""
    folder = Folder.of(workspace_id).ledger
    earlier = folder.names()
    written = _write(folder, workspace_id, LedgerLine.objects.all())
    for name in earlier:
        try:
            if all(line.pk in written for line in _lines_in(folder, name)):
                folder.delete(name)
        except Invalid:
            folder.delete(name)  # It is damaged, and would stop every restore.


@jobs.job_kind(JOB_KIND, gettext_lazy("Copying the ledger"), lane=job_lanes.LEDGER)
def store_new_lines(job: Job) -> dict[str, Any]:
    folder = Folder.of(job.workspace_id).ledger
    return {"lines": len(_write(folder, job.workspace_id, LedgerLine.objects.filter(is_stored=False)))}


scheduling.whenever(JOB_KIND, lambda: LedgerLine.objects.filter(is_stored=False).exists() and Snapshot.objects.exists())


def _write(folder: Folder, workspace_id: UUID, lines: QuerySet[LedgerLine]) -> set[UUID]:
    written = set()
    with store.scratch() as file:
        with workspace_scope(workspace_id):
            for line in tables.as_lines(lines):
                file.write(f"{line}\n".encode())
                written.add(UUID(json.loads(line)["id"]))
        folder.put(store.name_for(file, "jsonl"), file)
    with workspace_scope(workspace_id):
        unstored: Sequence[UUID] = list(LedgerLine.objects.filter(is_stored=False).values_list("pk", flat=True))
        LedgerLine.objects.filter(pk__in=written.intersection(unstored)).update(is_stored=True)
    return written


def _stored_lines(folder: Folder) -> Iterator[LedgerLine]:
    return (line for name in folder.ledger.names() for line in _lines_in(folder.ledger, name))


def _lines_in(folder: Folder, name: str) -> list[LedgerLine]:
    with folder.fetched(name) as file:
        return [tables.as_instance(LedgerLine, json.loads(line)) for line in file]
