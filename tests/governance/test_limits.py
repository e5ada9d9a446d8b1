import socket
from copy import copy
from datetime import UTC, datetime

import pytest
from django.test import Client
from redis.connection import AbstractConnection

from governance import limits
from governance.api.logins import PER_MINUTE
from tests.gateways.callers import Dify, Mcp, Mem0
from tests.transfer.imports.steps import confirm, preview

# 23:00:20 in the cast's Shanghai.
NOW = datetime(2031, 3, 4, 15, 0, 20, tzinfo=UTC)


@pytest.fixture(autouse=True)
def clock(time_machine, no_embedder):
    time_machine.move_to(NOW, tick=False)
    return time_machine


@pytest.fixture
def cast(committed):
    """Counts outlive a rollback, and writes count when they commit. So each story has a workspace of its own."""
    return committed


def statuses(caller, times):
    return [caller.send("GET", "/me").status_code for _ in range(times)]


def written(caller):
    usage = caller.get("/status")["usage"]
    return usage["key_writes_per_day"]["used"], usage["writes_per_day"]["used"]


def refusal(response):
    return response.status_code, response.headers.get("Retry-After")


def test_every_way_in_draws_on_one_limit_and_says_when_to_come_back(admin, agent, clock):
    admin.patch("/workspace", key_requests_per_minute=4)
    gateways = [gateway(agent.key) for gateway in (Mcp, Mem0, Dify)]

    def ask_everywhere():
        return [agent.send("POST", "/recall", {"query": "kiln"}), *(each.ask("kiln") for each in gateways)]

    assert [response.status_code for response in ask_everywhere()] == [200] * 4
    rest, mcp, mem0, dify = refused = ask_everywhere()

    assert [refusal(response) for response in refused] == [(429, "40")] * 4
    assert rest.json()["code"] == "rate_limited"
    said = {rest.json()["detail"], mcp.json()["error"]["message"], mem0.json()["detail"], dify.json()["error_msg"]}
    assert said == {"This key has used up its requests for this minute (4). Try again in 40 s."}
    clock.shift(40)
    assert [response.status_code for response in ask_everywhere()] == [200] * 4


def test_a_key_over_its_limit_leaves_the_workspaces_to_the_others(admin, agent, colleague, clock):
    admin.patch("/workspace", key_requests_per_minute=3, requests_per_minute=5)
    clock.shift(60)

    assert statuses(agent, 9) == [200] * 3 + [429] * 6
    assert statuses(colleague, 2) == [200, 200]
    assert "This workspace has used up" in colleague.get("/me", expect=429)["detail"]


def test_a_workspace_at_its_limit_holds_up_no_other(admin, agent, troupes):
    admin.patch("/workspace", requests_per_minute=1)

    assert statuses(agent, 2)[-1] == 429
    assert troupes[1].agent.get("/status")["usage"]["requests_per_minute"]["used"] == 1


def test_a_recall_asks_redis_once(agent, monkeypatch):
    agent.recall("kiln")
    sent, send = [], AbstractConnection.send_packed_command
    monkeypatch.setattr(AbstractConnection, "send_packed_command", lambda *a, **k: sent.append(a) or send(*a, **k))

    agent.recall("kiln")

    assert len(sent) == 1


def test_only_what_is_newly_stored_uses_up_the_quota(agent, author):
    once, events = {"Idempotency-Key": "first"}, [{"id": "1", "role": "user", "text": "Remember that kiln is on 7412."}]
    for _ in range(2):
        agent.post("/memories", text="Drain a node before a reboot.", headers=once)
        agent.remember("Vacuum on Sundays.")
        agent.say(*events, session="s1")
    agent.post("/memories/batch", memories=[{"text": "Fine by itself."}, {"text": " "}], expect=400)
    author.remember("Page the owner first.")

    assert len(agent.all("/memories")) == 4  # One was captured from the events.
    stored_events = agent.all("/sessions")[0]["events"]
    assert written(agent) == (2 + stored_events, 3 + stored_events)


def test_a_write_that_is_rolled_back_later_in_its_request_is_not_counted(agent):
    mem0 = Mem0(agent.key)
    mem0.add("Vacuum on Sundays.", infer=False, metadata={"a": "x " * 4000})

    mem0.add("Drain first.", "Vacuum on Sundays.", infer=False, metadata={"b": "x " * 4000}, expect=400)

    assert written(agent) == (1, 1)


def test_a_write_past_the_quota_is_refused_whole_until_the_workspaces_midnight(admin, agent, colleague, clock):
    admin.patch("/workspace", key_writes_per_day=2, writes_per_day=3)
    agent.remember("Vacuum on Sundays.")
    two = {"memories": [{"text": "Drain first."}, {"text": "Page the owner."}]}

    too_many = agent.send("POST", "/memories/batch", two)
    assert (*refusal(too_many), too_many.json()["code"]) == (429, "3580", "quota_exceeded")
    assert "room for 1 more today, and this needs 2" in too_many.json()["detail"]

    colleague.post("/memories/batch", **two)
    said = [{"role": "user", "content": "Drain first."}]
    refused = [
        agent.send("POST", "/events", {"session": "s", "events": [{"role": "user", "text": "Hello"}]}),
        Mcp(agent.key).rpc("tools/call", name="remember", arguments={"text": "Drain first."}),
        Mem0(agent.key).send("POST", "/compat/mem0/v3/memories/add/", {"messages": said}),
    ]
    assert [refusal(response) for response in refused] == [(429, "3580")] * 3
    assert [agent.remember("Vacuum on Sundays.")["id"]] == [each["id"] for each in agent.all("/memories")]
    assert agent.found("vacuum")

    clock.shift(3580)
    agent.post("/memories/batch", **two)


