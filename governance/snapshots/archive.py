"""The snapshot's file: a zip of JSON Lines with a manifest. docs/snapshots.md describes the format."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import IO, Any, TypeVar
from uuid import UUID
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.contrib.auth.models import Permission
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.errors import Invalid
from governance.models import AuditHead, Member, Workspace
from governance.snapshots import tables
from governance.snapshots.tables import ROWS_AT_ONCE, Row
from governance.tenancy import workspace_scope

M = TypeVar("M", bound=Model)

FORMAT = 1
MANIFEST = "manifest.json"
WORKSPACE, PEOPLE, PERMISSIONS = "workspace", "people", "permissions"
LARGEST_MANIFEST = 1_000_000

Manifest = dict[str, Any]


class Damaged(Invalid):
    code = "damaged_snapshot"

    def __init__(self, cause: str) -> None:
        super().__init__(_("The snapshot is damaged: %(cause)s") % {"cause": cause})


def write(workspace_id: UUID, file: IO[bytes]) -> Manifest:
    """One moment of a workspace. It holds up no write."""
    with _frozen(workspace_id), ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as zipped:
        head = AuditHead.objects.get()
        manifest: Manifest = {
            "format": FORMAT,
            "workspace": str(workspace_id),
            "taken_at": timezone.now().isoformat(),
            "revisions": {
                "overall": head.sequence,
                "memory": head.memory_revision,
                "knowledge": head.knowledge_revision,
            },
            "audit_head": head.hash,
            "tables": {name: _write_table(zipped, name, lines) for name, lines in _contents(workspace_id)},
        }
        zipped.writestr(MANIFEST, json.dumps(manifest, indent=2))
    return manifest


def _contents(workspace_id: UUID) -> Iterator[tuple[str, Iterable[str]]]:
    yield WORKSPACE, tables.as_lines(Workspace.objects.filter(pk=workspace_id))
    # What grants and members point at belongs to the instance, and another will have other ids for it.
    people = Member.objects.order_by("pk").values_list("user", "user__email")
    yield PEOPLE, [json.dumps({"id": str(pk), "email": email}) for pk, email in people]
    permissions = Permission.objects.select_related("content_type").order_by("pk")
    yield PERMISSIONS, [json.dumps({"id": each.pk, "name": each.natural_key()}) for each in permissions]
    for model in tables.kept:
        yield model._meta.label_lower, tables.as_lines(model.objects.all())


def _write_table(zipped: ZipFile, name: str, lines: Iterable[str]) -> dict[str, Any]:
    count, checksum = 0, hashlib.sha256()
    with zipped.open(f"{name}.jsonl", "w", force_zip64=True) as member:
        for line in lines:
            checksum.update(data := f"{line}\n".encode())
            member.write(data)
            count += 1
    return {"rows": count, "sha256": checksum.hexdigest()}


@contextmanager
def _frozen(workspace_id: UUID) -> Iterator[None]:
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if is_outermost:
            connection.cursor().execute("set transaction isolation level repeatable read, read only")
        with workspace_scope(workspace_id):
            yield


class Archive:
    """A snapshot's file, checked from end to end before anything is read from it."""

    def __init__(self, file: IO[bytes]) -> None:
        try:
            self._zipped = ZipFile(file)
            with self._zipped.open(MANIFEST) as member:
                self.manifest: Manifest = json.loads(member.read(LARGEST_MANIFEST))
            if self.manifest["format"] > FORMAT:
                message = _("The snapshot is in format %(found)d, and this release reads up to %(known)d. Upgrade it.")
                raise Invalid(message % {"found": self.manifest["format"], "known": FORMAT}, code="newer_format")
            self.workspace_id = UUID(self.manifest["workspace"])
            self.taken_at = datetime.fromisoformat(self.manifest["taken_at"])
            self._check_tables()
        except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, NotImplementedError) as error:
            raise Damaged(_("it cannot be read (%(why)s).") % {"why": str(error)[:200]}) from error

    def count(self, model: type[Model]) -> int:
        return int(self.manifest["tables"].get(model._meta.label_lower, {"rows": 0})["rows"])

    def rows(self, name: str) -> Iterator[Row]:
        if name in self.manifest["tables"]:
            with self._zipped.open(f"{name}.jsonl") as member:
                yield from map(json.loads, member)

    def batches(self, model: type[Model]) -> Iterator[list[Row]]:
        rows = self.rows(model._meta.label_lower)
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            yield batch

    def instances(self, model: type[M]) -> Iterator[list[M]]:
        return ([tables.as_instance(model, row) for row in batch] for batch in self.batches(model))

    def _check_tables(self) -> None:
        for name, expected in self.manifest["tables"].items():
            count, checksum = 0, hashlib.sha256()
            with self._zipped.open(f"{name}.jsonl") as member:
                while block := member.read(1 << 20):
                    checksum.update(block)
                    count += block.count(b"\n")
            if {"rows": count, "sha256": checksum.hexdigest()} != expected:
                raise Damaged(_("the table “%(table)s” does not match its checksum.") % {"table": name})
        [head] = self.rows(AuditHead._meta.label_lower)
        if (head["hash"], head["sequence"]) != (self.manifest["audit_head"], self.manifest["revisions"]["overall"]):
            raise Damaged(_("its audit log does not end where its manifest says."))
