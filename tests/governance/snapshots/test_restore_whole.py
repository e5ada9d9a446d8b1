"""The operator restores a whole workspace on an instance that does not have it."""

import json
import shutil
from contextlib import contextmanager

import pytest
from django.db import transaction

from governance.errors import Refusal
from governance.models import Job, Member, Workspace
from governance.snapshots import tables
from governance.tenancy import workspace_scope
from seconded.commands.admin_actions import restore_whole, stored_snapshots
from seconded.demo import demo_workspace
from tests.cast import Caller, Cast, run_jobs, tables_holding
from tests.governance.snapshots.files import archives, contents, rewritten
from tests.transfer.imports.steps import actions, imported

pytestmark = pytest.mark.django_db


@contextmanager
def lost_afterwards():
    """The instance has nothing of what is done in here. The store has."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def restore(source, slug="", without_ledger=False, take_over=True):
    return restore_whole(source=str(source), slug=slug, without_ledger=without_ledger, take_over=take_over)


@pytest.fixture
def lost(store):
    with lost_afterwards():
        cast = Cast.assemble()
        cast.agent.remember("kiln listens on 7412")
        cast.snapshot()
    return archives(store)[0]


def test_every_row_of_the_demo_comes_back(store):
    def rows_of(workspace):
        outside = ("user_id", "group_id", "is_stored")
        with workspace_scope(workspace.pk):
            lines = {model: map(json.loads, tables.as_lines(model.objects.all())) for model in tables.kept}
            return {
                model.__name__: [{k: v for k, v in row.items() if k not in outside} for row in rows]
                for model, rows in lines.items()
            }

    with lost_afterwards():
        workspace = demo_workspace()
        with workspace_scope(workspace.pk):
            admin = Caller(Member.objects.get(role="admin"))
        found = admin.found("replication lag")
        before = rows_of(workspace)
        admin.post("/snapshots")
        run_jobs(workspace)
    assert not Workspace.objects.filter(slug="demo").exists()

    restore(stored_snapshots())

    after = rows_of(workspace)
    assert len(after.pop("AuditRecord")) == len(before.pop("AuditRecord")) + 1
    assert after.pop("AuditHead") != before.pop("AuditHead")
    assert after == before
    assert sum(map(bool, before.values())) > 20
    assert admin.found("replication lag") == found != []
    assert admin.get("/audit/verify")["intact"]
    assert [each["occasion"] for each in admin.all("/snapshots")] == ["found"]


def test_grants_teams_and_privacy_hold_as_before(store):
    with lost_afterwards():
        cast = Cast.assemble()
        entry, memory = cast.publish("Drain the loom first."), cast.agent.remember("marker-plum-71")
        team = cast.admin.post("/teams", name="DBA", members=[cast.colleague.id])
        cast.admin.patch("/collections/general", restricted=True)
        cast.admin.post("/collections/general/grants", team=team["id"], right="view")
        cast.author.post("/promotions", collection="general", memories=[memory["id"]], expect=404)
        cast.snapshot()

    restore(archives(store)[0], slug="moved")

    assert cast.admin.get("/workspace")["slug"] == "moved"
    assert [caller.found("drain loom") for caller in (cast.colleagues_agent, cast.reviewer)] == [[entry], []]
    assert [caller.found("marker-plum-71") for caller in (cast.agent, cast.admin)] == [[memory["id"]], []]


def test_an_item_that_the_ledger_erases_again_stays_out_under_another_heading(store):
    with lost_afterwards():
        cast = Cast.assemble()
        cast.snapshot()
        [item] = imported(cast.author, {"MEMORY.md": "## Pay\n- The plum desk pays 90k."}, "memory")["items"]
        cast.author.delete(f"/memories/{item['memory']}")
        with workspace_scope(cast.workspace.pk):  # The instance is lost before the import's snapshot is taken.
            Job.objects.unfinished().filter(kind="snapshot").delete()
        cast.tick()

    restore(archives(store)[0])

    assert actions(imported(cast.author, {"MEMORY.md": "## Wages\n- The plum desk pays 90k"}, "memory")) == ["skip"]


@pytest.mark.guards("9.ledger")
def test_the_ledger_carries_later_erasures_retractions_and_revocations(store):
    with lost_afterwards():
        cast = Cast.assemble()
        author, agent, reviewer = cast.author, cast.agent, cast.reviewer
        transcript = [{"id": "1", "role": "user", "text": "Remember that marker-plum-71 is the code name."}]
        agent.say(*transcript)
        [memory] = author.all("/memories")
        author.draft([memory])
        agent.say("marker-pear-72, by the way", session="s2")
        retracted, purged = cast.publish("Restart the primary."), cast.publish("Ask marker-fig-73 for access.")
        cast.colleagues_agent.recall("restart primary")
        cast.snapshot()

        author.delete(f"/memories/{memory['id']}")
        author.delete(f"/sessions/{author.all('/sessions?name=s2')[0]['id']}")
        for entry in (retracted, purged):
            reviewer.post(f"/knowledge/{entry}/retract", reason="marker-lime-74")
        cast.admin.post(f"/knowledge/{purged}/purge")
        cast.colleague.delete(f"/keys/{next(key['id'] for key in cast.colleague.all('/keys') if not key['agent'])}")
        cast.tick()
    ledger = b"".join(path.read_bytes() for path in store.glob("*/ledger/*"))
    assert ledger
    assert b"marker" not in ledger

    restore(archives(store)[0])

    agent.say(*transcript, session="again")
    with workspace_scope(cast.workspace.pk):
        assert [tables_holding(word) for word in ("plum", "pear", "marker-fig")] == [[], [], []]
    agent.post("/memories", text=memory["text"], expect=409)
    pack = cast.colleagues_agent.recall("restart primary")
    assert (pack["items"], [each["id"] for each in pack["corrections"]]) == ([], [retracted])
    cast.colleague.get("/me", expect=401)
    assert cast.admin.get("/audit/verify")["intact"]


def test_the_ledger_erases_no_more_than_its_owner_did(store):
    with lost_afterwards():
        cast = Cast.assemble()
        author = cast.author
        old, new = (author.remember("Tune the pool.", applies_when=[line]) for line in ("mysql<8", "mysql>=8"))
        kept, twin = (author.remember("Drain kiln.", applies_when=[line]) for line in ("env=prod", "env=production"))
        assert cast.sweep()["merge_memories"] == 1
        cast.snapshot()
        author.post(f"/memories/{twin['id']}/unarchive")
        for memory in (old, kept):
            author.delete(f"/memories/{memory['id']}")
        cast.tick()

    restore(archives(store)[0])

    assert {each["id"] for each in author.all("/memories")} == {new["id"], twin["id"]}


def test_a_snapshot_with_no_ledger_beside_it_needs_the_operators_word(lost, tmp_path):
    copy = shutil.copy(lost, tmp_path / "copy.zip")

    with pytest.raises(Refusal, match="no ledger"):
        restore(copy)
    with pytest.raises(Refusal, match="--take-over"):
        restore(lost, take_over=False)
    assert "Restored" in restore(copy, without_ledger=True)
    with pytest.raises(Refusal, match="here already"):
        restore(lost)


def test_a_damaged_or_newer_archive_is_refused_with_the_cause_and_leaves_nothing(lost):
    files, before = contents(lost), Workspace.objects.count()
    manifest = json.loads(files["manifest.json"])
    cut = lost.with_name("cut.zip")
    cut.write_bytes(lost.read_bytes()[:-100])
    changed = {
        "format 2, and this release reads up to 1": {"manifest.json": json.dumps(manifest | {"format": 2})},
        "“memory.memory” does not match": {"memory.memory.jsonl": files["memory.memory.jsonl"].replace(b"74", b"47")},
        "does not end where": {"manifest.json": json.dumps(manifest | {"audit_head": "0"})},
        "cannot be read": {"manifest.json": "[]"},
    }

    for cause, members in changed.items():
        with pytest.raises(Refusal, match=cause):
            restore(rewritten(lost, lost.with_name("changed.zip"), **members))
    with pytest.raises(Refusal, match="not a zip file"):
        restore(cut)
    with pytest.raises(Refusal, match="neither a file nor in the store"):
        restore("nowhere.zip")
    assert Workspace.objects.count() == before
