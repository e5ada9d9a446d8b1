"""Triggers obey their entry's conditions, grants and term, and an agent is asked once how an entry turned out."""

import pytest

TRIGGER = "command:redis-cli flushall"
BODY = "Sessions live in this Redis. Delete keys by prefix instead."


@pytest.fixture
def publish(cast):
    fields = {"title": "FLUSHALL logs every customer out", "triggers": [TRIGGER], "ask_first": True}
    return lambda **more: cast.publish(BODY, **(fields | more))


def listed(caller):
    return [entry["id"] for entry in caller.post("/triggers/list")["entries"]]


def stamp(caller):
    return caller.recall("good morning", unasked=True)["triggers_stamp"]


def fire(caller, entry, **fields):
    return caller.post("/triggers/pack", **{"entries": [entry], "triggers": [TRIGGER], "may_ask": True, **fields})


def asked_for(caller, session="s1"):
    return [line for line in caller.recall("thanks", unasked=True, session=session)["advice"] if "outcome" in line]


def test_the_list_holds_no_text_and_its_stamp_stays_while_private_work_goes_on(cast, publish, agent):
    entry = publish()
    cast.publish("Vacuum at night.")
    listing = agent.post("/triggers/list")
    agent.remember("The build takes an hour.")

    assert [(each["id"], each["triggers"]) for each in listing["entries"]] == [(entry, [TRIGGER])]
    assert BODY not in str(listing)
    assert listing["stamp"] == stamp(agent) == agent.post("/briefing")["triggers_stamp"]


@pytest.mark.parametrize("ending", ["retracted", "disabled", "expired", "restricted"])
def test_what_may_no_longer_be_served_leaves_the_list_and_asks_nothing(publish, admin, colleagues_agent, later, ending):
    entry = publish()
    before = stamp(colleagues_agent)

    if ending == "expired":
        later(days=800)
    elif ending == "restricted":
        admin.patch("/collections/general", restricted=True)
    else:
        admin.post(f"/knowledge/{entry}/{'retract' if ending == 'retracted' else 'disable'}", reason="Sessions moved.")

    assert (stamp(colleagues_agent) != before, listed(colleagues_agent)) == (True, [])
    answer = fire(colleagues_agent, entry)
    assert (answer["question"], answer["pack"]["items"], answer["pack"]["withheld"]) == ("", [], [])


def test_a_restore_changes_the_stamp(cast, agent):
    snapshot, before = cast.snapshot(), stamp(agent)
    cast.restore(snapshot)

    assert stamp(agent) != before


def test_a_condition_that_fails_asks_nothing_and_an_unknown_one_asks(publish, agent):
    entry = publish(applies_when=["env=prod"])

    assert fire(agent, entry, context={"env": "test"})["question"] == ""
    assert "(unknown here: check first)" in fire(agent, entry)["question"]


def test_only_conditions_on_plain_names_are_left_to_the_hook(publish, agent):
    publish(applies_when=["env!=test", "redis=7", "redis>=6", "project=api", "at night"], not_when=["region!=eu"])

    [entry] = agent.post("/triggers/list")["entries"]

    rules = [(each["key"], each["when_among"]) for each in entry["exclusions"]]
    assert rules == [("env", True), ("region", False)]


def test_a_trigger_that_the_entry_does_not_have_serves_nothing(publish, agent):
    assert fire(agent, publish(), triggers=["command:reboot"])["pack"]["items"] == []


def test_a_question_is_asked_whatever_the_budget_and_leaves_a_receipt(publish, agent, reviewer):
    entry = publish()

    answer = fire(agent, entry, budget=1)

    assert (answer["pack"]["items"], BODY in answer["question"]) == ([], True)
    assert "coder" in [(row["agent"] or {}).get("name") for row in reviewer.all(f"/knowledge/{entry}/exposure")]


def test_a_subagent_leaves_a_correction_for_its_session(publish, agent, reviewer):
    entry = publish()
    fire(agent, entry, session="s1")
    reviewer.post(f"/knowledge/{entry}/retract", reason="Sessions moved.")

    told = [len(fire(agent, entry, session="s1", reader=each)["pack"]["corrections"]) for each in ("subagent", "agent")]

    assert told == [0, 1]


def test_a_report_is_asked_for_once_after_the_turn_has_ended(publish, agent):
    entry = publish()
    receipt = fire(agent, entry, session="s1")["pack"]["receipt"]
    assert asked_for(agent) == []

    agent.say("Clear the cache.", "I deleted the keys by prefix.")

    assert asked_for(agent, "another") == []
    [line] = asked_for(agent)
    assert f"receipt {receipt}, item {entry}" in line
    fire(agent, entry, session="s1")
    agent.say("Once more.", "Done.")
    assert asked_for(agent) == []


def test_no_report_is_asked_of_an_agent_that_has_made_one(publish, agent):
    entry = publish()
    receipt = fire(agent, entry, session="s1")["pack"]["receipt"]
    agent.post("/outcomes", receipt=receipt, item=entry, result="helped")
    agent.say("Clear the cache.", "I deleted the keys by prefix.")

    assert asked_for(agent) == []


def test_nor_for_what_only_a_briefing_mentioned(publish, agent):
    entry = publish()
    assert [item["id"] for item in agent.post("/briefing", session="s1")["items"]] == [entry]
    agent.say("Fix the typo.", "Done.")

    assert asked_for(agent) == []