def test_a_gateways_writes_count_for_its_key(agent):
    Mcp(agent.key)("remember", text="Vacuum on Sundays.")

    assert written(agent) == (1, 1)


def test_an_import_is_counted_once_when_it_is_confirmed(admin, author):
    admin.patch("/workspace", key_writes_per_day=2)
    previewed = preview(author, {"notes.csv": "text\nDrain first.\nVacuum on Sundays.\nPage the owner.\n"}, to="memory")
    author.post(f"/imports/{previewed['id']}/confirm", expect=429)
    assert written(author) == (0, 0)

    admin.patch("/workspace", key_writes_per_day=3)
    confirm(author, previewed)
    confirm(author, previewed)

    assert written(author) == (3, 3)


def test_the_console_has_no_rate_limit_but_shares_the_workspaces_quota(cast, admin, author):
    admin.patch("/workspace", requests_per_minute=1, writes_per_day=1)
    browser = author.browser()

    assert browser.post(cast.page("memories/new"), {"text": "Drain first.", "kind": "note"}).status_code == 302
    page = browser.post(cast.page("memories/new"), {"text": "Vacuum on Sundays.", "kind": "note"}).text

    assert "room for 0 more today" in page
    assert "Vacuum on Sundays." in page


def test_an_operators_cap_holds_whatever_the_workspace_had_set(agent, settings):
    settings.SECONDED_LIMIT_CAPS = {"key_requests_per_minute": 2}

    usage = agent.get("/status")["usage"]["key_requests_per_minute"]

    assert usage == {"limit": 2, "used": 1, "resets_at": "2031-03-04T15:01:00Z"}
    assert statuses(agent, 2) == [200, 429]


def test_behind_a_redis_that_hangs_nothing_is_refused_and_only_one_request_waits(admin, agent, settings, caplog):
    admin.patch("/workspace", key_requests_per_minute=1, key_writes_per_day=1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.SECONDED_REDIS_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        settings.SECONDED_REDIS_TIMEOUT = 0.05

        agent.post("/memories/batch", memories=[{"text": "Drain first."}, {"text": "Page the owner."}])

        assert written(agent) == (None, None)
    assert caplog.text.count("nothing is counted or limited") == 1


@pytest.mark.parametrize(
    ("proxies", "same", "other"),
    [
        (0, [("192.0.2.1", "198.51.100.1"), ("192.0.2.1", "198.51.100.2")], ("192.0.2.2", "198.51.100.1")),
        (1, [("10.0.0.1", "made.up, 192.0.2.3"), ("10.0.0.2", "192.0.2.3")], ("10.0.0.1", "192.0.2.3, 192.0.2.4")),
        (0, [("2001:db8::1", ""), ("2001:db8::2", "")], ("2001:db8:0:1::1", "")),
    ],
)
def test_logins_are_throttled_by_the_address_that_trusted_proxies_saw(db, settings, monkeypatch, proxies, same, other):
    settings.SECONDED_PROXIES = proxies
    monkeypatch.setitem(PER_MINUTE, "start", 1)

    def start(peer, forwarded):
        client = Client(REMOTE_ADDR=peer, headers={"X-Forwarded-For": forwarded})
        return refusal(client.post("/api/v1/logins", {}, content_type="application/json"))

    assert [start(*each) for each in (*same, other)] == [(200, None), (429, "40"), (200, None)]


def test_bad_keys_are_throttled_on_every_way_in_and_shut_out_no_good_one(agent, monkeypatch, clock):
    monkeypatch.setattr(limits, "BAD_KEYS_PER_MINUTE", 4)
    stranger = copy(agent)
    stranger.key = agent.key[:-4] + "0000"

    def try_everywhere():
        answers = [stranger.send("GET", "/me"), *(each(stranger.key).ask("kiln") for each in (Mcp, Mem0, Dify))]
        return [refusal(answer) for answer in answers]

    assert try_everywhere() == [(401, None)] * 3 + [(403, None)]
    assert try_everywhere() == [(429, "40")] * 4
    assert "unknown, expired or revoked" in stranger.get("/me", expect=429)["detail"]
    assert statuses(agent, 1) == [200]
    agent.get("/audit", expect=403)
    clock.shift(40)
    assert statuses(stranger, 1) == [401]


def test_an_admin_who_set_a_limit_too_low_can_still_revoke_a_key_and_raise_it(admin, agent, author):
    spare = admin.post("/keys")
    admin.patch("/workspace", key_requests_per_minute=1, requests_per_minute=1)
    assert statuses(agent, 2)[-1] == statuses(admin, 1)[0] == 429
    author.get("/workspace", expect=429)

    admin.delete(f"/keys/{spare['id']}")
    admin.patch("/workspace", key_requests_per_minute=100, requests_per_minute=100)

    assert statuses(admin, 2) == [200, 200]


def test_an_admin_cannot_go_above_the_operators_cap(cast, admin, settings):
    settings.SECONDED_LIMIT_CAPS = {"writes_per_day": 1234}

    assert "allows at most 1234" in admin.patch("/workspace", writes_per_day=1235, expect=400)["detail"]
    assert 'value="1234"' in admin.browser().get(cast.page("policy")).text
    assert admin.patch("/workspace", writes_per_day=1234)["writes_per_day"] == 1234
