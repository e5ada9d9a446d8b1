"""Restoring in place."""

import json

import pytest
from django.test import Client

from gateways.models import Labels
from governance.models import AuditRecord
from memory.actions import restore
from memory.actions.archive import delete_archived
from memory.models import Memory
from tests.cast import SystemActor, run_jobs, tables_holding
from tests.governance.snapshots.files import archives, flipped, rows


def lose(cast, *memories):
    delete_archived(
        SystemActor(cast.workspace, "test"), list(Memory.objects.filter(pk__in=[each["id"] for each in memories]))
    )


def as_it_reads(owner, memory):
    return owner.get(f"/memories/{memory['id']}") | {"updated_at": None}


def test_missing_and_changed_memories_come_back_and_nothing_newer_goes(cast, admin, author, agent, store):
    lost = agent.remember("kiln listens on 7412", tags=["ports"], applies_when=["env=prod"], quote="it is 7412")
    edited, archived = agent.remember("loom needs a warm-up", context={"env": "test"}), agent.remember("forge hiccup")
    before = [as_it_reads(author, memory) for memory in (lost, edited, archived)]
    snapshot = cast.snapshot()
    lose(cast, lost)
    author.patch(f"/memories/{edited['id']}", text="The mill is retired.", kind="fact", context={})
    author.post(f"/memories/{archived['id']}/archive")
    newer = agent.remember("anvil is new")

    assert cast.restore(snapshot, preview=True) == {"memories_missing": 1, "memories_changed": 2}
    assert (len(archives(store)), len(author.all("/memories"))) == (1, 2)
    assert cast.restore(snapshot) == {"memories_missing": 1, "memories_changed": 2}

    assert [as_it_reads(author, memory) for memory in (lost, edited, archived)] == before
    assert author.all(f"/memories/{edited['id']}/history")[0]["text"] == "The mill is retired."
    assert [agent.found(word) for word in ("kiln", "loom", "forge", "anvil", "mill")] == [
        *([memory["id"]] for memory in (lost, edited, archived, newer)),
        [],
    ]
    assert admin.all("/snapshots")[0]["occasion"] == "restore"
    assert "The mill is retired." in [row["text"] for row in rows(archives(store)[-1], "memory.memory")]
    assert admin.get("/audit/verify")["intact"]
    assert cast.restore(snapshot) == {}


@pytest.mark.guards("9.restore")
def test_what_was_erased_stays_erased(cast, author, agent):
    erased = agent.remember("marker-plum-71 is the code name")
    reworded = agent.remember("marker-pear-72 is the other")
    quoting = agent.remember("The team has a code name.", quote=erased["text"])
    snapshot = cast.snapshot()
    lose(cast, quoting)
    author.delete(f"/memories/{erased['id']}")
    author.patch(f"/memories/{reworded['id']}", text="Something else.")
    Memory.objects.get(pk=reworded["id"]).history.all().delete()
    author.delete(f"/memories/{author.remember(reworded['text'])['id']}")

    assert cast.restore(snapshot) == {"memories_missing": 1, "memories_erased": 2}
    assert tables_holding("plum") == tables_holding("pear") == []


def test_erased_words_do_not_return_inside_another_memorys_quote_or_evidence(cast, author):
    erased = author.remember("marker-plum-71 is the code name")
    learned_from = {"quote": f"They said that {erased['text']}, twice.", "evidence": [f"chat: {erased['text']}"]}
    lost, _kept = (author.remember(text, **learned_from) for text in ("It has a name.", "Ask before using it."))
    snapshot = cast.snapshot()
    lose(cast, lost)
    author.delete(f"/memories/{erased['id']}")

    assert cast.restore(snapshot) == {"memories_missing": 1, "memories_erased": 1}
    assert tables_holding("plum") == []


