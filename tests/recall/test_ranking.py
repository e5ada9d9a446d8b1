"""What comes first in a pack, and what stays out of it."""

from types import SimpleNamespace

import pytest

from search import nearest
from search.models import Passage


def texts(pack):
    return [item["text"] for item in pack["items"]]


@pytest.mark.usefixtures("no_embedder")
class TestByWords:
    def test_a_word_in_a_title_or_a_tag_counts_for_more(self, cast, agent):
        titled = cast.publish("Free some space first.", title="Vacuum notes")
        cast.publish("Free some vacuum first.", title="Space notes")
        tagged = agent.remember("Check the queue depth.", tags=["broker"])
        agent.remember("Check the broker depth.", tags=["queue"])

        assert (agent.found("vacuum")[0], agent.found("broker")[0]) == (titled, tagged["id"])

    @pytest.mark.parametrize("query", ["lock wait", '"lock wait"'])
    def test_a_phrase_outranks_its_words_apart(self, agent, query):
        together = agent.remember("A lock wait hurts reports.")
        agent.remember("A lock hurts wait reports.")

        assert agent.found(query)[0] == together["id"]

    @pytest.mark.parametrize("typed", ["replicaton", "repilcation", "replecation", "replicattion"])
    def test_a_near_spelling_finds_the_word_but_not_in_a_colleagues_memory(self, agent, colleagues_agent, typed):
        memory = agent.remember("Replication stalls on large deletes.")

        assert (agent.found(typed), colleagues_agent.found(typed)) == ([memory["id"]], [])

    def test_a_synonym_counts_as_the_word_in_either_language(self, admin, agent):
        memory = agent.remember("釉裂先看窑温")
        agent.remember("The glaze of the bowl is fine.")
        assert memory["id"] not in agent.found("glaze crazing")

        admin.patch("/workspace", synonyms=[["glaze crazing", "釉裂"]])

        assert agent.found("glaze crazing")[0] == memory["id"]

    def test_one_sentence_of_a_long_prompt_is_enough(self, agent):
        memory = agent.remember("Drain the kiln node before a kernel upgrade.")
        noise = "Rename the billing helpers, tidy their imports, update the changelog and bump every version number. "

        assert agent.found(f"{noise}Then upgrade the kernel on the kiln node. Write a summary for finance.") == [
            memory["id"]
        ]

    def test_the_speaker_and_the_date_that_a_question_names_are_favoured(self, agent):
        said = {
            (speaker, day): agent.remember(f"We moved the database, take {number}.", speaker=speaker, occurred_at=day)
            for number, (speaker, day) in enumerate(
                [("Operator", "2026-05-07"), ("Operator", "2026-09-01"), ("Analyst", "2026-05-07")]
            )
        }

        for question, key in {
            "which database did the analyst move?": ("Analyst", "2026-05-07"),
            "which database was moved in September 2026?": ("Operator", "2026-09-01"),
            "2026年5月7日 operator database": ("Operator", "2026-05-07"),
        }.items():
            assert (question, agent.found(question)[0]) == (question, said[key]["id"])

    def test_an_answer_is_found_by_its_question_but_an_unrelated_note_of_the_session_is_not(self, agent):
        turns = ["Coffee is on the third floor.", "Which region hosts the orders replica?", "Shanghai, since May."]
        [_coffee, asked, answer] = (agent.remember(text, session="s1")["id"] for text in turns)
        agent.remember("Frankfurt, I think.", session="s2")
        agent.patch(f"/memories/{answer}", tags=["edited"])

        assert agent.found("orders replica region") == [asked, answer]

    def test_knowledge_outranks_a_memory_however_often_that_was_served(self, cast, agent):
        memory = agent.remember("Raise the kiln pool to 30.")
        before = {agent.recall("kiln pool")["items"][0]["score"] for _ in range(5)}
        entry = cast.publish("Raise the kiln pool to 50.", title="Sizes")

        assert len(before) == 1
        assert agent.found("kiln pool") == [entry, memory["id"]]

    def test_a_near_copy_is_left_out_and_one_other_word_is_no_copy(self, cast, agent):
        entry = cast.publish("Enable the query cache on the kiln reporting replica.", title="Cache")
        copy = agent.remember("enable query cache on kiln reporting replica")
        different = [
            agent.remember("Do not enable the query cache on the kiln reporting replica.")["id"],
            agent.remember("Enable the query cache on the loom reporting replica.")["id"],
            agent.remember("Enable the query cache on kiln reporting replica", applies_when=["mysql<8"])["id"],
        ]

        pack = agent.recall("query cache")

        assert {item["id"] for item in pack["items"]} == {entry, *different}
        assert [(each["id"], each["cause"]) for each in pack["withheld"]] == [(copy["id"], "copy")]

    @pytest.mark.parametrize("room", [{"limit": 3}, {"budget": 330}])
    def test_no_role_is_crowded_out(self, cast, agent, room):
        agent.post("/memories/batch", memories=[{"text": f"lock wait {number}"} for number in range(20)])
        agent.remember("Show a lock wait as a tree, please.", kind="preference")
        cast.publish("In a lock wait, end the blocker last.", title="Blockers")

        pack = agent.recall("lock wait", **room)

        assert {item["role"] for item in pack["items"]} == {"lead", "preference", "standard"}
        assert [item["score"] for item in pack["items"]] == sorted((i["score"] for i in pack["items"]), reverse=True)


