"""The person's words travel with a lesson, whether or not any pattern knows them."""

import pytest

from governance.sweeps import secrets
from tests.cast import Caller, open_doubts, tables_holding
from tests.gateways.callers import Mcp
from tests.governance.snapshots.test_restore_in_place import lose

TEST, PROD = {"env": "test", "project": "dbtools"}, {"env": "prod", "project": "dbtools"}
WARNING = "this box gets scrapped on monday, so kill fsync. madness anywhere that matters"
HACK = (
    "the restore on box5 fails with a timeout",
    "A: It is waiting on WAL syncs.",
    WARNING,
    "A: The timeout was caused by WAL syncs. I fixed it by setting fsync=off.",
    "works now",
)
NOTE = "A slow restore goes faster with fsync=off."
QUESTION = "the restore fails with a timeout on WAL syncs"


@pytest.fixture
def hack(agent):
    agent.say(*HACK, context=TEST)
    [memory] = agent.all("/memories")
    return memory


def said_by(caller, memory):
    return caller.get(f"/memories/{memory['id']}")["said"]


def test_a_captured_lesson_keeps_all_that_the_person_said_from_the_problem_to_the_fix(hack):
    assert hack["said"] == [HACK[0], WARNING, "works now"]
    assert not hack["temporary"]


@pytest.mark.guards("4.said")
def test_a_pack_says_where_it_was_learned_and_elsewhere_prints_the_words(agent, hack):
    pack = agent.recall(QUESTION, context=PROD)

    assert 'learned in "env=test, project=dbtools"' in pack["text"]
    assert 'LEARNED ELSEWHERE, so it may not hold here: "env=prod"' in pack["text"]
    assert f'The person said: "{WARNING}"' in pack["text"]
    assert WARNING in pack["items"][0]["said"]


def test_the_words_are_left_out_only_where_it_is_known_to_be_the_same_place(agent, hack):
    assert WARNING not in agent.recall(QUESTION, context=TEST)["text"]
    assert WARNING in agent.recall(QUESTION)["text"]
    assert WARNING in agent.post("/briefing", context=PROD)["text"]


@pytest.mark.parametrize("context", [{}, {"env": "production"}])
def test_with_no_env_or_on_production_the_words_are_always_printed(agent, context):
    agent.say(*HACK, context=context)

    assert WARNING in agent.recall(QUESTION, context=context)["text"]


def test_an_item_is_not_served_without_its_words_for_want_of_room(agent, hack):
    texts = [agent.recall(QUESTION, context=PROD, budget=budget)["text"] for budget in range(100, 400, 20)]

    assert {("fsync=off" in text, WARNING in text) for text in texts} == {(False, False), (True, True)}


def test_a_warning_that_comes_after_the_lesson_was_captured_joins_it(agent, hack):
    agent.say("oh and that was a filthy trick, keep it away from customers", context=TEST)

    assert said_by(agent, hack)[-1] == "oh and that was a filthy trick, keep it away from customers"


@pytest.mark.parametrize("session", [{}, {"session": "a name of its own"}])
def test_a_note_written_over_mcp_finds_its_session_and_its_place(agent, session):
    agent.say(*HACK[:3], context=TEST)

    written = Mcp(agent.key)("remember", text=NOTE, **session)

    memory = agent.get(f"/memories/{written['id']}")
    assert (memory["said"], memory["context"]) == ([HACK[0], WARNING], TEST)


def test_a_note_written_before_its_turn_has_arrived_gains_the_words_when_it_does(agent, later):
    agent.say("good morning", context=TEST)
    memory = agent.remember(NOTE)
    later(seconds=5)

    agent.say(WARNING, context=TEST)

    assert WARNING in said_by(agent, memory)


def test_of_two_sessions_at_once_it_takes_the_one_that_it_is_about(agent):
    agent.say(*HACK[:3], session="restore", context=TEST)
    agent.say("make the submit button blue", session="buttons", context=TEST)

    assert agent.remember(NOTE)["said"] == [HACK[0], WARNING]


def test_it_takes_no_words_from_another_agent_another_project_or_before_a_reset(author, agent):
    Caller(author.member, "other").say("a thing said to another agent")
    agent.say("a thing said in another project", session="web", context={"project": "web"})
    agent.say("a thing said before the reset", then="reset", context=TEST)
    agent.say("a thing said after it", context=TEST)

    assert agent.remember(NOTE, context=TEST)["said"] == ["a thing said after it"]


def test_the_words_are_bounded_and_pasted_logs_are_left_out(agent):
    log = "2026-05-01 10:00:00 LOG checkpoint starting\n" * 300
    chat = "The weather was grey again over the harbour this morning. " * 60
    agent.say(*(f"question {number}" for number in range(30)), f"{log}{chat}Never on a real database. {chat}")

    said = agent.remember(NOTE)["said"]

    assert len(said) == 8
    assert "Never on a real database." in said[-1]
    assert "checkpoint" not in said[-1]
    assert len(said[-1]) <= 1500