def test_a_lesson_that_was_learned_again_is_not_doubled_and_a_closed_memory_stays_closed(cast, author, agent):
    lost, closed = agent.remember("kiln listens on 7412"), agent.remember("loom needs a warm-up")
    author.patch(f"/memories/{closed['id']}", open=True)
    snapshot = cast.snapshot()
    lose(cast, lost)
    agent.remember(lost["text"])
    author.patch(f"/memories/{closed['id']}", open=False, tags=["later"])

    assert cast.restore(snapshot) == {"memories_changed": 1}
    assert [(each["open"], each["tags"]) for each in author.all("/memories")] == [(False, [])] * 2


def test_a_memory_that_echoed_a_since_retracted_entry_comes_back_flagged(cast, author, agent, reviewer):
    entry = cast.publish("Restart the primary to clear lock waits.")
    agent.recall("clear lock waits")
    echo = agent.remember("Restart the primary to clear lock waits.")
    snapshot = cast.snapshot()
    lose(cast, echo)
    reviewer.post(f"/knowledge/{entry}/retract", reason="It loses writes.")

    assert cast.restore(snapshot) == {"memories_missing": 1, "entries_withheld": 1}
    assert author.get(f"/memories/{echo['id']}")["status"] == "flagged"


def test_a_wording_that_was_retracted_since_is_flagged_again(cast, author, agent, reviewer):
    entry = cast.publish("Restart the primary to clear lock waits.")
    agent.recall("clear lock waits")
    path = f"/memories/{agent.remember('Restart the primary to clear lock waits.')['id']}"
    snapshot = cast.snapshot()
    reviewer.post(f"/knowledge/{entry}/retract", reason="It loses writes.")
    author.patch(path, text="End the blocking session.")
    author.post(f"{path}/unflag")

    cast.restore(snapshot)

    assert author.get(path)["status"] == "flagged"


def test_an_erased_twins_tags_do_not_come_back(cast, author):
    author.remember("Drain kiln.", applies_when=["env=prod"])
    twin = author.remember("Drain kiln.", applies_when=["env=production"], tags=["damson"])
    assert cast.sweep()["merge_memories"] == 1
    snapshot = cast.snapshot()
    author.delete(f"/memories/{twin['id']}")

    cast.restore(snapshot)

    assert tables_holding("damson") == []


def test_a_mem0_memory_comes_back_with_its_labels(cast, author, agent):
    body = {"messages": [{"role": "user", "content": "kiln is slow"}], "user_id": "u1", "infer": False}
    headers = {"Authorization": f"Token {agent.key}"}
    Client().post("/compat/mem0/v3/memories/add/", json.dumps(body), content_type="application/json", headers=headers)
    snapshot = cast.snapshot()
    lose(cast, *author.all("/memories"))

    cast.restore(snapshot)

    assert Labels.objects.get().user_id == "u1"


def test_knowledge_that_differs_returns_as_promotions_and_publishes_nothing(cast, author, reviewer, colleague):
    changed, disabled = cast.publish("pool size 20", title="Pool"), cast.publish("Drain the loom first.")
    cast.publish("Backups go to tape.")
    snapshot = cast.snapshot()
    cast.publish("pool size 50", title="Pool", entry=changed, base_version=1)
    reviewer.post(f"/knowledge/{disabled}/disable")

    assert [cast.restore(snapshot, preview) for preview in (True, False, False)] == [{"promotions": 2}] * 2 + [{}]

    assert (colleague.get(f"/knowledge/{changed}")["body"], colleague.found("drain loom")) == ("pool size 50", [])
    for promotion in reviewer.all("/promotions?status=in_review"):
        assert reviewer.read(promotion)["signoffs"] == []
        author.do("sign-off", promotion)
        reviewer.do("sign-off", promotion)
    entry = colleague.get(f"/knowledge/{changed}")
    assert (entry["body"], entry["version"], colleague.found("drain loom")) == ("pool size 20", 3, [disabled])


