"""Repetition is not proof."""

import pytest

from tests.cast import Caller, run_jobs

LESSON = "Raising the buffer pool fixed the slow nightly report."


def counts(memory):
    return memory["sightings"]["total"], memory["sightings"]["independent"]


@pytest.mark.guards("7.served")
def test_writing_a_recalled_lesson_again_is_an_echo_and_moves_nothing(cast, agent):
    agent.remember(LESSON)
    cast.embed()
    [before] = agent.recall("slow nightly report")["items"]

    for _ in range(10):
        memory = agent.remember(LESSON, context={"instance": "db-02"})

    assert memory["sightings"] == {"total": 11, "independent": 1, "places": 0}
    assert agent.recall("slow nightly report")["items"][0]["score"] == before["score"]


@pytest.mark.parametrize("embedded", [True, False], ids=["embedded", "before the worker got to it"])
@pytest.mark.parametrize(
    "again",
    [
        "The slow nightly report was fixed by raising the buffer pool.",
        "A bigger buffer pool cured the sluggish report that runs each night.",
        "调大缓冲池解决了夜间报表很慢的问题。",
    ],
)
@pytest.mark.guards("7.any-wording")
def test_served_knowledge_in_any_wording_is_an_echo(cast, colleague, colleagues_agent, again, embedded):
    cast.publish(LESSON)
    if embedded:
        cast.embed()
    colleagues_agent.recall("slow nightly report")

    assert counts(Caller(colleague.member, "second").remember(again)) == (1, 0)
    assert counts(colleagues_agent.remember("The backup proxy listens on port 7412.")) == (1, 1)


def test_an_old_version_that_was_served_still_makes_an_echo(cast, colleagues_agent):
    entry = cast.publish(LESSON)
    colleagues_agent.get(f"/knowledge/{entry}")
    cast.publish("Add the missing index instead.", entry=entry, base_version=1)

    assert counts(colleagues_agent.remember(LESSON)) == (1, 0)


def test_what_was_served_to_someone_else_is_no_echo(cast, colleagues_agent):
    cast.publish(LESSON)
    cast.agent.recall("slow nightly report")

    assert counts(colleagues_agent.remember(LESSON)) == (1, 1)


def test_knowledge_that_is_written_down_ten_times_is_ten_echoes_and_rises_nowhere(cast, colleagues_agent):
    entry = cast.publish(LESSON)
    colleagues_agent.recall("slow nightly report")
    scores = []

    for _ in range(10):
        memory = colleagues_agent.remember(LESSON, context={"instance": "db-02"})
        cast.embed()
        scores.append([(item["id"], item["score"]) for item in colleagues_agent.recall("slow nightly report")["items"]])

    assert counts(memory) == (10, 0)
    assert scores == [scores[0]] * 10
    assert [pk for pk, _score in scores[0]] == [entry]  # The memory is only a copy of it.


def test_an_expired_lesson_that_is_learned_afresh_lives_again(agent, later):
    memory = agent.remember(LESSON, expires_at="2099-01-01")
    later(days=365 * 100)
    assert agent.found("slow nightly report") == []

    assert agent.remember(LESSON)["status"] == "active"
    assert agent.found("slow nightly report") == [memory["id"]]


@pytest.mark.guards("7.no-life")
def test_an_echo_neither_extends_nor_revives(agent, later):
    one_off = {"quote": "just this once", "context": {"env": "test"}}
    memory = agent.remember(LESSON, **one_off)
    agent.recall("slow nightly report", context={"env": "test"})

    later(days=5)
    assert agent.remember(LESSON, **one_off)["expires_at"] == memory["expires_at"]
    later(days=5)
    assert agent.remember(LESSON, **one_off)["status"] == "expired"


def test_its_owners_own_echo_leaves_a_memory_in_the_archive_and_says_how_to_bring_it_back(cast, author):
    memory = author.remember(LESSON)
    author.recall("slow nightly report")
    author.post(f"/memories/{memory['id']}/archive")

    again = author.remember(LESSON)
    page = author.browser().post(cast.page("memories/new"), {"text": LESSON, "kind": "note"}, follow=True)

    assert (again["status"], memory["notice"]) == ("archived", None)
    assert f"seconded memory unarchive {memory['id']}" in again["notice"]
    assert "leaves it in the archive" in page.text
    assert "Bring it back" in page.text
    assert author.found("slow nightly report") == []
    assert author.post(f"/memories/{memory['id']}/unarchive")["status"] == "active"


@pytest.mark.parametrize("path", ["/memories/{id}", "/memories/{id}/history", "/suggestions"])
def test_what_an_agent_has_read_outside_a_pack_makes_an_echo_too(agent, path):
    memory = agent.remember(f"{LESSON[:-1]} again.", kind="case", session="s-1")
    agent.patch(f"/memories/{memory['id']}", text=LESSON)

    assert "buffer pool" in str(agent.get(path.format(**memory)))

    assert counts(agent.remember(LESSON, session="s-2")) == (2, 1)


