"""What people stored with a release opens, whole, in this one. Each folder in released/ was made by one release."""

import json
import shutil
from datetime import datetime, timedelta

import pytest
from django.conf import global_settings
from django.core.management import call_command
from django.utils.crypto import salted_hmac

from governance.models import Reply, Workspace
from seconded.commands.admin_actions import restore_whole
from seconded.env import snapshot_storage
from tests.accounts.steps import code_for, signed_in
from tests.cast import run_jobs
from tests.compatibility import databases, readings
from tests.compatibility.interfaces import RELEASED
from tests.compatibility.readings import KeyHolder
from tests.compatibility.specimen import CHINESE, ERASED, EXPORTS, NOTES, SAID
from tests.transfer.imports.steps import actions, exported_rows, imported, preview, reasons


@pytest.fixture(params=sorted(RELEASED.glob("*/facts.json")), ids=lambda path: path.parent.name)
def release(request, settings, tmp_path, time_machine):
    """Its facts. The clock is set to an hour after it was made, so that nothing has expired."""
    facts = json.loads(request.param.read_text("utf-8")) | {"folder": request.param.parent}
    shutil.copytree(facts["folder"] / "snapshots", tmp_path / "snapshots")
    settings.STORAGES = {**settings.STORAGES, "snapshots": snapshot_storage({}, tmp_path)}
    time_machine.move_to(datetime.fromisoformat(facts["made_at"]) + timedelta(hours=1))
    return facts


def carry_on(release):
    """What was stored can be read, and still does its work."""
    ids = release["ids"]
    owner, agent, admin, reviewer, member, revoked = (
        KeyHolder(release["keys"][name]) for name in ["owner", "agent", "admin", "reviewer", "member", "revoked"]
    )
    assert admin.get("/audit/verify")["intact"]
    revoked.get("/me", expect=401)

    assert ids["memory"] in agent.found("quince kiln 7412")
    assert member.found("从库延迟", context={"mysql": "5.7"}) == []
    [served] = member.recall("从库延迟", context={"mysql": "8.0.36"})["items"]
    assert CHINESE["text"] in served["text"]
    assert not {ids["memory"], ids["entry"], ids["retracted"]} & set(member.found("quince damson sorrel kiln door"))

    assert agent.remember(**CHINESE)["id"] == ids["chinese"]
    assert agent.post("/events", session="glazes", events=SAID)["duplicates"] == 1
    assert actions(preview(owner, NOTES, "memory")) == ["skip"]
    assert actions(preview(owner, {"again.csv": f"text\n{ERASED}\n"}, "memory")) == ["skip"]
    owner.get(f"/memories/{ids['erased']}", expect=404)

    assert reviewer.do("sign-off", {"id": ids["half_signed"], "revision": 1})["status"] == "published"
    assert admin.get("/audit/verify")["intact"]


def test_its_database_is_migrated_and_carries_on(release, settings, django_db_setup, django_db_blocker):
    settings.SECRET_KEY, settings.PASSWORD_HASHERS = release["secret_key"], global_settings.PASSWORD_HASHERS
    with django_db_blocker.unblock():
        fresh = databases.schema()
        with databases.restored(release["folder"] / "database.dump"):
            call_command("migrate", verbosity=0)

            # They differ if a released migration has been edited.
            assert databases.schema() == fresh
            now = readings.read(release["keys"], readings.IN_SNAPSHOTS)
            now |= readings.read(release["keys"], readings.IN_THE_DATABASE_ALONE)
            assert readings.lost(release["rows"], now) == []
            # Its vectors are used as they are: no word of this is in the entry.
            member = KeyHolder(release["keys"]["member"])
            assert member.found("When a replica lags, look for a large transaction.") == member.found("从库延迟") != []
            carry_on(release)

            sign_in = release["sign_in"]
            browser = signed_in(sign_in["email"], sign_in["password"])
            home = f"/w/{release['ids']['workspace']}/home"
            assert browser.get(home).status_code == 302
            browser.post("/two-factor", {"code": code_for(sign_in["totp"])})
            assert browser.get(home).status_code == 200


def test_its_snapshot_is_restored_on_a_new_instance_and_carries_on(release, db, no_embedder):
    restore_whole(source=release["snapshot"], slug="", without_ledger=False, take_over=True)

    now = readings.read(release["keys"], readings.IN_SNAPSHOTS)
    assert readings.lost(release["rows_in_snapshot"], now) == []
    carry_on(release)


def test_what_its_people_wrote_outlives_the_sweeps_that_take_their_agents_memories(release, db, no_embedder, later):
    restore_whole(source=release["snapshot"], slug="", without_ledger=False, take_over=True)
    owner, admin = (KeyHolder(release["keys"][name]) for name in ("owner", "admin"))
    workspace = Workspace.objects.get(pk=admin.get("/workspace")["id"])
    before = owner.every("/memories")
    admin.patch("/upkeep-policy", episodic_cap=1, semantic_cap=1, skill_cap=1)
    later(days=400)

    admin.post("/sweeps", preview=False)
    run_jobs(workspace)

    left = {each["id"] for each in owner.every("/memories")}
    theirs = {each["id"] for each in before if each["source"] == "import" or not each["agent"]}
    assert theirs
    assert theirs <= left < {each["id"] for each in before}


@pytest.mark.parametrize("name", EXPORTS)
def test_its_export_is_imported(release, cast, no_embedder, name):
    files = {name: (release["folder"] / name).read_bytes()}
    then = [json.loads(line) for line in (release["folder"] / "export.jsonl").read_text("utf-8").splitlines()]
    cast.admin.patch("/collections/general", restricted=True)
    cast.admin.post("/collections/general/grants", member=cast.author.id, right="propose")

    for to in ("memory", "general"):
        assert "error" not in actions(ended := imported(cast.author, files, to)), reasons(ended)

    def of(rows, fields):
        return sorted(([row[field] for field in fields.split()] for row in rows), key=repr)

    lesson = "text quote kind layer tags context applies_when not_when temporary expires_at"
    memories = [row for row in then if row["type"] == "memory"]
    assert of(exported_rows(cast.author, what=["memories"]), lesson) == of(memories, lesson) != []
    entry = "title body kind tags applies_when not_when"
    in_service = [
        row | {"body": row["text"]} for row in then if row["type"] == "knowledge" and row["status"] == "active"
    ]
    assert of(map(cast.author.read, cast.author.all("/promotions")), entry) == of(in_service, entry) != []


def test_a_lost_or_changed_row_would_be_noticed():
    then = {"/memories": [{"id": "1", "tags": ["a"], "agent": {"name": "coder"}}]}
    [row] = then["/memories"]

    assert readings.lost(then, {"/memories": [row | {"agent": {"name": "coder", "id": "7"}}]}) == []
    for now in ([], [row | {"tags": []}], [row | {"agent": None}]):
        assert readings.lost(then, {"/memories": now}) == [("/memories", row)]


def test_an_idempotency_key_is_still_known_by_the_digest_that_format_1_stored(agent):
    agent.post("/memories", text="The wheel needs oil.", headers={"Idempotency-Key": "once"})

    assert (
        Reply.objects.get().key_digest == salted_hmac("governance.idempotency", "once", algorithm="sha256").hexdigest()
    )
