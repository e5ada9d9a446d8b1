"""Who waits for whom. Each test holds a real lock on one thread, and acts on others."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Event

import pytest
from django.db import connection

from governance import admission
from governance.db import locks
from governance.models import AuditHead
from governance.tenancy import workspace_scope
from memory.actions.remember import remember
from memory.lessons import Lesson
from reviews.actions import decide
from reviews.erasure import copies
from tests.cast import Cast
from tests.gateways.callers import Mcp, Mem0

SOUND = "Read the wait chain before ending a session."


@pytest.fixture
def threads():
    def run(step):
        try:
            return step()
        finally:
            connection.close()

    with ThreadPoolExecutor(20) as pool:
        yield lambda step, *arguments, **options: pool.submit(run, partial(step, *arguments, **options))


@pytest.fixture
def during(threads):
    """Keeps a transaction open, after it has done something, for as long as the block lasts."""

    @contextmanager
    def open_transaction(cast, step):
        has_begun, may_end = Event(), Event()

        def hold():
            with workspace_scope(cast.workspace.pk):
                step()
                has_begun.set()
                assert may_end.wait(60)

        holder = threads(hold)
        assert has_begun.wait(60), holder.result(0)
        try:
            yield holder
        finally:
            may_end.set()
            holder.exception()

    return open_transaction


@pytest.fixture
def impatient(settings):
    settings.SECONDED_LOCK_SECONDS = 0.2


def until(condition):
    assert any(condition() or Event().wait(0.01) for _ in range(6000))


def test_remembering_and_logging_wait_for_neither_the_team_nor_a_colleague(committed, during):
    cast = committed

    def busy():
        locks.lock_team()
        remember(actor=cast.colleague.actor, lesson=Lesson(text="kiln listens on 7412"))

    with during(cast, busy):
        cast.agent.remember(SOUND)
        cast.agent.post("/events", session="s1", events=[{"role": "user", "text": "hello"}])

    assert cast.admin.get("/audit/verify")["intact"]


def test_sign_offs_retractions_and_revocations_wait_for_nobodys_bulk_work(committed, during):
    cast = committed
    entry, promotion = cast.publish(SOUND), cast.author.propose(title="Snapshots", body="Take a snapshot first.")
    key = cast.author.post("/keys", agent="spare")

    def everyone_imports():
        for caller in (cast.admin, cast.reviewer, cast.author):
            remember(actor=caller.actor, lesson=Lesson(text="kiln listens on 7412"))

    with during(cast, everyone_imports):
        assert cast.reviewer.do("sign-off", cast.author.do("sign-off", promotion))["status"] == "published"
        cast.reviewer.post(f"/knowledge/{entry}/retract", reason="Wrong.")
        cast.author.delete(f"/keys/{key['id']}")


@pytest.mark.parametrize("ending", ["suspended", "revoked", "closed"])
@pytest.mark.guards("2.revoked")
def test_a_write_that_was_under_way_does_not_commit_after_its_rights_ended(committed, threads, monkeypatch, ending):
    cast, is_under_way, may_go_on = committed, Event(), Event()
    monkeypatch.setattr("memory.actions.remember.note_origins", lambda *args: is_under_way.set() or may_go_on.wait(60))
    [key] = [each for each in cast.author.all("/keys") if each["agent"]]
    write = threads(cast.agent.send, "POST", "/memories", {"text": SOUND})
    assert is_under_way.wait(60)

    if ending == "suspended":
        cast.admin.patch(f"/members/{cast.author.id}", is_active=False)
    elif ending == "revoked":
        cast.author.delete(f"/keys/{key['id']}")
    else:
        cast.admin.post("/workspace/close", confirm=cast.workspace.slug)
    may_go_on.set()

    assert write.result().status_code == (401 if ending == "revoked" else 403)
    assert "memory.remembered" not in [record["verb"] for record in cast.admin.all("/audit")]


@pytest.mark.guards("6.echo-race")
def test_an_echo_that_is_written_during_its_retraction_is_flagged(committed, during, threads):
    cast = committed
    entry = cast.publish(SOUND)
    cast.agent.recall("wait chain")

    with during(cast, lambda: remember(actor=cast.agent.actor, lesson=Lesson(text=SOUND))):
        retraction = threads(cast.reviewer.post, f"/knowledge/{entry}/retract", reason="Wrong.")
        until(lambda: retraction.done() or is_anyone_blocked())
    retraction.result()

    assert [memory["status"] for memory in cast.author.all("/memories")] == ["flagged"]


@pytest.mark.guards("6.edit-race")
def test_an_edit_does_not_take_off_a_flag_that_came_while_it_was_under_way(committed, threads, monkeypatch):
    cast, is_under_way, may_go_on = committed, Event(), Event()
    entry = cast.publish(SOUND)
    cast.agent.recall("wait chain")
    memory = cast.agent.remember(SOUND)
    monkeypatch.setattr("memory.actions.edit._require_distinct", lambda _: is_under_way.set() or may_go_on.wait(60))
    edit = threads(cast.author.patch, f"/memories/{memory['id']}", tags=["locks"])
    assert is_under_way.wait(60)

    cast.reviewer.post(f"/knowledge/{entry}/retract", reason="Wrong.")
    may_go_on.set()

    assert (edit.result()["tags"], edit.result()["status"]) == (["locks"], "flagged")


def is_anyone_blocked():
    with connection.cursor() as cursor:
        cursor.execute("select exists (select from pg_locks where not granted)")
        return cursor.fetchone()[0]


@pytest.mark.parametrize("lock", ["private", "chain"])
def test_a_write_that_cannot_get_its_lock_is_busy_on_every_way_in_and_changes_nothing(
    committed, during, impatient, lock
):
    cast, browser = committed, committed.author.browser()
    take = {
        "private": lambda: locks.lock_private(cast.author.member.pk),
        "chain": lambda: AuditHead.objects.select_for_update().get(),
    }

    with during(cast, take[lock]):
        rest = cast.agent.send("POST", "/memories", {"text": SOUND})
        mcp = Mcp(cast.agent.key).rpc("tools/call", name="remember", arguments={"text": SOUND})
        mem0 = Mem0(cast.agent.key).send(
            "POST", "/compat/mem0/v3/memories/add/", {"messages": [{"role": "user", "content": SOUND}]}
        )
        page = browser.post(cast.page("memories/new"), {"text": SOUND, "kind": "note"})
        assert cast.agent.recall("wait chain")["items"] == []

    assert {(each.status_code, each["Retry-After"]) for each in (rest, mcp, mem0)} == {(503, "1")}
    assert rest.json()["code"] == mcp.json()["error"]["data"]["code"] == "busy"
    assert "The workspace is busy" in page.text
    assert "Remembered." not in page.text + browser.get(cast.page("memories")).text
    assert cast.author.all("/memories") == []
    cast.agent.remember(SOUND)


def test_waiting_writes_hold_no_connection_and_only_so_many_may_wait(committed, during, threads, settings):
    cast, neighbour = committed, Cast.assemble()
    entry = cast.publish(SOUND)
    settings.SECONDED_WEB_THREADS = 30

    with during(cast, lambda: locks.lock_private(cast.author.member.pk)):
        writes = [threads(cast.agent.send, "POST", "/memories", {"text": f"Note {n}"}) for n in range(12)]
        until(lambda: sum(write.done() for write in writes) == 5 and is_anyone_blocked())
        pool = connection.pool.get_stats()
        assert len(admission._waiting) == 6
        assert pool["pool_size"] - pool["pool_available"] <= 4
        neighbour.agent.remember(SOUND)
        cast.colleague.remember("kiln listens on 7412")
        cast.reviewer.post(f"/knowledge/{entry}/retract", reason="Wrong.")

    assert sorted(write.result().status_code for write in writes) == [201] * 7 + [503] * 5
    assert len(cast.author.all("/memories")) == 7


def test_a_write_that_waits_too_long_for_its_turn_is_busy(committed, during, threads, settings):
    cast = committed
    settings.SECONDED_TURN_SECONDS = 0.1

    with during(cast, lambda: locks.lock_private(cast.author.member.pk)):
        first = threads(cast.agent.remember, "Note 1")
        until(is_anyone_blocked)
        assert cast.agent.post("/memories", text="Note 2", expect=503)["code"] == "busy"

    assert [first.result()["id"]] == [memory["id"] for memory in cast.author.all("/memories")]


def test_a_bulk_erasure_lets_others_in_between_the_drafts_that_quote_it(committed, monkeypatch, threads, lists_only):
    cast, retractions = committed, []
    entry = cast.publish(SOUND)
    for name in ("kiln", "heron", "plover", "gannet"):
        memory = cast.author.remember(f"The {name} service is looked after by one desk.", tags=["x"])
        cast.author.draft(title=name, body=memory["text"])

    def retract_meanwhile(*arguments):
        if not retractions:
            retractions.append(threads(cast.admin.post, f"/knowledge/{entry}/retract", reason="Wrong."))
            until(is_anyone_blocked)
        else:
            assert retractions[0].result(20)["status"] == "retracted"
        erase_from(*arguments)

    erase_from = copies._erase_from
    monkeypatch.setattr(copies, "_erase_from", retract_meanwhile)

    assert cast.author.post("/memories/forget", tag="x", preview=False)["count"] == 4
    assert len(cast.author.all("/promotions?status=withdrawn")) == 4


def test_a_batch_of_sign_offs_lets_others_in_between_its_promotions(committed, monkeypatch, threads):
    cast = committed
    entry = cast.publish(SOUND)
    bodies = ["Take a snapshot first.", "Kiln listens on 7412."]
    promotions = [cast.author.checked(cast.author.propose(title=body, body=body)) for body in bodies]
    retracted = []

    def between(*args, **kwargs):
        if not retracted:
            retracted.append(threads(cast.admin.post, f"/knowledge/{entry}/retract", reason="Wrong.").result(60))
        return result_of(*args, **kwargs)

    result_of = decide.BatchResult
    monkeypatch.setattr(decide, "BatchResult", between)
    batch = [{"id": each["id"], "revision": each["revision"]} for each in promotions]

    assert [each["signed"] for each in cast.reviewer.post("/promotions/sign-off", promotions=batch)["results"]] == [
        True
    ] * 2
    assert retracted[0]["status"] == "retracted"
