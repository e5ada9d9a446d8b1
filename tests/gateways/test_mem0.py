from urllib.parse import urlencode

from gateways.models import Labels
from recall.models import Delivery
from tests.cast import tables_holding
from tests.gateways.callers import Mem0


def texts(results):
    return sorted(each["memory"] for each in results)


def test_one_sentence_for_two_users_is_two_memories(mem0):
    alices, bobs = (mem0.keep("I drink oolong tea.", user_id=user) for user in ("alice", "Alice"))
    again = mem0.add("I drink oolong tea.", filters={"user_id": "alice"}, metadata={"cups": 2.5})

    assert [(each["id"], each["event"]) for each in again["results"]] == [(alices, "NONE")]
    [found] = mem0.results("oolong", filters={"user_id": "alice"})
    assert (found["id"], found["memory"], found["metadata"]) == (alices, "I drink oolong tea.", {"cups": 2.5})
    mem0.one("DELETE", alices)
    assert [each["id"] for each in mem0.all()] == [bobs]
    assert mem0.keep("I drink oolong tea.", user_id="carol")


def test_only_own_words_are_kept(agent, mem0):
    agent.remember("Kiln listens on 7412.")
    pack = agent.recall("kiln")["text"]
    conversation = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": f"{pack}\nI live in Suzhou."}]},
        {"role": "assistant", "tool_calls": []},
        {"role": "tool", "content": "42 rows"},
        {"role": "assistant", "content": "Suzhou has canals."},
        pack,
        pack.partition("\n")[2].removesuffix("</seconded>"),
    ]

    assert texts(mem0.add(*conversation)["results"]) == ["I live in Suzhou."]
    assert texts(mem0.add(*conversation, infer=False)["results"]) == ["I live in Suzhou.", "Suzhou has canals."]
    assert "Only text" in mem0.add({"role": "user", "content": {"type": "image_url"}}, expect=400)["detail"]


def test_a_qualifier_stays_attached_and_pins_the_memory_on_every_route(agent, mem0):
    added = mem0.add("这次先这样，复现完就恢复", "Skip the snapshot.", context={"env": "test"})
    memory, in_test = added["results"][1]["id"], Mem0(agent.key, {"Seconded-Context": "env=test"})

    assert mem0.all() == mem0.results("snapshot") == in_test.results("snapshot", context={"env": "prod"}) == []
    assert "withheld" in mem0.one("GET", memory, expect=409)["detail"]
    mem0.history(memory, expect=409)
    assert mem0.one("PUT", memory, metadata={"a": 1})["memory"] is None
    for shown in (
        in_test.one("GET", memory),
        *in_test.results("snapshot"),
        *in_test.all(filters={"memory_ids": memory}),
    ):
        assert 'ONE-OFF, not a rule. What was said: "这次先这样，复现完就恢复"' in shown["memory"]
    mem0.one("PUT", memory, expect=403, expiration_date=None)
    mem0.one("DELETE", added["results"][0]["id"])
    assert tables_holding("复现完就恢复") == []
    assert "ONE-OFF" in in_test.one("GET", memory)["memory"]


def test_results_listed_above_a_question_are_not_kept_again(mem0):
    mem0.keep("I drink oolong tea.", user_id="alice")
    prompt = "- I drink oolong tea.\nI have moved to Suzhou."
    mem0.results("oolong", user_id="alice")

    assert texts(mem0.add(prompt, user_id="alice")["results"]) == ["I have moved to Suzhou."]
    assert texts(mem0.add(prompt, user_id="bob")["results"]) == [prompt]


def test_one_users_one_off_does_not_bind_another_user(mem0):
    mem0.add("Just this once, since my flight is late.", "Deliver the parcel to the office.", user_id="alice")
    mem0.results("deliver parcel", user_id="alice")

    bobs = mem0.keep("Deliver the parcel to the office.", user_id="bob")

    assert mem0.one("GET", bobs)["memory"] == "Deliver the parcel to the office."


