from threading import Barrier, get_ident

import pytest
from django.db import DatabaseError, connection, transaction

from governance import admission, audit
from governance.audit import chain
from governance.models import AuditHead, AuditRecord
from governance.verbs import Verb
from governance.views import audit as audit_views
from memory.models import Memory
from tests.cast import at_once, run_jobs


def tamper(sql):
    """As someone with the database owner's password could."""
    connection.check_constraints()
    with connection.cursor() as cursor:
        cursor.execute("alter table governance_auditrecord disable trigger user")
        cursor.execute(sql)


def test_each_change_is_recorded_with_who_made_it_and_how(cast, agent, admin):
    memory = agent.remember("marker-plum-71")
    entry = cast.publish("Take a snapshot first.")

    [written] = admin.all(f"/audit?target={memory['id']}")
    verbs = [record["verb"] for record in admin.all("/audit?limit=6")]

    assert (written["verb"], written["member_id"], written["via"]) == ("memory.remembered", agent.id, "api")
    assert written["agent_id"] == str(agent.actor.agent.pk)
    assert verbs[::-1] == [
        "promotion.opened",
        "promotion.submitted",
        "promotion.signed_off",
        "promotion.signed_off",
        "entry.published",
        "promotion.published",
    ]
    assert admin.all(f"/audit?target={entry}")[0]["details"]["version"] == 1
    assert "plum" not in admin.send("GET", "/audit").content.decode()
    assert admin.get("/audit/verify")["intact"] is True


@pytest.mark.guards("10.no-text")
def test_the_log_takes_no_free_text(cast, admin):
    with pytest.raises(TypeError):
        audit.record(admin.actor, Verb.MEMBER_CHANGED, admin.member, note=["private words"])


@pytest.mark.guards("10.transaction")
def test_a_change_that_cannot_be_recorded_does_not_happen(agent, monkeypatch):
    monkeypatch.setattr(chain, "_digest", lambda *args, **kwargs: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        agent.remember("unrecorded")

    assert not Memory.objects.exists()


@pytest.mark.parametrize("sql", ["update {} set verb = 'x'", "delete from {}", "truncate {}"])
@pytest.mark.guards("10.append-only")
def test_the_database_keeps_the_log_append_only(cast, sql):
    connection.check_constraints()

    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(sql.format(AuditRecord._meta.db_table))


@pytest.mark.parametrize(
    ("sql", "broken_at"),
    [
        ('update governance_auditrecord set details = \'{"role": "member"}\' where sequence = 3', 3),
        ("update governance_auditrecord set created_at = now() - interval '1 day' where sequence = 2", 2),
        ("delete from governance_auditrecord where sequence = 4", 4),
        ("delete from governance_auditrecord where sequence >= 9", 9),
    ],
)
@pytest.mark.guards("10.verifying")
def test_verifying_finds_where_the_chain_was_tampered_with(admin, sql, broken_at):
    tamper(sql)

    verdict = admin.get("/audit/verify")

    assert (verdict["intact"], verdict["broken_at"]) == (False, broken_at)


def test_the_page_shows_the_head_or_where_the_chain_broke(cast, admin):
    browser, page = admin.browser(), cast.page("audit/verify")
    assert admin.get("/audit/verify")["head"] in browser.get(page).text

    tamper("update governance_auditrecord set via = 'api' where sequence = 3")

    assert "broken at record #3" in browser.get(page).text
    assert "intact" not in browser.get(page).text


def test_a_kept_head_exposes_a_chain_that_was_rewritten_to_verify(cast, admin, agent):
    earlier = admin.get("/audit/verify")
    agent.remember("one")
    kept = admin.get("/audit/verify")
    assert admin.get(f"/audit/verify?kept_head= {earlier['head'].upper()}")["kept_head_at"] == earlier["records"]

    tamper(f"delete from governance_auditrecord where sequence > {earlier['records']}")
    AuditHead.objects.update(sequence=earlier["records"], hash=earlier["head"])
    agent.remember("another")

    assert admin.get("/audit/verify")["intact"] is True
    assert admin.get(f"/audit/verify?kept_head={kept['head']}")["intact"] is False
    assert "does not pass" in admin.browser().get(cast.page(f"audit/verify?kept_head={kept['head']}")).text
    assert admin.get("/audit/verify?kept_head=abc", expect=400)["field"] == "kept_head"


def test_writers_at_the_same_moment_make_one_unbroken_chain(committed):
    before = committed.admin.get("/audit/verify")["records"]

    at_once(*(lambda n=n: committed.agent.remember(f"lesson {n}") for n in range(8)))

    after = committed.admin.get("/audit/verify")
    assert (after["intact"], after["records"]) == (True, before + 8)


def test_only_admins_read_the_log(reviewer, agent):
    for caller in (reviewer, agent):
        caller.get("/audit", expect=403)
        caller.get("/audit/verify", expect=403)
        caller.post("/audit/verify", expect=403)
        caller.post("/audit/export", expect=403)


def test_revision_counters_move_with_their_own_kind_of_change(cast, agent):
    agent.remember("one")
    agent.remember("two")
    cast.publish("Take a snapshot first.")

    revisions = agent.get("/status")["revisions"]

    assert (revisions["memory"], revisions["knowledge"]) == (2, 1)
    assert revisions["overall"] == AuditRecord.objects.count()


@pytest.fixture
def long_log(monkeypatch):
    monkeypatch.setattr(chain, "VERIFIED_AT_ONCE", 2)
    monkeypatch.setattr(audit_views, "VERIFIED_IN_A_PAGE", 2)


@pytest.mark.parametrize("gone", [0, 2, 3])
def test_a_job_verifies_as_the_request_does(cast, admin, long_log, gone):
    kept = admin.get("/audit/verify")["head"]
    tamper(f"delete from governance_auditrecord where sequence = {gone}")

    result = cast.job("/audit/verify", kept_head=kept)["result"]

    assert result == admin.get(f"/audit/verify?kept_head={kept}")
    assert (result["intact"], result["broken_at"]) == (not gone, gone or None)


def test_the_page_of_a_long_log_starts_one_job_and_only_when_asked(cast, admin, long_log):
    browser, page = admin.browser(), cast.page("audit/verify")
    assert "Press Verify to start" in browser.get(page).text
    assert "64 characters" in browser.post(page, {"kept_head": "abc"}).text
    assert admin.all("/jobs?kind=verify_audit") == []

    browser.post(page)
    assert "<progress" in browser.post(page, follow=True).text
    run_jobs(cast.workspace)

    assert admin.get("/audit/verify")["head"] in browser.get(page).text
    [job] = admin.all("/jobs?kind=verify_audit")
    assert "The chain is intact." in browser.get(cast.page(f"jobs/{job['id']}")).text


def test_long_verifications_take_turns_and_leave_room_for_other_reads(committed, long_log, monkeypatch):
    real, transactions, all_have_begun, first_steps = admission.give_way, [], Barrier(4), set()
    rooms = []

    def give_way(**whose):
        transactions.append(connection.in_atomic_block)
        if get_ident() not in first_steps:
            first_steps.add(get_ident())
            all_have_begun.wait(60)
        real(**whose)
        rooms.append([ticket.urgency for ticket in admission._running].count(admission.Urgency.STEP))

    monkeypatch.setattr(admission, "give_way", give_way)

    verdicts = at_once(*[lambda: committed.admin.get("/audit/verify")] * 4)

    assert [verdict["intact"] for verdict in verdicts] == [True] * 4
    assert (set(transactions), set(rooms)) == ({False}, {1})
