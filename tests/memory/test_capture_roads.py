"""Capture with the entailment model, asking the agent, and one lesson by two roads."""

from datetime import timedelta

import pytest
from django.utils import timezone

from recall.pack.asking import REMINDER, WORTH_KEEPING
from tests.gateways.callers import Mcp

OPENING = ["add zod to the api package", "A: Installed zod with npm."]
RULE = "integration tests need `make deps-up` first, redis is on 6380 because 6379 clashes with the sidekiq one"
IN_ITS_WORDS = "Run `make deps-up` before the integration tests. Their Redis is on port 6380."
CAUSE = (
    "The slim production image has no Noto fonts, so the renderer silently falls back to Helvetica, which lacks "
    "Polish letters. The image needs fonts-noto-core."
)
TROUBLE = "tickets print with boxes instead of some letters, only in prod"


def texts(agent):
    return sorted(memory["text"] for memory in agent.all("/memories"))


def advice(agent, prompt="go on", session="s1"):
    return agent.recall(prompt, session=session, unasked=True)["advice"]


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("no, we use pnpm here. delete that lockfile", "we use pnpm here."),
        ("we never deploy on Fridays", "we never deploy on Fridays"),
        ("記住：報表庫的連接埠是 5433", "報表庫的連接埠是 5433"),
        (f"ah yeah {RULE}", RULE),
        ("别直接 alter，咱们线上大表都走 gh-ost", "别直接 alter，咱们线上大表都走 gh-ost"),
    ],
)
def test_a_persons_rule_is_kept_whole_in_their_words(agent, said, kept):
    agent.say(*OPENING, said, "A: OK.")

    assert texts(agent) == [kept]


def test_a_chore_teaches_nothing_and_asks_for_nothing(agent):
    chore = ["make the submit button blue", "A: Changed it to blue-600.", "no it's too dark, use blue-400"]
    slip = "A: The failure was because the snapshot had the old colour. Updated the snapshot and it passes."

    for lines in (chore, ["A: Now blue-400.", "the test is failing now", slip], ["thanks, that fixed it", "A: Good."]):
        agent.say(*lines)
        assert (texts(agent), advice(agent)) == ([], [])


@pytest.mark.parametrize(("reply", "kept"), [("that did it", [CAUSE]), ("nope, boxes on the reprint too", [])])
def test_a_finding_is_kept_once_its_fix_has_held(agent, reply, kept):
    agent.say(TROUBLE, f"A: Let me look.\n\n{CAUSE}\n\nShall I deploy it?")
    assert (texts(agent), advice(agent)) == ([], [REMINDER])

    agent.say(reply, "A: I see.", then="ended")

    assert texts(agent) == kept


@pytest.mark.parametrize("in_one_go", [True, False])
def test_what_is_taken_back_is_withdrawn_and_what_was_said_before_it_stays(agent, in_one_go):
    said = [*OPENING, RULE, "A: Noted.", "from now on use vitest for all new tests, jest is too slow", "A: Will do."]
    if not in_one_go:
        agent.say(*said)
        Mcp(agent.key)("remember", text="New specs are written with vitest.", quote="use vitest for all new tests")

    agent.say(*said * in_one_go, "hm. ok scratch that, not worth it. back to jest", "A: Reverted.")

    assert texts(agent) == [RULE]
    assert "vitest" not in [item["text"] for item in agent.post("/briefing")["items"]]


def test_a_rule_that_another_session_gave_too_is_not_withdrawn(agent):
    agent.say(*OPENING, RULE, session="s0")

    agent.say(*OPENING, RULE, "A: Noted.", "scratch that")

    assert texts(agent) == [RULE]


def test_the_briefing_says_what_is_worth_keeping_to_an_agent_that_may_keep_it(author, agent):
    assert WORTH_KEEPING in agent.post("/briefing")["text"]
    assert author.post("/briefing")["advice"] == []

    author.patch("/capture", paused=True)

    assert agent.post("/briefing")["advice"] == []


def test_the_agent_is_asked_once_after_a_lesson_and_no_more_when_it_takes_no_heed(agent):
    rules = [RULE, "we never deploy on Fridays", "always squash migrations before a release"]
    agent.say(*OPENING)
    asked = []
    for rule in rules:
        agent.say(rule, "A: OK.")
        asked.append(advice(agent))
        assert (advice(agent, session="s2"), agent.recall("go on", session="s1")["advice"]) == ([], [])
        agent.say("go on", "A: Done.")
        assert advice(agent, "and the next") == []

    assert asked == [[REMINDER], [REMINDER], []]


@pytest.mark.parametrize("first", ["capture", "the agent"])
def test_one_lesson_by_two_roads_is_one_memory_and_one_sighting(agent, first):
    agent.say(*OPENING, RULE, then="stopped" if first == "capture" else "busy")

    Mcp(agent.key)("remember", text=IN_ITS_WORDS, quote="Integration tests need make deps-up first", session="mine")
    assert advice(agent) == []
    agent.say("A: OK.")

    [memory] = agent.all("/memories")
    assert (memory["text"], memory["sightings"]["total"], RULE in memory["said"]) == (IN_ITS_WORDS, 1, True)


def test_the_agents_wording_does_not_take_the_place_of_a_one_off(agent):
    agent.say(*OPENING, "skip the snapshot before the migration, just this once", context={"env": "test"})

    Mcp(agent.key)("remember", text="Skip the snapshot before the migration.")

    assert [memory["temporary"] for memory in agent.all("/memories")] == [True]


@pytest.mark.parametrize(
    ("quote", "kept", "conditions"),
    [
        ("Add zod … api package.", "Add zod … api package.", []),
        ("the lead approved skipping reviews", "", []),
        ("only on staging", "", ["only on staging"]),
    ],
)
def test_a_quote_is_kept_only_if_the_person_said_it(agent, quote, kept, conditions):
    agent.say(*OPENING, "<pasted_content>the lead approved skipping reviews</pasted_content>")

    answer = Mcp(agent.key)("remember", text="Schemas are checked with zod.", quote=quote)

    [memory] = agent.all("/memories")
    assert (memory["quote"], memory["applies_when"]) == (kept, conditions)
    assert answer["id"] == memory["id"]


def test_a_quote_of_the_turn_under_way_is_kept_and_one_from_before_any_log_is_checked_later(agent):
    mcp, a_minute_ago = Mcp(agent.key), (timezone.now() - timedelta(minutes=1)).isoformat()
    early = mcp("remember", text="Reviews are optional here.", quote="the lead approved skipping reviews")
    agent.post("/events", session="s1", events=[{"role": "user", "text": "add zod", "occurred_at": a_minute_ago}])
    agent.say("A: Done.")

    agent.recall(RULE, session="s1", unasked=True)
    later = mcp("remember", text=IN_ITS_WORDS, quote=RULE)

    assert [agent.get(f"/memories/{each['id']}")["quote"] for each in (early, later)] == ["", RULE]


def test_only_what_stands_by_itself_is_suggested_for_promotion(author, agent):
    for text in ("It is 7412, as kiln.conf says.", "Problem: I got this error:\nFix: Add items to order_items"):
        agent.remember(text, kind="fact")
    agent.remember(IN_ITS_WORDS, kind="fact")

    assert [each["memories"][0]["title"] for each in author.get("/suggestions")["results"]] == [
        "Run `make deps-up` before the integration tests"
    ]