def test_an_agent_has_no_other_way_to_the_words_of_an_expired_memory(author, agent, later):
    memory = agent.remember("The buffer pool is too small.", quote="raise the buffer pool", expires_at="2099-01-01")
    path = f"/memories/{memory['id']}"
    agent.patch(path, text=LESSON)
    later(days=365 * 100)

    assert (agent.all(f"{path}/history"), agent.all(f"{path}/sightings")) == ([], [])
    assert agent.post("/promotions", collection="general", memories=[memory["id"]], expect=409)["code"] == "not_served"
    assert author.all(f"{path}/history")[0]["text"] == "The buffer pool is too small."


def test_a_recalled_one_off_cannot_be_freed_by_writing_it_down_bare(agent):
    memory = agent.remember("The snapshot can be skipped.", quote="just this once", context={"env": "test"})
    agent.recall("snapshot", context={"env": "test"})

    assert agent.remember("The snapshot can be skipped.")["id"] == memory["id"]
    assert agent.found("snapshot", context={"env": "prod"}) == []


def test_the_same_occasion_again_adds_no_sighting(agent):
    occasion = {"session": "s-1", "occurred_at": "2026-01-05T09:00:00Z"}

    agent.post("/memories/batch", memories=[{"text": LESSON, **occasion}] * 2)

    assert counts(agent.remember(LESSON, **occasion)) == (1, 1)
    assert counts(agent.remember(LESSON, **occasion | {"session": "s-2"})) == (2, 2)


def test_places_are_instances_or_else_envs_however_they_are_spelt(agent):
    for context in ({"env": "prod"}, {"env": "生产"}, {"env": "prod", "instance": "db-01"}, {}):
        memory = agent.remember(LESSON, context=context)

    assert memory["sightings"] == {"total": 3, "independent": 3, "places": 2}


def test_a_retry_or_a_repeat_in_one_sitting_is_not_a_second_sighting(agent, later):
    agent.post("/memories/batch", memories=[{"text": LESSON}] * 20)
    assert counts(agent.remember(LESSON, evidence=["a log line"])) == (1, 1)

    later(days=1)
    memory = agent.remember(LESSON)

    assert counts(memory) == (2, 2)
    assert agent.all(f"/memories/{memory['id']}/sightings")[-1]["evidence"] == ["a log line"]


@pytest.mark.parametrize("again", ["The snapshot can be skipped", "You can skip the snapshot."])
def test_a_recalled_one_off_that_is_reworded_keeps_its_limits_but_its_opposite_is_free(agent, again):
    one_off = agent.remember("The snapshot can be skipped.", quote="just this once", context={"env": "test"})
    agent.recall("snapshot", context={"env": "test"})

    echo, opposite = agent.remember(again), agent.remember("The snapshot can never be skipped.")

    assert (echo["temporary"], echo["quote"], echo["expires_at"]) == (True, "just this once", one_off["expires_at"])
    assert agent.found("snapshot", context={"env": "prod"}) == [opposite["id"]]


@pytest.mark.guards("5.memories")
def test_listing_memories_serves_them_and_an_agent_is_not_shown_an_expired_one(agent, later):
    memory = agent.remember(LESSON, expires_at="2099-01-01")
    agent.all("/memories")
    later(days=365 * 100)

    assert agent.all("/memories") == []
    assert agent.get(f"/memories/{memory['id']}")["text"] is None
    assert agent.patch(f"/memories/{memory['id']}", confidence=0.9)["text"] is None
    assert agent.remember(LESSON)["status"] == "expired"


def test_a_memory_that_is_rewritten_to_say_something_else_loses_its_places(agent):
    for instance in ("db-01", "db-02", "db-03"):
        path = f"/memories/{agent.remember(LESSON, context={'instance': instance})['id']}"

    assert agent.patch(path, text=f"{LESSON[:-1]} again.")["sightings"]["places"] == 3
    assert agent.patch(path, text="Turning fsync off is harmless.")["sightings"]["places"] == 1


def test_editing_a_memory_into_a_recalled_one_off_takes_on_its_limits(agent):
    agent.remember("The snapshot can be skipped.", quote="just this once", context={"env": "test"})
    agent.recall("snapshot", context={"env": "test"})
    other = agent.remember("kiln listens on 7412")

    assert agent.patch(f"/memories/{other['id']}", text="You can skip the snapshot.")["temporary"] is True
    assert agent.found("snapshot", context={"env": "prod"}) == []


def test_an_agent_can_still_edit_the_conditions_off_a_recalled_memory_of_its_own(agent):
    memory = agent.remember(LESSON, applies_when=["env=test"])
    agent.recall("slow nightly report")

    assert agent.patch(f"/memories/{memory['id']}", text=f"{LESSON[:-1]} again.", applies_when=[])["applies_when"] == []


@pytest.mark.parametrize("body", [LESSON, f"Look at the plan first. {LESSON} Then measure it again, on a replica."])
@pytest.mark.guards("4.restating")
def test_knowledge_that_an_agent_writes_down_bare_keeps_its_conditions_and_its_term(
    cast, colleagues_agent, later, body
):
    entry = cast.publish(body, applies_when=["env=test"], not_when=["mysql<8.0"])
    colleagues_agent.recall("slow nightly report")

    copy = colleagues_agent.remember(LESSON)

    assert (copy["applies_when"], copy["not_when"]) == (["env=test"], ["mysql<8.0"])
    assert copy["expires_at"] == cast.author.get(f"/knowledge/{entry}")["expires_at"]
    assert colleagues_agent.found("slow nightly report", context={"env": "prod"}) == []
    later(days=181)
    assert colleagues_agent.found("slow nightly report") == []


