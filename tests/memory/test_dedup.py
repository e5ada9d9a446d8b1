import pytest

from tests.cast import Caller, tables_holding

SAID, REWORDED = "Drain the kiln node before you restart it.", "Before restarting the kiln node, drain it."


def sides(pair):
    return [side["id"] for side in pair["memories"]]


@pytest.fixture(params=["with vectors", "by words alone"])
def either_way(request, settings):
    settings.SECONDED_EMBEDDER = "default" if request.param == "with vectors" else "off"


@pytest.mark.parametrize(
    ("one", "other", "differing"),
    [
        ("Enable the query cache", "Do not enable the query cache", [["Enable"], ["Do not enable"]]),
        ("主库可以开启查询缓存", "主库不可以开启查询缓存", [[], ["不"]]),
        ("Set the pool size to 20.", "Set the pool size to 50.", [["20"], ["50"]]),
    ],
)
def test_opposites_both_stay_and_are_flagged(cast, author, agent, either_way, one, other, differing):
    memories = [agent.remember(one), agent.remember(other)]

    cast.sweep()

    [pair] = author.all("/pairs")
    assert (pair["kind"], sides(pair)) == ("conflict", [memory["id"] for memory in memories])
    assert [side["differing"] for side in pair["memories"]] == differing
    assert len(author.all("/memories?status=active")) == 2


def test_look_alikes_survive_every_sweep(cast, author, agent, either_way, later):
    texts = ["kiln uses Postgres", "kiln uses Redis", "kiln timeout is 30 s", "loom timeout is 30 s"]
    texts += ["offset is -5", "offset is 5", "run rm -r", "run rm -R"]
    for text in texts:
        agent.remember(text)

    for _ in range(3):
        cast.sweep()
        later(days=10)

    assert sorted(each["text"] for each in author.all("/memories?status=active")) == sorted(texts)


def test_nothing_crosses_a_workspace_an_owner_or_an_audience(cast, strangers, author, agent, colleagues_agent):
    callers = [agent, Caller(author.member, "tester"), author, colleagues_agent, strangers.agent]
    for number, caller in enumerate(callers):
        caller.remember([SAID, REWORDED][number % 2])
    cast.publish("Enable the query cache.")
    strangers.publish("Do not enable the query cache.")

    counts = [each.sweep() for each in (cast, strangers)]

    assert [each["compare_memories"] for each in counts] == [4, 1]
    assert not any(owner.all("/pairs") for owner in (author, cast.colleague, strangers.author))
    assert not any(each.reviewer.all("/conflicts") for each in (cast, strangers))


def test_advice_for_different_places_is_neither_a_duplicate_nor_a_conflict(cast, author, agent):
    agent.remember("Enable the query cache", applies_when=["mysql<8.0"])
    agent.remember("Do not enable the query cache", applies_when=["mysql>=8.0"])
    agent.remember(SAID, applies_when=["env=test"])
    agent.remember(REWORDED)

    cast.sweep()

    assert author.all("/pairs") == []


def test_a_pair_is_its_owners_alone_and_once_dismissed_does_not_come_back(cast, admin, author, agent, either_way):
    first, _second = agent.remember(SAID), agent.remember(REWORDED)
    assert [cast.sweep()["compare_memories"] for _ in range(2)] == [2, 0]
    [pair] = author.all("/pairs")
    assert pair["kind"] == "duplicate"
    for other in (admin, agent):
        assert other.all("/pairs") == []
        other.post(f"/pairs/{pair['id']}/dismiss", expect=404)

    author.post(f"/pairs/{pair['id']}/dismiss")
    author.patch(f"/memories/{first['id']}", text=SAID + "!")

    assert cast.sweep()["compare_memories"] == 1
    assert author.all("/pairs") == []


def test_the_owner_merges_a_pair_and_takes_it_back(cast, author, agent):
    kept = agent.remember(SAID, session="a", tags=["nodes"], context={"instance": "db-01"})
    twin = agent.remember(REWORDED, session="b", tags=["kiln"], context={"instance": "db-02"})
    agent.remember(REWORDED, session="a", context={"instance": "db-01"})
    before = [author.get(f"/memories/{memory['id']}") for memory in (kept, twin)]
    cast.sweep()

    author.post(f"/pairs/{author.all('/pairs')[0]['id']}/keep", memory=kept["id"])

    [merged] = author.all("/memories?where=instance=db-02")
    assert (merged["id"], merged["tags"]) == (kept["id"], ["nodes", "kiln"])
    assert merged["sightings"] == {"total": 2, "independent": 2, "places": 2}
    again = agent.remember(REWORDED, session="b", context={"instance": "db-02"})
    assert (again["id"], again["text"], again["merged_into"]) == (twin["id"], REWORDED, kept["id"])

    author.post(f"/memories/{twin['id']}/unarchive")
    after = [author.get(f"/memories/{memory['id']}") for memory in (kept, twin)]
    assert [each | {"updated_at": ""} for each in after] == [each | {"updated_at": ""} for each in before]
    assert [each["id"] for each in author.all("/memories?where=instance=db-02")] == [twin["id"]]
    cast.sweep()
    assert author.all("/pairs") == []