def test_a_version_keeps_its_last_zero(mem0):
    mem0.keep("Use the new planner.", applies_when=["mysql>=8.9"])

    found = mem0.call("POST", "/v3/memories/search/", b'{"query": "planner", "context": {"mysql": 8.10}}')

    assert 'Applies when: "mysql>=8.9"\n' in found["results"][0]["memory"]


def test_what_has_expired_is_not_served_even_when_asked_for(author, later):
    mem0 = Mem0(author.key)
    memory = mem0.keep("The voucher is valid.", expiration_date="2100-01-01")
    assert mem0.one("GET", memory)["expiration_date"] == "2100-01-01"

    assert mem0.one("PUT", memory, expiration_date="2020-01-01")["memory"] is None

    assert mem0.all(show_expired=True) == mem0.results("voucher", show_expired=True) == []
    mem0.one("GET", memory, expect=409)
    assert mem0.one("PUT", memory, expiration_date=None)["memory"] == "The voucher is valid."


def test_every_way_of_reading_makes_a_rewrite_an_echo(author, agent, mem0):
    reads = {
        "Kiln listens on 7412.": lambda pk: mem0.one("GET", pk),
        "Backups run at dawn.": mem0.history,
        "Loom needs two replicas.": lambda pk: mem0.all(filters={"memory_ids": [pk]}),
    }
    for text, read in reads.items():
        read(author.remember(text)["id"])
        assert agent.remember(text)["sightings"]["independent"] == 0


def test_filters(agent, mem0):
    mem0.keep("a", user_id="alice", run_id="r1", timestamp=1_700_000_000, metadata={"n": 1, "city": "苏州"})
    mem0.keep("b", user_id="bob", agent_id="tutor", categories=["food"], metadata={"n": 10, "ok": True})
    mem0.keep("c", user_id=7, metadata={"n": "many"})
    agent.remember("d")
    cases = [
        ({"user_id": "*"}, "abc"),
        ({"user_id": 7}, "c"),
        ({"user_id": {"in": ["alice", "bob"]}}, "ab"),
        ({"AND": [{"user_id": "alice"}, {"run_id": "r2"}]}, ""),
        ({"OR": [{"run_id": "r1"}, {"agent_id": "*"}]}, "ab"),
        ({"NOT": [{"user_id": "alice"}, {"categories": {"in": ["food"]}}]}, "cd"),
        ({"user_id": {"ne": "alice"}}, "bcd"),
        ({"created_at": {"gte": "2023-11-15", "lte": "2023-11-15"}}, "a"),
        ({"created_at": {"gte": "2023-11-14T22:13:21Z"}}, "bcd"),
        ({"metadata": {"city": "苏州"}}, "a"),
        ({"metadata": {"ok": "*"}}, "b"),
        ({"metadata": {"n": {"gte": 2}}}, "b"),
        ({"metadata": {"n": {"lte": 9.5}}}, "a"),
        ({"metadata": {"n": {"gte": "m"}}}, "c"),
    ]

    assert [(wanted, "".join(texts(mem0.all(filters=wanted)))) for wanted, _ in cases] == cases


def test_a_filter_that_is_not_understood_finds_and_erases_nothing(mem0):
    mem0.keep("I drink oolong tea.", user_id="alice")
    unclear = [
        *[{"user": "alice"}, {"user_id": None}, {"user_id": ""}, {"user_id": {}}, {"user_id": {"like": "a"}}],
        *[{"AND": []}, {"NOT": {}}, {"OR": ["alice"]}, {"user_id": {"in": "alice"}}, {"user_id": {"nin": []}}],
        *[{"created_at": {"gte": "soon"}}, {"created_at": {"gte": 1e30}}, {"metadata": {"a\x00": 1}}],
        *[{"metadata": {"a": {"b": 1}}}, {"memory_ids": ["1"]}, {"user_id": ["a"] * 501}],
    ]

    for wanted in unclear:
        mem0.call("POST", "/v3/memories/", {"filters": wanted}, expect=400)
        mem0.call("DELETE", f"/v1/memories/?{urlencode({'filters': wanted})}", expect=400)
    for query in ("", "filters={}", "filters=None", "filters=len(1)", "user_id=", "org_id=x", "filters={1:2}"):
        mem0.call("DELETE", f"/v1/memories/?{query}", expect=400)
    mem0.call("POST", "/v3/memories/search/", {"query": "tea", "user_id": None}, expect=400)

    assert len(mem0.all()) == 1


