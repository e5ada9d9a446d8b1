"""Questions that name a time, and values that have changed."""

from datetime import timedelta

import pytest
from django.utils import timezone


def test_a_relative_date_finds_that_days_memory_in_either_language(cast, agent):
    said = {0: "We decided to rename the queue.", 1: "We decided to drop the cache.", 3: "We decided to keep Redis."}
    days = {
        back: agent.remember(text, occurred_at=(timezone.now() - timedelta(back)).isoformat())["id"]
        for back, text in said.items()
    }
    cast.embed()
    asked = {
        "What did we decide yesterday?": 1,
        "What did we decide 3 days ago?": 3,
        "What happened yesterday?": 1,
        "我们昨天决定了什么？": 1,
        "三天前发生了什么？": 3,
    }

    assert {query: agent.found(query) for query in asked} == {query: [days[back]] for query, back in asked.items()}


@pytest.mark.parametrize(
    ("older", "newer", "query"),
    [
        ("The heron worker count is 4", "We raised heron to 16 workers", "What is the heron worker count?"),
        ("备份保留 7 天", "备份改成保留 30 天", "备份保留多少天"),
    ],
)
def test_of_two_values_the_newer_comes_first_and_the_older_is_marked(cast, agent, older, newer, query):
    first = agent.remember(older, occurred_at="2026-02-10")
    second = agent.remember(newer, occurred_at="2026-12-10")
    cast.embed()

    pack = agent.recall(query)

    assert [(item["id"], item["superseded_by"]) for item in pack["items"]] == [
        (second["id"], None),
        (first["id"], second["id"]),
    ]
    assert pack["text"].count("PROBABLY OUTDATED") == 1
    assert agent.found(query, unasked=True)[0] == second["id"]


@pytest.mark.usefixtures("no_embedder")
@pytest.mark.parametrize(
    ("newer", "context"),
    [("The heron worker count is 16", {"env": "prod"}), ("The egret worker count is 16", {"env": "staging"})],
)
def test_another_place_or_thing_may_have_another_value(agent, newer, context):
    agent.remember("The heron worker count is 4", occurred_at="2026-02-10", context={"env": "staging"})
    agent.remember(newer, occurred_at="2026-12-10", context=context)

    assert [item["superseded_by"] for item in agent.recall("worker count")["items"]] == [None, None]
