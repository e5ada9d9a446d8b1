"""What Ask says, with a model, with a bad one and with none."""

import json

import pytest

from assistant import model_calls
from assistant.actions import runs
from assistant.model_calls import ask_for_step
from tests.assistant.stage import (
    QUESTION,
    RUNBOOK,
    TICKET,
    ask,
    calls_in,
    confirm,
    decide,
    kinds_in,
    later_on,
    results_in,
)
from tests.cast import run_jobs, tables_holding


def test_an_answer_cites_its_evidence_and_each_step_has_its_tokens(admin, author, runbook, model):
    model.answers("Read the logs first [1].")

    run = ask(author)

    assert (run["status"], run["answer"]) == ("answered", "Read the logs first [1].")
    assert [(each["id"], each["title"]) for each in run["citations"]] == [(runbook, "Order service timeouts")]
    assert RUNBOOK in model.shown(0)["evidence"][0]
    tokens = [(step["kind"], step["prompt_tokens"], step["completion_tokens"]) for step in run["steps"]]
    assert tokens == [("recall", 0, 0), ("draft", 200, 20), ("critic", 50, 5)]
    assert run["tokens"] == admin.get("/ask-policy")["spent_today"] == 275


def test_a_follow_up_is_shown_the_earlier_turns(author, runbook, model):
    model.answers("Read the logs first [1].")
    model.answers("Over 50 [1].")

    ask(author, "How many order service timeouts make an incident?", session=ask(author)["session"])

    assert [turn["text"] for turn in model.shown()["earlier_turns"]] == [QUESTION, "Read the logs first."]


def test_code_marks_a_lead_and_repeats_its_conditions_whatever_the_model_says(author, model):
    author.remember("Restart the order service when it keeps timing out.", applies_when=["env=test"])
    model.answers("Always restart it [1].")

    answer = ask(author)["answer"]

    assert "[1] is a lead: check it against today's evidence." in answer
    assert "[1] applies when: env=test" in answer


def test_with_no_model_the_best_passages_are_shown_and_both_sides_of_a_conflict(cast, author, reviewer, runbook):
    other = cast.publish("Page the database team instead.", title="Paging")
    reviewer.post("/conflicts", entries=[runbook, other], note="They disagree.")

    run = ask(author)

    assert run["status"] == "answered"
    assert [each["id"] for each in run["citations"]] == [runbook, other]
    assert f"[1] Order service timeouts\n\n> {RUNBOOK}" in run["answer"]
    assert "[1] conflicts with [2]" in run["answer"]
    assert "memory_event" not in tables_holding("Over 50 timeouts")


def test_with_no_model_it_needs_no_worker(committed):
    committed.publish(RUNBOOK)

    run = committed.author.post("/ask", question=QUESTION, expect=200)

    assert (run["status"], len(run["citations"])) == ("answered", 1)


def test_with_no_evidence_it_says_so_and_drops_the_models_guess(cast, author, model):
    cast.publish(RUNBOOK, applies_when=["env=test"])
    model.drafts("It is surely DNS.", next_question="Who runs the order service?")

    run = ask(author, context={"env": "prod"})

    assert (run["status"], run["shortfall"], run["citations"]) == ("incomplete", "no_evidence", [])
    assert run["answer"].startswith("There is not enough evidence")
    assert "1 match was withheld" in run["answer"]
    assert "DNS" not in run["answer"]
    assert run["next_question"] == "Who runs the order service?"


def test_a_model_that_makes_nothing_of_the_evidence_does_not_hide_it(author, runbook, model):
    model.drafts(QUESTION, enough=False, next_question=":00000000")

    run = ask(author)

    assert (run["shortfall"], [each["id"] for each in run["citations"]]) == ("no_evidence", [runbook])
    assert run["next_question"].startswith("What do we know about")


def test_the_suggested_question_keeps_to_the_words_that_tell(author):
    assert ask(author, "Who feeds the cat?")["next_question"] == "What do we know about “feeds cat”?"


def test_a_gap_is_recorded_by_the_person_and_closed_by_a_reviewer(cast, author, agent, reviewer, colleague):
    run = ask(agent, "Why does the marker-plum-71 importer stall?")
    assert run["next_question"] == "What do we know about “marker-plum-71 importer stall”?"
    assert reviewer.all("/gaps") == []
    agent.post(f"/ask/{run['id']}/gap", expect=403)

    gap = author.post(f"/ask/{run['id']}/gap", question="Why does the importer stall?")

    assert author.post(f"/ask/{run['id']}/gap")["id"] == gap["id"]
    assert [each["question"] for each in reviewer.all("/gaps?open=true")] == ["Why does the importer stall?"]
    assert colleague.all("/gaps") == agent.all("/gaps") == []
    colleague.post(f"/gaps/{gap['id']}/close", expect=404)
    reviewer.post(f"/gaps/{gap['id']}/close", comment="See the new runbook.")
    reviewer.post(f"/gaps/{gap['id']}/close", expect=409)
    assert author.get(f"/gaps/{gap['id']}")["comment"] == "See the new runbook."