def test_members_keys_rules_and_the_audit_log_are_left_alone(cast, admin, agent, colleague):
    snapshot = cast.snapshot()
    admin.patch(f"/members/{colleague.id}", role="reviewer")
    admin.patch("/collections/general", rule="independent")
    cast.author.delete(f"/keys/{agent.all('/keys')[0]['id']}")
    before = [admin.all(path) for path in ("/members", "/keys", "/collections")]
    log = list(AuditRecord.objects.order_by("sequence").values_list("hash"))

    cast.restore(snapshot)

    assert [admin.all(path) for path in ("/members", "/keys", "/collections")] == before
    assert list(AuditRecord.objects.order_by("sequence").values_list("hash"))[: len(log)] == log


def test_a_restore_that_fails_half_way_keeps_what_it_did_and_its_next_try_does_the_rest(
    cast, author, agent, monkeypatch, later
):
    memory, entry = agent.remember("kiln listens on 7412"), cast.publish("pool size 20")
    snapshot = cast.snapshot()
    lose(cast, memory)
    cast.publish("pool size 50", entry=entry, base_version=1)

    with monkeypatch.context() as broken:
        broken.setattr(restore, "notify", lambda *args, **kwargs: 1 / 0)
        cast.job(f"/snapshots/{snapshot}/restore", "queued", preview=False)
    assert (author.all("/memories"), len(author.all("/promotions?status=in_review"))) == ([], 1)

    later(seconds=10)
    run_jobs(cast.workspace)
    assert (len(author.all("/memories")), len(author.all("/promotions?status=in_review"))) == (1, 1)


def test_an_owner_is_told_what_a_restore_did_to_their_memories(cast, author, agent, colleague):
    corrected, missing = agent.remember("kiln listens on 7412"), author.remember("heron runs 4 workers")
    colleague.remember("The pool size is 20.")
    snapshot = cast.snapshot()
    author.patch(f"/memories/{corrected['id']}", text="kiln listens on 7413")
    lose(cast, missing)

    cast.restore(snapshot, preview=True)
    assert author.notices() == []
    cast.restore(snapshot)

    assert (author.notices(), colleague.notices(), cast.admin.notices()) == (["memories_restored"], [], [])
    page = author.browser().get(cast.page(f"inbox/{author.all('/notices')[0]['id']}"), follow=True).text
    assert all(words in page for words in ("listens on 7412", "listens on 7413", "heron runs 4 workers"))
    assert "kiln" not in cast.admin.browser().get(cast.page("memories/restored")).text


def test_what_people_do_while_a_restore_runs_is_not_undone_by_it(cast, author, colleague, monkeypatch):
    secret = "The vault rota is kept by the zanzibar desk."
    erased, edited = author.remember(secret), author.remember("kiln listens on 7412")
    quoting = author.remember("Read the wait chain first.", evidence=[f"ticket 12: {secret}"])
    snapshot = cast.snapshot()
    author.patch(f"/memories/{erased['id']}", tags=["vault"])
    author.patch(f"/memories/{edited['id']}", tags=["kiln"])
    lose(cast, quoting)

    def first_look_and_then_they_act(*arguments):
        found = first_look(*arguments)
        author.delete(f"/memories/{erased['id']}")
        author.patch(f"/memories/{edited['id']}", text="kiln listens on 7413")
        return found

    first_look = restore._differing
    monkeypatch.setattr(restore, "_differing", first_look_and_then_they_act)
    cast.restore(snapshot)

    assert {each["text"] for each in author.all("/memories")} == {"kiln listens on 7413", quoting["text"]}
    assert tables_holding("zanzibar") == []


def test_a_damaged_ledger_stops_a_restore_until_the_next_snapshot_rewrites_it(cast, author, store):
    author.delete(f"/memories/{author.remember('gone')['id']}")
    snapshot = cast.snapshot()
    [ledger] = store.glob("*/ledger/*")
    ledger.write_bytes(flipped(ledger.read_bytes(), 20))

    assert ledger.name in cast.job(f"/snapshots/{snapshot}/restore", "failed", preview=True)["error"]

    cast.snapshot()
    assert cast.restore(snapshot) == {}
