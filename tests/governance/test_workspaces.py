"""Making another workspace, and deleting one."""

import json
from copy import copy

import pytest
from bs4 import BeautifulSoup
from django.conf import settings
from django.urls import get_resolver

from governance import jobs
from governance.actions.close_workspace import delete_workspace
from governance.actions.members import create_team
from governance.actors import SystemActor
from governance.console.closed_workspace import STILL_OPEN
from governance.jobs import runner, scheduler
from governance.models import Job, User, Workspace
from governance.snapshots import ledger_files
from governance.tenancy import workspace_scope
from tests.cast import at_once, tables_holding
from tests.governance.test_logins import approve, collect, start
from tests.governance.test_members import with_key
from tests.transfer.imports.steps import exported

pytestmark = pytest.mark.usefixtures("no_embedder")


def close(cast, **options):
    return cast.admin.post("/workspace/close", confirm=cast.workspace.slug, **options)


def test_an_admin_founds_a_workspace_with_no_more_than_their_key_has(admin, reviewer, settings):
    founder = with_key(admin, scopes=["recall", "admin"])
    once = {"Idempotency-Key": "a"}

    founded = founder.post("/workspaces", name="支付 Payments", headers=once, expect=201)

    there = copy(admin)
    there.key = founded["key"]
    me = there.get("/me")
    assert me["workspace"]["slug"].startswith("payments-")
    assert (me["workspace"]["time_zone"], me["scopes"]) == ("Asia/Shanghai", ["recall", "admin"])
    assert [len(there.all(path)) for path in ("/members", "/collections")] == [1, 1]
    assert founder.post("/workspaces", name="支付 Payments", headers=once) == founded | {"key": None}

    reviewer.post("/workspaces", name="Mine", expect=403)
    settings.SECONDED_ADMINS_MAKE_WORKSPACES = False
    assert admin.post("/workspaces", name="Another", expect=403)["code"] == "operator_only"


def test_a_closed_workspace_is_read_only_until_it_is_reopened(cast, admin, reviewer, agent, submitted, later):
    memory = agent.remember("kiln listens on 7412")
    reviewer.post("/workspace/close", confirm=cast.workspace.slug, expect=403)
    admin.post("/workspace/close", confirm="yes", expect=400)

    close(cast)

    assert "closed" in reviewer.notices()
    assert agent.found("kiln") == [memory["id"]]
    assert agent.post("/memories", text="More.", expect=403)["code"] == "workspace_closed"
    assert reviewer.send("POST", f"/promotions/{submitted['id']}/sign-off", {"revision": 1}).status_code in (403, 404)

    later(days=13)
    cast.tick()
    admin.post("/workspace/reopen")
    later(days=2)
    cast.tick()
    assert agent.remember("More.")
    assert "closed" not in reviewer.notices()


def test_in_a_closed_workspace_an_admin_changes_nothing_either(cast, admin, reviewer, author):
    entry, snapshot = cast.publish("Drain the node first."), cast.snapshot()
    receipt, [key, *_others] = author.recall("drain the node")["receipt"], author.all("/keys")
    close(cast)
    head = admin.get("/audit/verify")["head"]

    refusals = [
        admin.send("POST", "/members", {"email": "new@example.com", "role": "admin"}),
        admin.send("POST", "/invitations", {"emails": "new@example.com"}),
        admin.send("PATCH", f"/members/{author.id}", {"role": "admin"}),
        admin.send("POST", f"/members/{author.id}/remove", {}),
        admin.send("POST", "/teams", {"name": "DBA"}, {"Idempotency-Key": "a"}),
        admin.send("PATCH", "/workspace", {"event_days": 1}),
        admin.send("POST", "/collections", {"slug": "vault"}),
        admin.send("POST", f"/snapshots/{snapshot}/restore", {"preview": False}),
        admin.send("POST", "/sweeps", {"preview": False}),
        admin.send("POST", "/ask", {"question": "What comes first?"}),
        author.send("POST", "/outcomes", {"receipt": receipt, "item": entry, "result": "failed"}),
        author.send("POST", f"/keys/{key['id']}/rotate", {}),
    ]

    assert [each.json().get("code") for each in refusals] == ["workspace_closed"] * len(refusals)
    assert "can only be read" in admin.browser().post(cast.page("teams"), {"name": "DBA"}).text
    assert admin.get("/audit/verify")["head"] == head


