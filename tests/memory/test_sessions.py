"""The log of events, and what its owner can do with it."""

import pytest
from django.db import DatabaseError, transaction
from django.utils import timezone

from memory.models import Event
from tests.cast import Caller, run_jobs, tables_holding


def message(text, **fields):
    return {"role": "user", "text": text, **fields}


def replay(caller, logged):
    return [event["text"] for event in caller.all(f"/sessions/{logged['session']}/events") if event["type"] != "state"]


def test_events_are_replayed_in_order_and_stored_once(author, agent):
    events = [message("first", id="1"), message("second", id="2"), message("second", id="2")]
    agent.post("/events", session="s1", events=events[:1])

    logged = agent.post("/events", session="s1", events=events)

    assert (logged["stored"], logged["duplicates"]) == (1, 2)
    assert replay(author, logged) == ["first", "second"]


def test_two_agents_that_send_the_same_id_and_key_are_both_stored_and_see_only_their_own(cast, author, agent):
    other = Caller(author.member, "other")
    logged = {
        text: caller.post(
            "/events", session="s1", events=[message(text, id="1"), message(text)], headers={"Idempotency-Key": "k"}
        )
        for caller, text in [(agent, "mine"), (other, "theirs"), (agent, "mine")]
    }

    assert replay(agent, logged["mine"]) == ["mine", "mine"]
    assert replay(other, logged["theirs"]) == ["theirs", "theirs"]
    assert [len(caller.all("/sessions")) for caller in (agent, other, author)] == [1, 1, 2]


def test_nobody_else_can_find_replay_or_erase_a_session(cast, strangers, agent):
    path = f"/sessions/{agent.say('marker-plum-71')['session']}"

    for outsider in (cast.admin, cast.colleagues_agent, Caller(cast.author.member, "other"), strangers.admin):
        assert outsider.all("/sessions") == []
        assert outsider.recall("anything", session="s1", turns=5)["turns"] == []
        outsider.get(f"{path}/events", expect=404)
        outsider.post(f"{path}/end", expect=404)
        outsider.delete(path, expect=404)
    assert cast.admin.browser().get(cast.page(path[1:])).status_code == 404


@pytest.mark.parametrize("change", [{"text": "other"}, {"sequence": 9, "is_redacted": True}])
def test_the_database_refuses_to_rewrite_an_event(agent, change):
    agent.post("/events", session="s1", events=[message("said")])

    with pytest.raises(DatabaseError), transaction.atomic():
        Event.objects.update(**change)


def test_secrets_private_spans_and_packs_are_not_stored(agent):
    agent.remember("The zanzibar desk keeps the rota.")
    pack = agent.recall("zanzibar")["text"]

    logged = agent.say(f"密码是 FAKEpass123 <private>my salary</private>\x00\ud800 {pack} end")

    assert replay(agent, logged) == ["密码是 [secret] \ufffd [recalled] end"]


def test_a_bad_event_is_named_and_none_of_its_batch_is_stored(agent):
    refusal = agent.post("/events", session="s1", events=[message("fine"), {"text": "whose?"}], expect=400)

    assert refusal["detail"].startswith("events.1: A message needs a “role”")
    assert agent.all("/sessions") == []


FINDING = (
    "The replica's backup takes a global read lock from 02:00 to 02:30, so any write in that window times out. "
    "Exports have to start after 02:30."
)


def test_a_silent_session_times_out_is_captured_and_later_dropped(cast, agent, later):
    agent.say("The nightly export fails with a lock timeout.", f"A: {FINDING}")
    agent.say("what is for lunch", session="idle")
    assert agent.all("/memories") == []

    later(minutes=121)
    cast.sweep()
    run_jobs(cast.workspace)

    assert [session["ending"] for session in agent.all("/sessions")] == ["timed_out"] * 2
    later(days=31)
    cast.sweep()
    assert [session["name"] for session in agent.all("/sessions")] == ["s1"]  # The memory keeps its words.
    assert [(memory["kind"], memory["events"]) for memory in agent.all("/memories")] == [("case", [])]


def test_a_session_that_has_ended_opens_again(agent):
    agent.say("one", then="reset")
    assert agent.all("/sessions?open=true") == []

    agent.say("two")

    assert [session["opening"] for session in agent.all("/sessions?open=true")] == ["one"]


@pytest.mark.parametrize("with_memories", [False, True])
def test_an_erased_session_is_gone_and_is_turned_away_if_sent_again(author, agent, with_memories):
    said = [message("Ask zanzibar.", id="1"), message("Remember that kiln listens on 7412.", id="2")]
    logged = agent.say(*said)
    agent.recall("Ask zanzibar.", session="s1")

    author.delete(f"/sessions/{logged['session']}?memories={with_memories}")
    agent.say(*said)
    agent.say(*said, session="fork")

    assert tables_holding("zanzibar") == author.all("/sessions") == []
    assert len(author.all("/memories")) == (0 if with_memories else 1)


def test_what_is_said_during_a_pause_is_never_stored(author, agent):
    agent.patch("/capture", paused=True, expect=403)
    author.patch("/capture", paused=True)
    during = message("Remember that zanzibar keeps the rota.", id="1", occurred_at=timezone.now().isoformat())
    assert agent.say(during)["paused"]

    author.patch("/capture", paused=False)
    logged = agent.say(during, "after")

    assert replay(agent, logged) == ["after"]
    assert tables_holding("zanzibar") == []


def test_the_owner_replays_pauses_and_erases_in_the_console(cast, author, agent):
    session = agent.say("Remember that <b>kiln</b> listens on 7412.", {"type": "tool_call", "name": "Bash"})["session"]
    [memory] = author.all("/memories")
    browser = author.browser()

    for path in ("sessions", f"sessions/{session}", f"memories/{memory['id']}", f"events/{memory['events'][0]}"):
        assert "Remember that &lt;b&gt;kiln" in browser.get(cast.page(path), follow=True).text
    browser.post(cast.page("sessions/capture"), {"paused": ""})
    browser.post(cast.page(f"sessions/{session}/erase"), {"memories": "on"})

    assert agent.get("/capture") == {"paused": True}
    assert tables_holding("kiln") == []