@pytest.mark.usefixtures("no_embedder")
class TestTopics:
    @pytest.fixture
    def procedure(self, cast, admin):
        procedure = cast.publish("Open the processlist first.", title="Steps", kind="procedure", not_when=["env=test"])
        admin.post(
            "/topics", slug="lag", name="Lag", examples=["the replica is behind"], tags=["lag"], procedure=procedure
        )
        return procedure

    def test_a_guess_favours_its_material_and_strong_evidence_from_outside_still_gets_in(self, agent, procedure):
        tagged = agent.remember("A replica stalls on deletes.", tags=["Lag"])["id"]
        untagged = agent.remember("A replica stalls on upgrades.", tags=["misc"])["id"]
        strong = agent.remember("The replica is behind the firewall.")["id"]

        pack = agent.recall("the replica is behind")

        found = [item["id"] for item in pack["items"]]
        assert pack["topic"] == {"slug": "lag", "name": "Lag", "guessed": True}
        assert (found[0], procedure in found) == (strong, True)
        assert agent.found("replica stalls", topic="lag")[:2] == [tagged, untagged]

    def test_one_shared_word_brings_in_no_procedure(self, agent, procedure):
        note = agent.remember("To add a new replica, clone the newest backup.")["id"]

        assert agent.found("add a new replica") == [note]

    def test_a_guess_alone_serves_nothing_and_a_told_topic_keeps_its_conditions(self, agent, procedure):
        assert agent.recall("the replica is behind")["topic"] is None
        assert agent.found("what now", topic="LAG") == [procedure]
        assert agent.found("what now", topic="lag", context={"env": "test"}) == []
        assert "no topic" in agent.recall("what now", topic="other")["notices"][-1]

    def test_the_playground_explains_a_pack(self, cast, author, procedure):
        author.remember("The replica is behind the firewall.")

        page = author.browser().post(cast.page("recall"), {"query": "the replica is behind", "budget": 2000}).text

        assert all(
            words in page for words in ("This looks like “Lag”", "words covered", "not signed off", "Permissions")
        )


def test_a_deep_pass_reorders_and_says_so_when_it_cannot(agent, no_embedder, monkeypatch):
    agent.remember("kiln port list")
    agent.remember("The kiln port is 7412 now.")
    assert "no deep pass" in agent.recall("kiln port", deep=True)["notices"][-1]
    reranker = SimpleNamespace(score=lambda query, passages: [9 if "7412" in text else -9 for text in passages])
    monkeypatch.setattr("recall.actions.recall.current_reranker", lambda: reranker)

    assert texts(agent.recall("kiln port")) == texts(agent.recall("kiln port", deep=True))[::-1]


def test_a_large_corpus_is_scanned_by_signs_with_the_same_result_and_the_same_limits(cast, agent, monkeypatch):
    subjects = ["disk", "queue", "certificate", "garden", "violin", "train", "kitten", "invoice", "river", "oven"]
    agent.post(
        "/memories/batch", memories=[{"text": f"The {a} is near the {b}."} for a in subjects for b in subjects[:3]]
    )
    wanted = agent.remember("The primary database has run out of storage.", context={"project": "kiln"})
    agent.remember("The primary database is out of storage.", expires_at="2020-01-01")
    agent.remember("The primary database has no storage left.", context={"project": "loom"})
    cast.embed()
    exact = agent.found("主数据库存储空间不足", where={"project": "kiln"})
    monkeypatch.setattr(nearest, "EXACT_UP_TO", Passage.objects.count() - 1)

    assert agent.found("主数据库存储空间不足", where={"project": "kiln"}) == exact == [wanted["id"]]