def test_an_invented_citation_is_sent_back_once_and_then_the_answer_is_set_aside(author, runbook, model):
    model.drafts("Drop the table [7].")
    model.drafts("Drop the table 【1，8】.")

    run = ask(author)

    assert model.shown()["steps_so_far"][-1] == {"objections": ["There is no evidence [7]."]}
    assert (run["status"], run["shortfall"], len(model.requests)) == ("incomplete", "unsound", 2)
    assert "Drop the table" not in run["answer"]
    assert [each["id"] for each in run["citations"]] == [runbook]


def test_an_answer_that_cites_nothing_can_be_mended_and_an_index_in_code_is_no_citation(author, runbook, model):
    model.drafts("Read the logs.")
    model.answers("Read `logs[9]` [1].")

    run = ask(author)

    assert (run["status"], kinds_in(run)) == ("answered", ["recall", "draft", "check", "draft", "critic"])


def test_a_failed_call_cannot_be_claimed_as_a_success(author, runbook, desk, model):
    desk.status = 500
    model.calls("open_ticket", **TICKET)
    model.drafts("I opened a ticket [1].", calls=["call-2"])
    model.drafts("I opened a ticket [1].", calls=["call-9"])

    run = confirm(author, ask(author))

    assert [step["text"] for step in run["steps"] if step["kind"] == "check"] == [
        "call-2 did not succeed. Its status is “failed”.",
        "No call “call-9” was made.",
    ]
    assert run["shortfall"] == "unsound"
    assert "I opened" not in run["answer"]
    assert "The call to open_ticket failed." in run["answer"]


def test_a_false_success_that_slips_past_the_critic_is_still_contradicted(author, runbook, desk, model):
    desk.status = 500
    model.calls("open_ticket", **TICKET)
    model.answers("I opened a ticket [1].")

    run = confirm(author, ask(author))

    assert (run["status"], run["shortfall"]) == ("incomplete", "call_failed")
    assert run["answer"].endswith("- The call to open_ticket failed.")


def test_the_critic_reads_once_and_sends_back_once(author, runbook, model):
    model.drafts("It is an incident [1].")
    model.objects("Nobody has counted the timeouts.")
    model.drafts("It is an incident if there are over 50 an hour [1].")

    run = ask(author)

    assert model.shown(1)["answer"] == "It is an incident [1]."
    assert model.shown(2)["steps_so_far"][-1] == {"objections": ["Nobody has counted the timeouts."]}
    assert (run["status"], kinds_in(run)) == ("answered", ["recall", "draft", "critic", "draft"])


def test_doubts_that_can_no_longer_be_sent_back_go_with_the_answer(author, runbook, model):
    model.drafts("It is an incident [2].")
    model.drafts("It is an incident [1].")
    model.objects("Nobody has counted the timeouts.")

    run = ask(author)

    assert (run["status"], run["shortfall"]) == ("incomplete", "doubted")
    assert "Nobody has counted the timeouts." in run["answer"]


def test_an_answer_says_when_the_critic_could_not_check_it(author, runbook, model):
    model.drafts("Read the logs [1].")

    assert "The critic could not check this answer." in ask(author)["answer"]


@pytest.mark.parametrize("fail", [lambda model: model.fails(401), lambda model: [model.says("Hm.") for _ in "12"]])
def test_when_the_model_fails_the_passages_are_shown(author, runbook, model, fail):
    fail(model)

    run = ask(author)

    assert (run["status"], run["shortfall"]) == ("incomplete", "model_failed")
    assert RUNBOOK in run["answer"]


def test_a_model_that_loops_gets_eight_steps_and_no_tool_on_the_last(author, runbook, model):
    for number in range(12):
        model.calls("recall", query=f"order service {number}")

    run = ask(author)

    assert (run["status"], run["shortfall"], len(model.requests)) == ("incomplete", "out_of_steps", 8)
    assert (model.offered(-2) != [], model.offered(-1)) == (True, [])
    assert run["next_question"]
    assert calls_in(run) == [("recall", "succeeded")] * 7 + [("recall", "refused")]