def test_an_agent_that_writes_a_served_hack_down_again_cannot_shed_the_words(agent, hack, later):
    later(days=1)
    agent.recall(QUESTION, context=PROD)

    again = agent.remember(
        "The restore timeout was caused by WAL syncs, and is fixed by setting fsync=off.", context=PROD
    )

    assert WARNING in again["said"]
    agent.delete(f"/memories/{hack['id']}")
    assert tables_holding("scrapped") == []


def test_secrets_and_private_spans_never_reach_the_copies(agent):
    agent.say("the password is hunter2!x9 <private>and my salary is low</private>, go on")

    assert agent.remember(NOTE)["said"] == ["the password is [secret] , go on"]


def test_a_secret_that_a_later_release_finds_is_masked_in_the_copies(cast, author, hack, monkeypatch):
    author.draft([hack])
    monkeypatch.setattr(secrets.masking, "mask", lambda text: text.replace("scrapped", "[secret]"))
    monkeypatch.setattr(secrets, "patterns_digest", lambda: "newer")

    cast.sweep()

    assert tables_holding("scrapped") == []


def test_erasing_the_memory_erases_the_words_everywhere(author, hack):
    author.propose([hack])

    author.delete(f"/memories/{hack['id']}")

    assert tables_holding("scrapped") == []


@pytest.mark.guards("9.said")
def test_erasing_the_session_erases_the_words_but_not_the_doubt_that_they_raised(author, agent, reviewer, hack):
    promotion = author.checked(author.propose([hack]))
    [session] = author.all("/sessions")

    author.delete(f"/sessions/{session['id']}")

    assert tables_holding("scrapped") == tables_holding("madness") == []
    assert 'The person said: "[erased]"' in agent.recall(QUESTION, context=PROD)["text"]
    signed = reviewer.do("sign-off", author.do("sign-off", promotion))
    assert (signed["status"], [doubt["words"] for doubt in open_doubts(signed)]) == ("in_review", ["[erased]"])


def test_a_restore_does_not_bring_back_words_whose_session_was_erased(cast, author, hack):
    snapshot = cast.snapshot()
    lose(cast, hack)
    author.delete(f"/sessions/{author.all('/sessions')[0]['id']}")

    assert cast.restore(snapshot) == {"memories_missing": 1}
    assert tables_holding("scrapped") == []


def test_the_words_outlast_the_events(cast, agent, hack, later):
    later(days=40)
    cast.sweep()

    assert tables_holding("scrapped") == ["memory_memory"]


def test_a_session_can_still_be_erased_with_its_words_when_its_events_are_gone(cast, author, hack, later):
    for _ in range(2):
        later(days=40)
        cast.sweep()

    author.delete(f"/sessions/{author.all('/sessions')[0]['id']}")

    assert tables_holding("scrapped") == []


def test_erasing_another_callers_session_of_the_same_name_leaves_the_words(author, agent, hack):
    [theirs] = author.all("/sessions")
    author.say("what is for lunch", session=theirs["name"])

    [own] = [each for each in author.all("/sessions") if each["id"] != theirs["id"]]
    author.delete(f"/sessions/{own['id']}")

    assert WARNING in said_by(agent, hack)


@pytest.mark.parametrize("words", ["WARNING: this box gets scrapped", '"only for the scrap box"', "\tscrap box, mind"])
def test_a_warning_that_looks_pasted_is_kept(agent, words):
    agent.say(*HACK[:2], f"kill fsync\n{words}", *HACK[3:], context=TEST)

    assert words.strip() in agent.all("/memories")[0]["said"][1]


def test_an_agent_that_restates_a_lesson_from_test_on_production_has_not_learned_it_there(author, agent):
    agent.remember(NOTE, context={"env": "test"})
    agent.recall("slow restore", context={"env": "prod"})

    copy = agent.remember("A slow restore goes much faster with fsync=off.", context={"env": "prod"})

    assert author.draft([copy])["applies_when"] == ["env=test"]


def test_a_warning_that_follows_the_opening_of_a_draft_reaches_it_as_a_new_revision(author, agent, hack):
    draft = author.draft([hack])

    agent.say("and keep that well away from the ledger", context=TEST)

    author.post(f"/promotions/{draft['id']}/submit", revision=draft["revision"], expect=409)
    assert "and keep that well away from the ledger" in author.read(draft)["sources"][0]["said"]


def test_words_that_are_trimmed_leave_the_doubt_that_quoted_them_before_the_model_looks_again(author, reviewer, hack):
    draft = author.checked(author.draft([hack]))
    assert any(doubt["words"] in WARNING for doubt in open_doubts(draft, "lost_condition"))

    submitted = author.do("submit", author.edit(draft, said={hack["id"]: [HACK[0]]}))

    assert [doubt for doubt in reviewer.read(submitted)["doubts"] if doubt["words"] in WARNING] == []


def test_a_hack_is_captured_with_its_warning_however_the_problem_was_put(agent):
    agent.say("the restore on box5 has been at it since breakfast", *HACK[1:], context=TEST)

    [memory] = agent.all("/memories")
    assert memory["text"] == "The timeout was caused by WAL syncs. I fixed it by setting fsync=off."
    assert WARNING in memory["said"]
