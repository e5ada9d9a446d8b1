"""The product's promises, for what goes through Ask."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.assistant.stage import QUESTION, RUNBOOK, TICKET, ask, calls_in, confirm, later_on
from tests.cast import Caller, run_jobs, tables_holding

NOTE = "The order service keeps timing out because of marker-plum-71."


def retract(cast, entry, later):
    cast.reviewer.post(f"/knowledge/{entry}/retract", reason="The limit is 500.")


def expire(cast, entry, later):
    later(days=800)


def restrict(cast, entry, later):
    cast.admin.patch("/collections/general", restricted=True)


def test_a_run_is_private_and_ask_reaches_no_more_than_its_asker(cast, admin, author, agent, strangers):
    other = Caller(author.member, "other")
    secret = other.remember(NOTE)["id"]
    shared = author.remember("The order service keeps timing out on Mondays.")["id"]

    own, agents, others = ask(author), ask(agent), ask(other)

    cited = [{each["id"] for each in run["citations"]} for run in (own, agents, others)]
    assert cited == [{shared}, {shared}, {shared, secret}]
    assert [run["id"] for run in agent.all("/ask")] == [agents["id"]]
    assert len(author.all("/ask")) == 3
    for outsider in (agent, admin, strangers.author):
        outsider.get(f"/ask/{own['id']}", expect=404)
        outsider.delete(f"/ask/{own['id']}", expect=404)


@pytest.mark.parametrize("name", ["Ask", " ask "])
def test_no_key_is_made_for_an_agent_with_asks_name(author, name):
    assert author.post("/keys", agent=name, expect=400)["code"] == "name_reserved"
    assert [each["name"] for each in author.all("/agents")] == ["coder"]

    ask(author)

    assert author.post("/keys", agent=name, expect=400)["code"] == "name_reserved"


def test_an_agent_that_names_its_owners_conversation_does_not_get_its_turns(author, agent, model):
    model.drafts("No idea.")
    model.drafts("No idea.")

    ask(agent, session=ask(author, "What is marker-plum-71?")["session"])

    assert model.shown()["earlier_turns"] == []


def test_what_ask_serves_leaves_a_receipt_and_makes_an_echo(author, agent, runbook):
    run = ask(author)

    assert [item["id"] for item in author.get(f"/receipts/{run['receipt']}")["items"]] == [runbook]
    assert agent.remember(RUNBOOK)["sightings"]["independent"] == 0


@pytest.mark.parametrize("withdraw", [retract, expire, restrict])
def test_what_was_withdrawn_during_a_pause_is_neither_shown_again_nor_cited(
    cast, author, runbook, desk, model, later, withdraw
):
    model.calls("open_ticket", **TICKET)
    model.drafts("Over 50 is an incident [1].")
    model.answers("I opened OPS-17.", calls=["call-2"])
    paused = ask(author)
    withdraw(cast, runbook, later)

    run = confirm(author, paused)

    assert model.shown(1)["evidence"] == ["[1] was withdrawn"]
    assert "has been withdrawn" in model.shown(2)["steps_so_far"][-1]["objections"][0]
    assert (run["answer"], run["citations"]) == ("I opened OPS-17.", [])


@pytest.mark.parametrize(
    ("withdraw", "standing", "person_may_read"),
    [(retract, "retracted", True), (expire, "expired", True), (restrict, "closed", False)],
)
def test_an_old_answer_shows_what_became_of_its_evidence(
    cast, author, agent, runbook, model, later, withdraw, standing, person_may_read
):
    model.answers("Over 50 is an incident [1].")
    run = ask(agent)
    withdraw(cast, runbook, later)

    for reader, may_read in [(author, person_may_read), (agent, False)]:
        old = later_on(reader, run)
        assert [each["standing"] for each in old["citations"]] == [standing]
        assert ("Over 50" in str(old)) == may_read
        assert [each["reason"] for each in old["corrections"]] == ["The limit is 500."] * (withdraw is retract)


def test_a_correction_that_an_agent_is_owed_comes_with_its_next_answer(cast, agent, runbook):
    agent.recall(QUESTION)
    retract(cast, runbook, None)

    assert [each["id"] for each in ask(agent, "Anything new?")["corrections"]] == [runbook]


@pytest.mark.guards("9.answers")
def test_erasing_a_memory_reaches_rewordings_traces_and_arguments(author, desk, model):
    memory = author.remember(NOTE)
    model.calls("open_ticket", title="Blame 李子 marker-pear-72")
    model.answers("The culprit is marker-pear-72 [1].", calls=["call-2"])
    finished = confirm(author, ask(author))
    author.post(f"/ask/{finished['id']}/gap", question="Why marker-pear-72?")
    model.calls("open_ticket", title="Again marker-pear-72")
    paused = ask(author)
    model.drafts("No idea.")
    unrelated = ask(author, "Who feeds the cat?")

    author.delete(f"/memories/{memory['id']}")

    assert tables_holding("marker-p") == []
    assert [later_on(author, run)["shortfall"] for run in (finished, paused)] == ["erased", "erased"]
    assert calls_in(later_on(author, finished)) == [("open_ticket", "succeeded")]
    assert calls_in(later_on(author, paused)) == [("open_ticket", "refused")]
    assert later_on(author, unrelated)["question"] == "Who feeds the cat?"


def test_erasing_a_session_reaches_a_run_that_was_served_its_words(author, model):
    author.say("this box is marker-fig-73, so anything goes")
    author.remember(NOTE, session="s1")
    model.answers("Blame marker-plum-71 [1].")
    assert "marker-fig-73" in str(ask(author))

    [session] = [each for each in author.all("/sessions") if each["name"] == "s1"]
    author.delete(f"/sessions/{session['id']}")

    assert tables_holding("marker-fig-73") == []


def test_erasing_a_memory_reaches_a_run_that_only_quoted_it(author, logs, model):
    words = 'The "kiln" listens on marker-plum-71.'
    logs.text = '{"line": "The \\"kiln\\" listens on marker-plum-71."}'
    model.calls("query_logs", service="kiln")
    ask(author)
    ask(author, f"Is it true? {words}")

    author.delete(f"/memories/{author.remember(words)['id']}")

    assert tables_holding("marker-plum-71") == []


def test_an_answer_that_arrives_after_an_erasure_is_dropped(author, model, monkeypatch):
    memory = author.remember(NOTE)
    model.answers("It is marker-plum-71 [1].")
    monkeypatch.setattr("assistant.loop.spend_tokens", lambda *tokens: author.delete(f"/memories/{memory['id']}"))

    assert ask(author)["shortfall"] == "erased"
    assert tables_holding("marker-plum-71") == []


def test_purging_an_entry_reaches_the_answers_drawn_from_it(cast, admin, author, model):
    entry = cast.publish(NOTE, title="Timeouts")
    model.answers("Blame marker-plum-71 [1].")
    ask(author)
    retract(cast, entry, None)

    admin.post(f"/knowledge/{entry}/purge")

    assert tables_holding("marker-plum-71") == []


@pytest.mark.parametrize("by", ["session", "conversation"])
def test_erasing_a_session_or_a_conversation_takes_both(author, by):
    run = ask(author, "What is marker-plum-71?")
    ask(author, "And marker-plum-72?", session=run["session"])
    author.post(f"/ask/{run['id']}/gap")

    author.delete(f"/sessions/{author.all('/sessions')[0]['id']}" if by == "session" else f"/ask/{run['id']}")

    assert tables_holding("marker-plum") == author.all("/ask") == author.all("/sessions") == []


def test_erasing_an_agents_questions_leaves_the_rest_of_its_session(agent):
    agent.say("Build the kiln.", session="s1")

    agent.delete(f"/ask/{ask(agent, 'What is marker-plum-71?', session='s1')['id']}")

    assert (tables_holding("marker-plum"), tables_holding("Build the kiln")) == ([], ["memory_event"])


def test_a_removed_members_runs_stop_at_once_and_are_erased_later(cast, admin, author, desk, model, later):
    model.calls("open_ticket", title="marker-plum-71")
    author.post(f"/ask/{ask(author, 'What is marker-plum-71?')['id']}/gap")

    admin.post(f"/members/{author.id}/remove")
    assert [each["details"]["shortfall"] for each in admin.all("/audit?verb=run.finished")] == ["rights_lost"]
    later(days=cast.workspace.grace_days + 1)
    cast.sweep()

    assert (tables_holding("marker-plum-71"), desk.got) == ([], [])


def test_runs_are_kept_as_long_as_events_and_an_open_gap_outlasts_them(cast, author, later):
    author.post(f"/ask/{ask(author)['id']}/gap")
    later(days=cast.workspace.event_days + 2)

    assert cast.sweep()["drop_runs"] == 1
    assert (author.all("/ask"), len(author.all("/gaps"))) == ([], 1)


def test_lists_take_no_more_queries_for_more_runs(cast, author, runbook):
    browser, first = author.browser(), ask(author)
    pages = ["ask", "ask/gaps", f"ask/{first['id']}"]

    def queries():
        with CaptureQueriesContext(connection) as seen:
            author.all("/ask")
            author.all("/gaps")
            assert [browser.get(cast.page(page)).status_code for page in pages] == [200] * 3
        return len(seen)

    author.post(f"/ask/{first['id']}/gap")
    few = queries()
    for session in (first["session"], first["session"], "", ""):
        author.post(f"/ask/{ask(author, session=session)['id']}/gap")

    assert queries() == few


def test_a_run_ends_when_its_workspace_is_closed(cast, admin, author, model):
    run = author.post("/ask", question="How do I drain a node?", wait=0)
    admin.post("/workspace/close", confirm=cast.workspace.slug)

    run_jobs(cast.workspace)

    assert (author.get(f"/ask/{run['id']}")["shortfall"], model.requests) == ("rights_lost", [])
