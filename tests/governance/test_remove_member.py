"""Removing a member: rights end at once, and what was private goes after the grace period."""

from functools import partial

import pytest
from django.test import Client

from governance import jobs
from governance.actions.members import change_member
from governance.errors import Forbidden
from governance.models import Member, Role
from tests.cast import Caller, at_once, join, run_jobs, tables_holding
from tests.transfer.imports.steps import confirm, imported, preview
from transfer.imports.actions import apply

pytestmark = pytest.mark.usefixtures("no_embedder")


def remove(admin, caller, **body):
    return admin.post(f"/members/{caller.id}/remove", **body)


def test_their_keys_agents_teams_and_grants_end_at_once_and_do_not_come_back(cast, admin, author, agent):
    memory = author.remember("kiln listens on 7412")
    team = admin.post("/teams", name="DBA", members=[author.id])
    admin.post("/collections", slug="vault", restricted=True)
    admin.post("/collections/vault/grants", member=author.id, right="view")

    remove(admin, author)

    author.get("/me", expect=401)
    agent.get("/me", expect=401)
    assert author.browser().get(cast.page("memories")).status_code == 404
    assert admin.get(f"/teams/{team['id']}")["members"] == []
    assert author.id not in [member["id"] for member in admin.all("/members")]
    assert admin.patch(f"/members/{author.id}", is_active=True, expect=409)["code"] == "removed"
    assert admin.patch(f"/teams/{team['id']}", members=[author.id], expect=409)["code"] == "removed"

    assert admin.post("/members", email=author.member.user.email, role="member")["id"] == author.id
    back = Caller(Member.objects.get(pk=author.id))
    author.get("/me", expect=401)
    back.get("/collections/vault", expect=404)
    assert back.found("kiln") == [memory["id"]]


def test_their_entries_and_reviews_go_to_the_successor(cast, admin, author, reviewer, submitted):
    entry = cast.publish("Drain the node first.")

    remove(admin, author, successor=reviewer.id)

    assert admin.get(f"/knowledge/{entry}")["owner"]["id"] == reviewer.id
    assert reviewer.read(submitted)["assignee"]["id"] == reviewer.id
    assert reviewer.do("request-changes", submitted, comment="More.", expect=409)["code"] == "proposer_left"


def test_their_open_sign_off_stops_counting_and_the_last_signer_owns_the_entry(admin, author, reviewer, submitted):
    author.do("sign-off", submitted)
    remove(admin, author)

    assert admin.do("sign-off", submitted)["status"] == "in_review"
    entry = reviewer.do("sign-off", submitted)["entry"]

    assert admin.get(f"/knowledge/{entry}")["owner"]["id"] == reviewer.id


def test_inheriting_opens_no_restricted_entry(cast, admin, author, colleague):
    entry = cast.publish("The vault's port is 8200.")
    admin.patch("/collections/general", restricted=True)
    admin.post("/collections/general/grants", member=admin.id, right="manage")

    remove(admin, author, successor=colleague.id)

    colleague.get(f"/knowledge/{entry}", expect=404)
    assert admin.get(f"/knowledge/{entry}")["owner"]["id"] == admin.id


def test_all_that_was_private_is_erased_after_the_grace_period(cast, admin, author, agent, colleague, later):
    admin.patch("/workspace", grace_days=7)
    memory = agent.remember("marker-a1 is flaky", quote="marker-a2", context={"instance": "marker-a3"})
    author.patch(f"/memories/{memory['id']}", text="marker-a4 is flaky", tags=["marker-a5"])
    agent.say("Remember that marker-a6 needs a restart.", session="s1", context={"env": "marker-a7"})
    agent.recall("marker-a8", context={"env": "marker-a9"})
    author.draft([memory])
    author.draft(title="marker-b1", body="marker-b2")
    entry, theirs = cast.publish("Drain the node first."), colleague.remember("kiln listens on 7412")
    remove(admin, author)

    later(days=6)
    cast.tick()
    assert tables_holding("marker-a4")
    later(days=2)
    cast.tick()

    assert tables_holding("marker-") == []
    assert (colleague.found("drain the node"), colleague.found("kiln")) == ([entry], [theirs["id"]])
    assert [member["erase_at"] for member in admin.all("/members?removed=true")] == [None]
    assert admin.get("/audit/verify")["intact"]