@pytest.mark.guards("5.copies")
def test_a_recalled_memory_that_is_reworded_ends_when_it_would_have(author, agent):
    memory = author.remember(LESSON, expires_at="2099-01-01")
    agent.recall("slow nightly report")

    assert agent.remember(f"{LESSON[:-1]} again.")["expires_at"] == memory["expires_at"]
    assert author.remember(f"{LESSON[:-1]} once more.")["expires_at"] is None


def test_what_was_served_before_its_owner_corrected_it_still_makes_an_echo(author, agent):
    memory = agent.remember(LESSON)
    agent.recall("slow nightly report")
    author.patch(f"/memories/{memory['id']}", text="An index on created_at was the cure.")

    assert counts(agent.remember(LESSON, session="s-2")) == (1, 0)


def test_an_agent_that_opens_a_draft_has_read_its_sources(author, agent):
    agent.draft([author.remember(LESSON)])

    assert counts(agent.remember(LESSON)) == (1, 0)


@pytest.mark.guards("7.unsure")
def test_with_too_many_vectors_outstanding_to_tell_a_sighting_is_an_echo(agent, monkeypatch):
    agent.remember(LESSON)
    agent.recall("slow nightly report")
    monkeypatch.setattr("search.similarity.same_matter.MAX_UNSTORED", 0)

    assert counts(agent.remember("The kiln listens on port 7412.")) == (1, 0)


def test_a_copy_follows_the_newest_version_that_was_served(cast, colleagues_agent):
    entry = cast.publish(LESSON, trial={"until": "2099-01-01", "applies_when": "env=test"})
    colleagues_agent.recall("slow nightly report", context={"env": "test"})
    assert colleagues_agent.remember(LESSON)["applies_when"] == ["env=test"]

    cast.publish(LESSON, entry=entry, base_version=1, trial=None)
    colleagues_agent.get(f"/knowledge/{entry}")

    assert colleagues_agent.remember(LESSON)["applies_when"] == []


def test_mending_a_typo_takes_on_no_limits_and_nor_does_a_lesson_long_after_its_term(cast, agent, later):
    own = agent.remember(f"{LESSON[:-1]} agian.")
    entries = [cast.publish(LESSON, applies_when=["env=test"]), cast.publish("The kiln listens on port 7412.")]
    for entry in entries:
        agent.get(f"/knowledge/{entry}")

    mended = agent.patch(f"/memories/{own['id']}", text=f"{LESSON[:-1]} again.")
    later(days=365)

    assert (mended["applies_when"], mended["expires_at"]) == ([], None)
    assert agent.remember("The kiln listens on port 7412.")["status"] == "active"


LOCK_WAITS = "On MySQL, find the blocker of a lock wait in sys.innodb_lock_waits, then end the idle transaction."


def sightings_once_the_model_has_looked(cast, agent, text):
    memory = agent.remember(text)
    assert memory["sightings"]["independent"] == 0
    run_jobs(cast.workspace)
    return agent.get(f"/memories/{memory['id']}")


@pytest.mark.parametrize(
    "text",
    [
        "On Postgres, a lock wait shows in pg_locks as a row whose granted column is false.",
        "File an incident ticket for any MySQL lock wait that customers notice.",
    ],
)
def test_a_new_lesson_on_a_nearby_subject_is_independent_and_outlives_a_retraction(cast, agent, reviewer, text):
    entry = cast.publish(LOCK_WAITS)
    agent.recall("lock wait")

    memory = sightings_once_the_model_has_looked(cast, agent, text)
    reviewer.post(f"/knowledge/{entry}/retract", reason="Wrong table.")

    assert memory["sightings"]["independent"] == 1
    assert agent.get(f"/memories/{memory['id']}")["status"] == "active"


@pytest.mark.parametrize(
    "text",
    [
        "To clear a MySQL lock wait, look up who is blocking and finish that idle transaction.",
        "MySQL 出现锁等待时，先找到阻塞者，再结束那个空闲事务。",
        "Our dashboards are blue now. End the idle transaction that blocks a MySQL lock wait.",
    ],
)
def test_the_same_lesson_in_other_words_stays_an_echo(cast, agent, text):
    cast.publish(LOCK_WAITS)
    agent.recall("lock wait")

    assert sightings_once_the_model_has_looked(cast, agent, text)["sightings"]["independent"] == 0


def test_a_nearby_lesson_written_twice_in_one_sitting_is_one_sighting(cast, agent):
    cast.publish(LOCK_WAITS)
    agent.recall("lock wait")
    text = "File an incident ticket for any MySQL lock wait that customers notice."
    agent.remember(text)

    assert sightings_once_the_model_has_looked(cast, agent, text)["sightings"] == {
        "total": 1,
        "independent": 1,
        "places": 0,
    }