def test_in_a_closed_workspace_people_can_log_in_to_export_and_can_be_shut_out(cast, admin, author, agent, colleague):
    author.remember("kiln listens on 7412")
    close(cast)

    approve(author, login := start())
    author.key = collect(login)["key"]

    assert b"kiln" in exported(author)
    assert admin.send("POST", "/audit/export", {}).streaming
    admin.delete(f"/keys/{agent.all('/keys')[0]['id']}")
    admin.patch(f"/members/{colleague.id}", is_active=False)
    agent.get("/me", expect=401)
    colleague.get("/me", expect=401)


def test_a_closed_workspace_offers_only_the_forms_that_still_work(cast, admin, author):
    memory, [key] = (
        admin.remember("kiln listens on 7412"),
        [each for each in admin.all("/keys") if each["member"]["id"] == admin.id],
    )
    cast.snapshot()
    browser = admin.browser()

    def buttons(page):
        found = BeautifulSoup(browser.get(cast.page(page)).text, "html.parser")
        return [each.text.strip() for each in found.select("main button:not([disabled])")]

    assert "Save" in buttons("policy")
    close(cast)

    assert buttons("policy") == buttons("teams") == buttons("ask") == buttons(f"memories/{memory['id']}") == []
    assert buttons("workspace") == ["Reopen"]
    assert buttons("members") == ["Filter"]
    assert buttons(f"members/{author.id}") == ["Suspend"]
    assert buttons(f"keys/{key['id']}") == ["Revoke this key"]
    assert buttons("upkeep/snapshots") == ["Take a snapshot now", "Verify"]
    assert buttons("recall") == ["Recall"]
    assert buttons("export")
    assert STILL_OPEN - set(get_resolver().reverse_dict) == set()


def test_after_the_grace_period_nothing_is_left(committed, troupes, later):
    cast, shared = committed, troupes[1].reviewer.member.user
    cast.admin.post("/members", email=shared.email, role="member")
    team = cast.admin.post("/teams", name="DBA", members=[cast.author.id])
    cast.admin.post("/collections/general/grants", team=team["id"], right="review")
    cast.agent.say("Remember that kiln listens on 7412.")
    cast.publish("Drain the node first.")
    cast.agent.recall("drain the node")
    cast.snapshot()
    folder = settings.SECONDED_HOME / "snapshots" / str(cast.workspace.pk)
    assert any(folder.iterdir())
    close(cast)
    ledger_files.flush()

    later(days=14, minutes=1)
    assert cast.admin.post("/workspace/reopen", expect=409)["code"] == "too_late"
    cast.agent.post("/recall", query="drain the node", expect=409)  # Its receipt would race with the deletion.
    with workspace_scope(cast.workspace.pk):
        scheduler.start_what_is_due(SystemActor(Workspace.objects.get(pk=cast.workspace.pk), "scheduler"))
        waiting = list(Job.objects.unfinished().order_by("created_at").values_list("pk", flat=True))
    for job in waiting:
        runner.run(cast.workspace.pk, job)

    with workspace_scope(cast.workspace.pk):
        assert tables_holding(str(cast.workspace.pk)) == tables_holding(cast.workspace.slug) == []
        assert tables_holding(team["id"]) == []
    [mark] = (path for path in folder.rglob("*") if path.is_file())
    assert json.loads(mark.read_text()).items() >= {"kind": "workspace_deleted", "data": {}}.items()
    cast.admin.get("/me", expect=401)
    assert User.objects.filter(pk=shared.pk).exists()
    assert troupes[1].admin.get("/audit/verify")["intact"]


def test_a_job_that_is_under_way_at_the_deletion_ends_quietly(committed, later, monkeypatch, caplog):
    cast, system = committed, SystemActor(committed.workspace, "test")

    def overtaken(job):
        at_once(lambda: delete_workspace(job))
        create_team(actor=system, name="DBA")

    monkeypatch.setitem(
        runner.kinds, "slow", runner.JobKind(overtaken, "", is_private=False, lane=runner.QUICK, tries=1)
    )
    close(cast)
    later(days=15)
    with workspace_scope(cast.workspace.pk):
        job = jobs.start(system, "slow")

    runner.run(cast.workspace.pk, job.pk)

    assert not Workspace.objects.filter(pk=cast.workspace.pk).exists()
    assert [record for record in caplog.records if record.levelname != "INFO"] == []
