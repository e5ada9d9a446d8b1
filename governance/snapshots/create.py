"""Taking, verifying and pruning snapshots. No transaction is open while the store is asked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from governance import audit
from governance.actors import SystemActor, team_action
from governance.errors import Invalid
from governance.models import AuditRecord, Occasion, Snapshot, SnapshotStatus, UpkeepPolicy
from governance.snapshots import archive, ledger_files, store, tables
from governance.snapshots.archive import Archive, Damaged, Manifest
from governance.snapshots.store import Folder
from governance.tenancy import workspace_scope
from governance.verbs import Verb

# Or each snapshot would be a reason for the next.
_UPKEEP_ITSELF = Q(verb__startswith="snapshot.") | Q(verb__startswith="sweep.") | Q(verb__startswith="job.")


def take(actor: SystemActor, occasion: Occasion) -> tuple[Snapshot, bool]:
    """A verified snapshot of the workspace as it is, and whether it had to be made."""
    workspace_id, folder = actor.workspace.pk, Folder.of(actor.workspace.pk)
    ledger_files.compact(workspace_id)
    with workspace_scope(workspace_id):
        latest = Snapshot.objects.verified().order_by("created_at").last()
        is_current = latest is not None and not _has_changed_since(latest)
    if latest and is_current and _is_sound(actor, latest):
        return latest, False

    with store.scratch() as file:
        manifest = archive.write(workspace_id, file)
        size, name = file.tell(), store.name_for(file, "zip")
        with workspace_scope(workspace_id):
            # Before the upload, so that whatever a crash leaves in the store is pruned.
            snapshot = Snapshot.objects.create(name=name, occasion=occasion, manifest=manifest)
        folder.put(name, file)
    _note_stored(actor=actor, snapshot=snapshot, size=size)
    verify(actor, snapshot)
    return snapshot, True


def verify(actor: SystemActor, snapshot: Snapshot) -> None:
    with open_verified(actor, snapshot):
        pass


@contextmanager
def open_verified(actor: SystemActor, snapshot: Snapshot) -> Iterator[Archive]:
    """Reading a snapshot verifies it, and what is found goes on its record."""
    is_open = False
    try:
        with Folder.of(actor.workspace.pk).fetched(snapshot.name) as file:
            found = Archive(file)
            if found.workspace_id != actor.workspace.pk:
                raise Damaged(_("it is another workspace's."))
            _note_checked(actor=actor, snapshot=snapshot, manifest=found.manifest, problem="")
            is_open = True
            yield found
    except Damaged as refusal:
        if not is_open:
            _note_checked(actor=actor, snapshot=snapshot, manifest=snapshot.manifest, problem=refusal.detail)
        raise


def prune(actor: SystemActor) -> int:
    with workspace_scope(actor.workspace.pk):
        policy, snapshots = UpkeepPolicy.objects.get(), list(Snapshot.objects.order_by("-created_at"))
    wanted = snapshots_to_keep(snapshots, policy.snapshots_kept, policy.snapshot_weeks, actor.workspace.zone)
    for snapshot in snapshots:
        if snapshot.pk not in wanted:
            Folder.of(actor.workspace.pk).delete(snapshot.name)
            _forget(actor=actor, snapshot=snapshot)
    return sum(snapshot.size is not None for snapshot in snapshots if snapshot.pk not in wanted)


def snapshots_to_keep(newest_first: Sequence[Snapshot], latest: int, weeks: int, zone: ZoneInfo) -> set[UUID]:
    """A damaged one takes no sound one's place, and is shown until it is older than all of the latest."""
    stored = [each for each in newest_first if each.size is not None]
    sound = [each for each in stored if each.status != SnapshotStatus.DAMAGED]
    last_of_week = {each.created_at.astimezone(zone).isocalendar()[:2]: each for each in reversed(sound)}
    weekly = [last_of_week[week] for week in sorted(last_of_week, reverse=True)[:weeks]]
    last_verified = [each for each in sound if each.status == SnapshotStatus.VERIFIED][:1]
    return {each.pk for each in (*stored[:latest], *sound[:latest], *weekly, *last_verified)}


def _has_changed_since(snapshot: Snapshot) -> bool:
    assert snapshot.manifest
    later = AuditRecord.objects.filter(sequence__gt=snapshot.manifest["revisions"]["overall"])
    taken_at = datetime.fromisoformat(snapshot.manifest["taken_at"])
    return later.exclude(_UPKEEP_ITSELF).exists() or tables.has_unaudited_changes(taken_at)


def _is_sound(actor: SystemActor, snapshot: Snapshot) -> bool:
    """In a quiet workspace one snapshot may stand for months, so it is read again each time that it is relied on."""
    try:
        verify(actor, snapshot)
    except Invalid:
        return False
    return True


@team_action
def _note_stored(*, actor: SystemActor, snapshot: Snapshot, size: int) -> None:
    snapshot.size = size
    snapshot.save()
    audit.record(actor, Verb.SNAPSHOT_TAKEN, snapshot, occasion=Occasion(snapshot.occasion), size=size)


@team_action
def _note_checked(*, actor: SystemActor, snapshot: Snapshot, manifest: Manifest | None, problem: str) -> None:
    status = SnapshotStatus.DAMAGED if problem else SnapshotStatus.VERIFIED
    if status != snapshot.status:
        audit.record(actor, Verb.SNAPSHOT_CHECKED, snapshot, status=status)
    snapshot.status, snapshot.problem = status, problem
    snapshot.manifest, snapshot.checked_at = manifest, timezone.now()
    snapshot.save()


@team_action
def _forget(*, actor: SystemActor, snapshot: Snapshot) -> None:
    if snapshot.size is not None:
        audit.record(actor, Verb.SNAPSHOT_PRUNED, snapshot)
    Snapshot.objects.filter(pk=snapshot.pk).delete()