def test_erasure_reaches_what_they_asked_imported_reported_and_sent_through_gateways(cast, admin, author, agent, later):
    entry, memory = cast.publish("Drain the node first."), agent.remember("kiln listens on 7412")
    for query, item, comment in [("kiln", memory["id"], "marker-d2"), ("drain the node", entry, "Said to the team.")]:
        agent.post("/outcomes", receipt=agent.recall(query)["receipt"], item=item, result="failed", comment=comment)
    author.post("/ask", question="marker-d4", context={"env": "marker-d6"}, wait=0)
    author.post("/memories", text="marker-d7", headers={"Idempotency-Key": "marker-d8"})
    imported(author, {"marker-e1.md": "marker-e2 is flaky"}, to="memory")
    preview(author, {"marker-e3.md": "# marker-e4\n\nmarker-e5"})
    said = {"messages": [{"role": "user", "content": "marker-e6 is slow"}], "infer": False}
    labels = {"user_id": "marker-e7", "metadata": {"marker-e8": 1}}
    as_agent = Client(headers={"Authorization": f"Token {agent.key}"})
    as_agent.post("/compat/mem0/v3/memories/add/", said | labels, "application/json")
    assert tables_holding("marker-e8") == ["gateways_labels"]
    remove(admin, author)

    later(days=31)
    cast.tick()

    assert tables_holding("marker-") == []
    assert tables_holding("Said to the team.") == ["recall_outcome"]


def test_an_import_stops_when_its_owner_is_shut_out_and_can_go_on_later(cast, admin, author, monkeypatch):
    previewed = preview(author, {"notes.csv": "text\nkiln listens on 7412\nthe oven needs a restart"}, to="memory")
    job = author.post(f"/imports/{previewed['id']}/confirm")
    with monkeypatch.context() as patch:
        patch.setattr(apply, "MEMORIES_AT_ONCE", 1)
        patch.setattr(jobs, "report_progress", lambda *done: admin.patch(f"/members/{author.id}", is_active=False))
        run_jobs(cast.workspace)
    admin.patch(f"/members/{author.id}", is_active=True)

    assert (author.get(f"/jobs/{job['id']}")["status"], len(author.all("/memories"))) == ("failed", 1)
    confirm(author, previewed)
    assert len(author.all("/memories")) == 2


def test_a_request_that_waited_for_its_turn_has_only_the_rights_that_are_left(cast, admin):
    other = join(cast.workspace, "other", Role.ADMIN)
    admin.patch(f"/members/{other.id}", role="member")

    with pytest.raises(Forbidden, match="Only an admin"):
        change_member(actor=other.actor, member=other.member, role=Role.ADMIN)


def test_two_admins_who_leave_at_once_leave_one(committed):
    admins = [committed.admin, join(committed.workspace, "other", Role.ADMIN)]

    answers = at_once(*(partial(each.send, "POST", f"/members/{each.id}/remove", {}) for each in admins))

    assert sorted(answer.status_code for answer in answers) == [200, 409]


def test_a_restore_brings_back_neither_them_nor_their_memories(cast, admin, author, agent, later):
    agent.remember("marker-c1 is flaky")
    snapshot = cast.snapshot()
    remove(admin, author)
    later(days=31)
    cast.tick()

    cast.restore(snapshot)

    assert tables_holding("marker-c1") == []
    agent.get("/me", expect=401)


def test_who_may_remove_whom(admin, reviewer, author, agent, colleague, strangers):
    assert remove(admin, admin, expect=409)["code"] == "last_admin"
    remove(reviewer, author, expect=403)
    remove(agent, author, expect=403)
    remove(strangers.admin, author, expect=404)
    remove(admin, author, successor=author.id, expect=400)
    remove(admin, author, successor=strangers.author.id, expect=404)

    assert remove(colleague, colleague)["removed_at"]
    assert remove(admin, colleague, expect=409)["code"] == "removed"