def test_the_daily_cap_stops_a_run_refuses_the_next_and_starts_again_tomorrow(admin, author, runbook, model, later):
    admin.patch("/ask-policy", daily_tokens=100)
    model.calls("recall", query="incident")

    run = ask(author)
    author.delete(f"/ask/{run['id']}")
    refusal = author.send("POST", "/ask", {"question": QUESTION})

    assert (run["shortfall"], len(model.requests)) == ("out_of_tokens", 1)
    assert (refusal.status_code, refusal.json()["code"]) == (429, "out_of_tokens")
    assert 0 < int(refusal["Retry-After"]) <= 86_400
    later(days=1)
    author.post("/ask", question=QUESTION, wait=0, expect=202)


def test_the_built_in_tools_read_remember_and_draft(cast, author, reviewer, runbook, model):
    paging = cast.publish("Page the database team at night.", title="Paging")
    elsewhere = cast.publish("Flush the cache.", applies_when=["env=test"])
    model.calls("read_entry", entry=paging)
    model.calls("read_entry", entry=elsewhere)
    model.calls("remember", text="The pool has 20 connections.")
    model.calls("open_promotion", title="Pool size", body="Keep the pool at 20.")
    model.calls("open_promotion", title="Pool size", body="Keep the pool at 20.", collection="nowhere")
    model.answers("Page them [2].", calls=["call-4", "call-5"])

    run = ask(author, f"Just this once: {QUESTION}", context={"env": "prod"})

    assert [status for _tool, status in calls_in(run)] == ["succeeded", "failed", "succeeded", "succeeded", "failed"]
    assert "no collection called" in results_in(run)[-1]
    assert [each["id"] for each in run["citations"]] == [paging]
    assert "Ask" in [each["agent"]["name"] for each in reviewer.all(f"/knowledge/{paging}/exposure") if each["agent"]]
    [memory] = author.all("/memories")
    assert (memory["agent"]["name"], memory["temporary"]) == ("Ask", True)
    assert [each["title"] for each in author.all("/promotions?status=draft")] == ["Pool size"]


def test_the_exchange_is_a_session_and_is_captured(cast, author):
    run = ask(author, "Remember that the kiln service listens on port 7412. Is that documented?")
    run_jobs(cast.workspace)

    [session] = author.all("/sessions")
    assert (session["name"], session["agent"]["name"]) == (run["session"], "Ask")
    assert ["7412" in memory["text"] for memory in author.all("/memories")] == [True]


def test_a_retried_request_asks_once_and_a_member_has_few_runs_at_work(author, model):
    first, again = (author.post("/ask", question=QUESTION, wait=0, headers={"Idempotency-Key": "k"}) for _ in "12")
    for _ in range(3):
        author.post("/ask", question=QUESTION, wait=0)

    assert (again["id"], again["status"], again["waiting_for"]) == (first["id"], "waiting", "answer")
    assert author.post("/ask", question=QUESTION, expect=429)["code"] == "too_many_questions"
    author.post(f"/ask/{first['id']}/stop")
    assert later_on(author, first)["shortfall"] == "stopped"


def test_a_stopped_run_counts_until_its_worker_is_free(author, model, monkeypatch):
    monkeypatch.setattr(runs, "MOST_AT_ONCE", 1)
    first, meanwhile = author.post("/ask", question=QUESTION, wait=0), []

    def while_the_model_thinks(model, scene):
        author.post(f"/ask/{first['id']}/stop")
        meanwhile.append(author.send("POST", "/ask", {"question": QUESTION, "wait": 0}).status_code)
        return ask_for_step(model, scene)

    monkeypatch.setattr(model_calls, "ask_for_step", while_the_model_thinks)
    later_on(author, first)

    assert meanwhile == [429]
    author.post("/ask", question=QUESTION, wait=0)


@pytest.mark.parametrize("verb", ["confirm", "decline"])
def test_a_paused_run_goes_on_only_when_there_is_room(author, desk, model, monkeypatch, verb):
    monkeypatch.setattr(runs, "MOST_AT_ONCE", 1)
    model.calls("open_ticket", **TICKET)
    paused, working = ask(author), author.post("/ask", question=QUESTION, wait=0)

    assert decide(author, paused, verb, expect=429)["code"] == "too_many_questions"

    author.post(f"/ask/{working['id']}/stop")
    assert decide(author, paused, verb)["waiting_for"] == "answer"


@pytest.mark.parametrize("body", [{}, {"question": " "}, {"question": "x" * 8001}, {"question": "a", "wait": 56}])
def test_a_bad_question_is_refused_with_its_cause(author, body):
    refusal = author.post("/ask", **body, expect=400)

    assert ("wait" if "wait" in body else "question") in json.dumps(refusal)
    assert author.all("/ask") == []
