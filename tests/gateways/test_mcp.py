import pytest

from gateways.mcp import tools as calls
from memory.models import Memory
from tests.cast import run_jobs
from tests.gateways.callers import Mcp

TOOLS = ["recall", "read", "remember", "forget", "propose", "report_outcome"]


def test_every_revision_is_served_and_no_tool_signs_off(admin):
    mcp = Mcp(admin.key)
    assert "2026-07-28" in mcp.rpc("server/discover").json()["result"]["supportedVersions"]
    for revision in ("2025-03-26", "2025-06-18", "2025-11-25"):
        hello = {"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        assert mcp.rpc("initialize", revision, **hello).json()["result"]["protocolVersion"] == revision
        assert [tool["name"] for tool in mcp.rpc("tools/list", revision).json()["result"]["tools"]] == TOOLS

    tools = mcp.rpc("tools/list").json()["result"]["tools"]

    assert [tool["name"] for tool in tools] == list(calls.CALLS)
    assert [tool["name"] for tool in tools if tool["annotations"]["destructiveHint"]] == ["forget"]
    assert "no such tool" in mcp.rpc("tools/call", name="sign_off", arguments={}).json()["error"]["message"]


def test_the_transport_refuses_other_origins_and_holds_no_stream_open(mcp):
    accept = {"Accept": "application/json, text/event-stream"}

    assert mcp.rpc("tools/list", headers={"Origin": "https://elsewhere.example"}).status_code == 403
    assert mcp.rpc("tools/list", headers={"Origin": "http://testserver"}).status_code == 200
    assert mcp.send("GET", "/mcp", **accept).status_code == 405
    assert "error" in mcp.rpc("subscriptions/listen", notifications={"toolsListChanged": True}).text
    assert mcp.send("POST", "/mcp", b"{", **accept).status_code == 400
    assert (
        mcp.send("POST", "/mcp", {"jsonrpc": "2.0", "method": "notifications/initialized"}, **accept).status_code == 202
    )


def test_a_one_off_is_read_only_where_and_while_it_holds(mcp, later):
    kept = mcp("remember", text="Skip the snapshot.", quote="这次先这样", context={"env": "test"}, tags=None)

    assert (kept["new"], kept["temporary"]) == (True, True)
    assert (
        'ONE-OFF, not a rule. What was said: "这次先这样"'
        in mcp("read", id=kept["id"], context={"env": "test"})["text"]
    )
    assert "here env=prod" in mcp.refusal("read", id=kept["id"], context={"env": "prod"})
    assert "withheld" in mcp.refusal("read", id=kept["id"])
    later(days=8)
    assert mcp.refusal("read", id=kept["id"], context={"env": "test"}) == "This memory is expired, so it is not served."


@pytest.mark.guards("6.gateways")
def test_reading_a_memory_makes_its_rewrite_an_echo(author, agent, mcp):
    memory = author.remember("Kiln listens on 7412.")

    mcp("read", id=memory["id"])

    assert agent.remember("Kiln listens on 7412.")["sightings"]["independent"] == 0


def test_a_persons_key_gets_no_more_than_an_agents_would(cast, author):
    entry, mcp = cast.publish("Drain kiln before a restart.", applies_when=["env=prod"]), Mcp(author.key)
    assert "withheld" in mcp.refusal("read", id=entry, context={"env": "test"})
    receipt = mcp("read", id=entry)["receipt"]
    copy = mcp("remember", text="Drain kiln before a restart.")
    report = mcp("report_outcome", receipt=receipt, item=entry, result="helped")
    assert author.get(f"/outcomes/{report['id']}")["confirmed_by"] is None

    cast.reviewer.post(f"/knowledge/{entry}/retract", reason="It loses jobs.")

    assert mcp.refusal("read", id=entry) == "This entry is retracted, so it is not served."
    assert mcp.refusal("read", id=copy["id"]) == "This memory is flagged, so it is not served."


def test_a_proposal_stays_a_private_draft(cast, mcp):
    memory = mcp("remember", text="Drain kiln before a restart.", applies_when=["env=prod"])

    for draft in (mcp("propose", memories=[memory["id"]]), Mcp(cast.author.key)("propose", body="Warm the cache.")):
        run_jobs(cast.workspace)
        assert cast.author.read(draft)["status"] == "draft"
        assert draft["link"].endswith(cast.page(f"promotions/{draft['id']}"))
        cast.reviewer.get(f"/promotions/{draft['id']}", expect=404)


def test_a_proposal_takes_triggers(cast, mcp):
    draft = cast.author.read(mcp("propose", body="Warm the cache.", triggers=["path:cache/**"], ask_first=True))

    assert (draft["triggers"], draft["ask_first"]) == (["path:cache/**"], True)
    assert "is not a trigger" in mcp.refusal("propose", body="Warm the cache.", triggers=["cache"])


def test_forgetting_is_for_good(mcp):
    memory = mcp("remember", text="Kiln listens on 7412.")

    assert mcp("forget", id=memory["id"]) == {"id": memory["id"], "erased": True}
    assert "erased" in mcp.refusal("remember", text="Kiln listens on 7412.")


def test_a_refusal_names_its_cause(mcp):
    assert "Unknown argument: when" in mcp.refusal("remember", text="Kiln is slow.", when="env=test")
    assert mcp.refusal("recall", query="kiln", context={"mysql": 8.10}) == "context.mysql: must be of type string."
    assert "'query' is a required" in mcp.refusal("recall")
    assert "expires_at: Give a time" in mcp.refusal("remember", text="Kiln is slow.", expires_at="soon")
    assert "cannot be empty" in mcp.refusal("remember", text="<private>All of it</private>")
    assert "no collection called" in mcp.refusal("propose", body="Drain kiln.", collection="nowhere")
    assert "no such entry or memory" in mcp.refusal("read", id="1")


def test_a_tool_that_crashes_changes_nothing_and_says_nothing_of_why(mcp, monkeypatch):
    def crash(actor, arguments):
        calls._remember(actor, arguments)
        raise RuntimeError("inner workings")

    monkeypatch.setitem(calls.CALLS, "remember", crash)

    assert mcp.refusal("remember", text="Kiln is slow.").startswith("Something went wrong")
    assert not Memory.objects.exists()