def test_a_twin_is_no_evidence_for_what_the_kept_one_is_rewritten_to_say(cast, author, agent):
    kept, twin = agent.remember(SAID, session="a"), agent.remember(REWORDED, session="b")
    cast.sweep()
    author.post(f"/pairs/{author.all('/pairs')[0]['id']}/keep", memory=kept["id"])

    author.patch(f"/memories/{kept['id']}", text="Backups go to tape.")

    assert agent.remember(REWORDED, session="c")["sightings"]["independent"] == 2
    assert {each["id"]: each["sightings"]["total"] for each in author.all("/memories")} == {
        kept["id"]: 1,
        twin["id"]: 2,
    }


def test_a_memory_that_comes_back_meets_what_was_written_meanwhile(cast, author, agent):
    path = f"/memories/{agent.remember('Enable the query cache')['id']}"
    author.post(f"{path}/archive")
    agent.remember("Do not enable the query cache")
    cast.sweep()

    author.post(f"{path}/unarchive")
    cast.sweep()

    assert [pair["kind"] for pair in author.all("/pairs")] == ["conflict"]


def test_keeping_one_side_of_a_conflict_lends_it_none_of_the_others_sightings(cast, author, agent):
    wrong, right = agent.remember("Enable the query cache"), agent.remember("Do not enable the query cache")
    cast.sweep()

    author.post(f"/pairs/{author.all('/pairs')[0]['id']}/keep", memory=right["id"])

    assert author.get(f"/memories/{right['id']}")["sightings"]["total"] == 1
    assert author.get(f"/memories/{wrong['id']}")["status"] == "archived"


@pytest.mark.guards("9.undo")
def test_identical_texts_whose_conditions_mean_the_same_merge_with_every_sighting(cast, author, agent):
    memories = [
        agent.remember(SAID, applies_when=[f"env={env}"], session=env) for env in ("prod", "production", "生产", "test")
    ]
    assert cast.sweep(preview=True)["merge_memories"] == 2

    sweep = cast.job("/sweeps", preview=False)

    active = {each["id"]: each["sightings"]["total"] for each in author.all("/memories")}
    assert active == {memories[0]["id"]: 3, memories[3]["id"]: 1}
    assert agent.found("drain kiln", context={"env": "prod"}) == [memories[0]["id"]]

    cast.job(f"/sweeps/{sweep['id']}/undo")
    assert [each["sightings"]["total"] for each in author.all("/memories")] == [1] * 4
    assert cast.sweep()["merge_memories"] == 0


@pytest.mark.parametrize("erased", ["kept", "twin"])
def test_erasure_follows_a_merge(cast, author, agent, erased):
    memories = {
        "kept": agent.remember(SAID, session="a"),
        "twin": agent.remember(
            REWORDED, session="b", quote="marker-plum-71, as they say", tags=["damson"], context={"a": "sloe"}
        ),
    }
    cast.sweep()
    author.post(f"/pairs/{author.all('/pairs')[0]['id']}/keep", memory=memories["kept"]["id"])
    agent.remember(REWORDED, session="c", quote="plum again")

    author.delete(f"/memories/{memories[erased]['id']}")

    assert [table for word in ("plum", "damson", "sloe", "restarting") for table in tables_holding(word)] == []
    assert len(author.all("/memories")) == (erased == "twin")


def test_near_duplicate_entries_go_to_their_reviewers_and_stay_in_service(cast, reviewer, colleague):
    entries = [cast.publish(SAID), cast.publish(REWORDED)]

    cast.sweep()

    [pair] = reviewer.all("/conflicts?kind=duplicate")
    assert [side["status"] for side in pair["entries"]] == ["active", "active"]
    assert "<mark>" in reviewer.browser().get(cast.page(f"conflicts/{pair['id']}")).content.decode()
    colleague.post(f"/conflicts/{pair['id']}/settle", settlement="keep_both", expect=403)
    reviewer.post(f"/conflicts/{pair['id']}/settle", settlement="retire", retire=entries[1])
    assert colleague.found("drain kiln node") == entries[:1]


@pytest.mark.guards("2.dedup")
def test_one_text_that_two_people_hold_is_never_merged(cast, agent, colleagues_agent):
    for caller in (agent, colleagues_agent):
        caller.remember(SAID)
        caller.remember(SAID, applies_when=["env=test"])

    cast.sweep()

    assert [len(caller.all("/memories")) for caller in (agent, colleagues_agent)] == [2, 2]