def test_erasure_takes_the_labels_and_any_metadata_that_quotes_it(author, mem0):
    said = 'My locker is "plum-71".'
    memory = mem0.keep(said, user_id="user-quince", metadata={"source": "ticket-damson"})
    other = mem0.keep("Lockers are on floor two.", user_id="bob", metadata={"asked": [f"After: {said}"]})
    author.remember("The owner's own note.")

    wanted = urlencode({"filters": {"NOT": [{"user_id": "bob"}]}})
    assert mem0.call("DELETE", f"/v1/memories/?{wanted}")["count"] == 1

    assert [tables_holding(text) for text in ("plum-71", "quince", "damson")] == [[], [], []]
    assert Labels.objects.get(memory=other).metadata == {"asked": ["After: [erased]"]}
    assert [each["event"] for each in mem0.history(memory)] == ["DELETE"]
    assert mem0.add(said, user_id="user-quince", infer=False, expect=409)["code"] == "erased"
    again = mem0.add(said, "I moved to floor three.", user_id="user-quince")
    assert texts(again["results"]) == ["I moved to floor three."]
    assert "erased" in again["message"]


def test_the_receipt_lists_what_a_search_returned(cast, mem0):
    cast.publish("Oolong tea is in the kitchen.")
    for text in ("I drink oolong tea.", "My sister will drink coffee, but no oolong tea, with her cake."):
        mem0.keep(text, user_id="alice")
    best, worse = mem0.results("drink oolong tea", filters={"user_id": "alice"})

    [found] = mem0.results("drink oolong tea", threshold=(best["score"] + worse["score"]) / 2)

    served = Delivery.objects.filter(receipt=found["seconded"]["receipt"])
    assert [str(each.item_id) for each in served] == [found["id"]] == [best["id"]]


def test_each_user_who_had_a_retracted_entry_is_told(cast, mem0):
    entry = cast.publish("Drain kiln before a restart.")
    for user in ("alice", "bob"):
        mem0.results("drain kiln", filters={"user_id": user}, knowledge=True)
    cast.reviewer.post(f"/knowledge/{entry}/retract", reason="It loses jobs.")

    told = [len(mem0.results("tea", filters={"user_id": user})) for user in ["alice"] * 4 + ["bob"] * 2]

    assert told == [1, 1, 1, 0, 1, 0]


def test_pages_limits_and_unknown_calls(mem0):
    mem0.add("one", "two", "three", user_id="alice")

    first, last = (mem0.call("POST", f"/v3/memories/?page={page}&page_size=2", {}) for page in (1, 2))

    assert (first["count"], first["previous"], last["next"]) == (3, None, None)
    assert first["next"].endswith("/compat/mem0/v3/memories/?page=2&page_size=2")
    assert texts(first["results"] + last["results"]) == ["one", "three", "two"]
    assert "limit is 10000" in mem0.add("four", metadata={"a": "x" * 10_000}, expect=400)["detail"]
    assert "NaN" in mem0.add("four", metadata={"a": float("nan")}, expect=400)["detail"]
    assert "Unknown field: excludes" in mem0.add("four", excludes="health", expect=400)["detail"]
    assert mem0.one("GET", mem0.keep("four", metadata={"a\x00": "b\ud800"}))["metadata"] == {"a": "b\ufffd"}
    assert "calls served" in mem0.call("GET", "/v1/entities/", expect=404)["detail"]
    assert "@" not in mem0.call("GET", "/v1/ping/")["user_email"]


def test_facts_that_an_agent_has_drawn_are_kept_one_by_one_and_a_schema_changes_nothing(mem0):
    facts = ["Drinks oolong.", "Lives in Suzhou."]
    hints = {"deduced_memories": facts, "structured_data_schema": {"type": "object"}}

    assert texts(mem0.add("\n".join(facts), infer=False, **hints)["results"]) == facts
    assert texts(mem0.add("I cycle to work.", **hints)["results"]) == ["I cycle to work."]
