"""Pinning, narrowing, counting and forgetting."""

import pytest


@pytest.fixture
def memories(agent):
    return {
        "kiln": agent.remember("Deploys run on Tuesday.", context={"Project": "Kiln", "env": "production"})["id"],
        "loom": agent.remember("Deploys run on Friday.", context={"project": "loom", "region": "华东"})["id"],
    }


def ids(rows):
    return [row["id"] for row in rows]


def test_lists_and_recalls_are_narrowed_by_any_context_key(cast, agent, memories):
    entry = cast.publish("Deploys need a ticket.")
    cast.publish("Deploys need two tickets.", applies_when=["project=loom"])

    assert ids(agent.all("/memories?where=project=kiln,env=prod")) == [memories["kiln"]]
    assert ids(agent.all("/memories?where=region=华东")) == [memories["loom"]]
    assert set(agent.found("deploys", where={"project": "kiln"})) == {memories["kiln"], entry}
    assert "key=value" in agent.get("/memories?where=kiln", expect=400)["detail"]


def test_a_lesson_learned_in_two_projects_is_found_in_both(agent, memories):
    agent.remember("Deploys run on Tuesday.", context={"project": "forge"})

    for project in ("kiln", "forge"):
        assert ids(agent.all(f"/memories?where=project={project}")) == [memories["kiln"]]


def test_forgetting_by_filter_is_previewed_and_then_erases_what_was_shown(author, agent, memories):
    preview = author.post("/memories/forget", preview=True, where={"project": "kiln"})
    since = agent.remember("Builds take a minute.", context={"project": "kiln"})

    done = author.post("/memories/forget", preview=False, ids=ids(preview["results"]))

    assert (preview["count"], done["count"]) == (1, 1)
    assert set(ids(author.all("/memories"))) == {memories["loom"], since["id"]}


@pytest.mark.parametrize("wanted", [{}, {"tag": " "}, {"where": {"project": "\u200b"}}, {"kind": None}])
def test_an_empty_filter_forgets_nothing(author, memories, wanted):
    assert author.post("/memories/forget", preview=False, expect=400, **wanted)["code"] == "empty_filter"


def test_a_filter_reaches_only_what_its_caller_could_erase_singly(cast, author, agent, memories):
    own = author.remember("Deploys are announced in chat.")

    assert cast.admin.post("/memories/forget", preview=False, words="deploys")["count"] == 0
    assert agent.post("/memories/forget", preview=False, words="deploys")["count"] == 2
    assert ids(author.all("/memories")) == [own["id"]]


def test_the_console_shows_what_it_would_forget_and_counts_what_is_left(cast, author, memories):
    browser = author.browser()

    preview = browser.get(cast.page("memories/forget?where=project=loom")).text
    browser.post(cast.page("memories/forget"), {})
    browser.post(cast.page("memories/forget"), {"memory": [memories["kiln"]]})

    assert ("Friday" in preview, "Tuesday" in preview) == (True, False)
    assert ids(author.all("/memories")) == [memories["loom"]]
    assert "?where=project%3Dloom" in browser.get(cast.page("memories/statistics")).text


def test_only_its_owner_pins_a_memory_and_statistics_count_only_ones_own(cast, author, agent, memories):
    agent.patch(f"/memories/{memories['loom']}", pinned=True, expect=403)
    author.patch(f"/memories/{memories['loom']}", pinned=True)

    counts = author.get("/memories/statistics")

    assert (counts["memories"], counts["pinned"], counts["by_agent"]) == (2, 1, {"coder": 2})
    assert cast.admin.get("/memories/statistics")["memories"] == 0
