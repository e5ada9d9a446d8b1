"""Taking, verifying and pruning."""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from governance.models import Snapshot, TenantModel, Workspace
from governance.snapshots import archive, tables
from governance.snapshots.create import snapshots_to_keep
from tests.cast import at_once, run_jobs
from tests.governance.snapshots.files import archives, contents, flipped, rows


def test_every_tenant_table_is_either_in_snapshots_or_declared_to_be_left_out():
    tenant = [model._meta.label for model in apps.get_models() if issubclass(model, TenantModel)]

    assert sorted(model._meta.label for model in [*tables.kept, *tables.omitted]) == sorted(tenant)


def test_the_columns_of_format_1_are_all_still_there_and_any_new_one_has_a_default():
    """Or an older snapshot would not load. To break this, raise FORMAT and convert older rows as they are read."""
    released = json.loads(Path(__file__).with_name("format-1.json").read_text())
    now = {model._meta.label_lower: tables.columns_of(model) for model in [Workspace, *tables.kept]}

    for name, columns in released.items():
        assert set(columns) <= {field.attname for field in now[name]}
        assert all(field.attname in columns or field.has_default() or field.null for field in now[name])


def test_a_snapshot_holds_one_workspace_with_a_manifest_that_describes_it(cast, strangers, admin, agent, store):
    agent.remember("kiln listens on 7412 · 端口")
    strangers.agent.remember("marker-plum-71")
    cast.publish("Take a snapshot first.")
    head, revisions = admin.get("/audit/verify"), admin.get("/status")["revisions"]

    snapshot = admin.get(f"/snapshots/{cast.snapshot()}")

    [path] = archives(store)
    files = contents(path)
    manifest = json.loads(files.pop("manifest.json"))
    assert (snapshot["status"], snapshot["manifest"], snapshot["size"]) == ("verified", manifest, path.stat().st_size)
    assert (manifest["format"], manifest["audit_head"], manifest["revisions"]) == (1, head["head"], revisions)
    assert {f"{name}.jsonl": table for name, table in manifest["tables"].items()} == {
        name: {"rows": data.count(b"\n"), "sha256": hashlib.sha256(data).hexdigest()} for name, data in files.items()
    }
    assert [row["text"] for row in rows(path, "memory.memory")] == ["kiln listens on 7412 · 端口"]
    assert not any(word.encode() in b"".join(files.values()) for word in ("plum", strangers.workspace.slug, agent.key))
    assert path.stat().st_mode & 0o077 == path.parent.stat().st_mode & 0o077 == 0


def test_a_snapshot_is_of_one_moment_and_holds_up_no_write(committed, store, monkeypatch):
    write_table = archive._write_table

    def with_a_write_before(zipped, name, lines):
        if name == "memory.sighting":
            at_once(lambda: committed.agent.remember("written meanwhile"))
        return write_table(zipped, name, lines)

    monkeypatch.setattr(archive, "_write_table", with_a_write_before)
    committed.agent.remember("written before")

    committed.snapshot()

    assert len(committed.author.all("/memories")) == 2
    assert [len(rows(archives(store)[0], table)) for table in ("memory.memory", "memory.sighting")] == [1, 1]


def test_it_is_skipped_until_something_changes_or_the_last_one_is_lost(cast, colleague, store):
    cast.publish("Take a snapshot first.")
    cast.sweep()
    first = cast.snapshot()
    cast.sweep()
    assert cast.job("/snapshots")["result"] == {"snapshot": first, "skipped": True, "pruned": 0}

    colleague.recall("snapshot")
    second = cast.snapshot()
    archives(store)[-1].unlink()

    assert len({first, second, cast.snapshot()}) == 3
    assert "not in the store" in cast.admin.get(f"/snapshots/{second}")["problem"]


@pytest.mark.parametrize("place", [0.0, 0.001, 0.5, 0.999])
def test_one_flipped_byte_is_found_wherever_it_is_and_stops_a_restore(cast, admin, store, place):
    snapshot = cast.snapshot()
    [path] = archives(store)
    assert cast.job("/snapshots/latest/verify")["result"] == {"snapshot": snapshot, "verified": True}
    path.write_bytes(flipped(path.read_bytes(), int(path.stat().st_size * place)))

    assert "does not match its checksum" in cast.job(f"/snapshots/{snapshot}/verify", "failed")["error"]
    assert "damaged" in cast.job(f"/snapshots/{snapshot}/restore", "failed", preview=False)["error"]
    assert [each["status"] for each in admin.all("/snapshots")] == ["damaged"]


def test_only_this_workspaces_admins_reach_its_snapshots(cast, strangers, reviewer, agent):
    assert "no snapshot yet" in cast.admin.post("/snapshots/latest/verify", expect=404)["detail"]
    snapshot = cast.snapshot()

    for caller in (reviewer, agent):
        caller.get("/snapshots", expect=403)
        caller.post("/snapshots", expect=403)
        caller.post(f"/snapshots/{snapshot}/restore", preview=False, expect=404)
    strangers.admin.post(f"/snapshots/{snapshot}/restore", preview=False, expect=404)
    assert "preview" in cast.admin.post(f"/snapshots/{snapshot}/restore", expect=400)["detail"]


def test_old_snapshots_are_pruned_from_the_store(cast, admin, agent, store):
    admin.patch("/upkeep-policy", snapshots_kept=2, snapshot_weeks=0)
    taken = [agent.remember(f"note {number}") and cast.snapshot() for number in range(4)]

    assert [each["id"] for each in admin.all("/snapshots")] == taken[:1:-1]
    assert (len(archives(store)), len(list(store.glob("*/ledger/*")))) == (2, 1)


def test_pruning_keeps_the_latest_one_a_week_and_always_the_last_verified():
    def kept(statuses, latest, weeks):
        sunday = datetime(2027, 3, 28, tzinfo=UTC)
        snapshots = [
            Snapshot(created_at=sunday - timedelta(days=age), status=status, size=1)
            for age, status in enumerate(statuses)
        ]
        wanted = snapshots_to_keep(snapshots, latest, weeks, ZoneInfo("UTC"))
        return [age for age, snapshot in enumerate(snapshots) if snapshot.pk in wanted]

    assert kept(["verified"] * 30, 2, 3) == [0, 1, 7, 14]
    assert kept(["damaged", "damaged", "unverified", "unverified", "verified", "verified"], 1, 0) == [0, 2, 4]


def test_a_store_that_cannot_be_written_says_so_without_its_path(cast, store):
    store.write_text("in the way")

    error = cast.job("/snapshots", "queued")["error"]

    assert "Not a directory" in error
    assert str(store) not in error


def test_an_import_is_followed_by_a_snapshot(cast, admin, author):
    upload = {"file": SimpleUploadedFile("a.md", b"# Locks\n\nRead the wait chain."), "to": "general"}
    preview = Client().post("/api/v1/imports", upload, headers={"Authorization": f"Bearer {author.key}"}).json()

    author.post(f"/imports/{preview['id']}/confirm")
    run_jobs(cast.workspace)
    run_jobs(cast.workspace)

    assert [each["occasion"] for each in admin.all("/snapshots")] == ["import"]
