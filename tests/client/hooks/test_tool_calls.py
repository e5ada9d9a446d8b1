"""What each agent's hook does at a tool call."""

import json
import stat

import pytest

from seconded_client.hooks import storage
from tests.client.hooks.stub import LESSON
from tests.client.hooks.test_never_in_the_way import after

FLUSH = "redis-cli flush'all'"


@pytest.fixture(autouse=True)
def listed(laptop, stub):
    stub.list_trigger("command:redis-cli flushall", "path:migrations/**", "error:too many clients")


@pytest.fixture
def start(laptop, stub):
    def start(agent="claude"):
        laptop.hook("sessionStart" if agent == "cursor" else "SessionStart", agent=agent)
        stub.requests.clear()
        stub.offer()

    return start


def test_the_list_is_private_and_is_fetched_only_when_its_stamp_changes(laptop, stub):
    laptop.prompt("One")
    laptop.prompt("Two")
    stub.list_trigger("command:reboot")
    laptop.prompt("Three")

    assert len(stub.bodies("/triggers/list")) == 2
    [file] = (storage.folder_of("claude") / "triggers").iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_call_that_matches_nothing_makes_no_request_and_loads_almost_nothing(laptop, stub, start):
    start()
    bare = after("import sys; sys.modules.update(dict.fromkeys(['typing', 'pathlib', 'tree_sitter', 'urllib']))")
    shell = {"tool_name": "Bash", "tool_input": {"command": "redis-cli info"}}

    for event, more in [("PreToolUse", {}), ("PostToolUse", {"tool_response": {"stdout": "role:master"}})]:
        assert laptop.run("claude", stdin=laptop.payload(event, **shell, **more), command=bare) is None
        assert laptop.complaint == ""
    assert laptop.before(f"echo {FLUSH}") is None
    assert stub.requests == []


def test_the_command_stays_on_the_laptop(laptop, stub, start):
    start()

    assert laptop.before("redis-cli -a FAKEpass123 flushall")["permissionDecision"] == "ask"
    assert "FAKEpass123" not in json.dumps(stub.requests) + laptop.kept


def test_a_tool_call_is_recorded_once_though_its_transcript_is_written_late(laptop, stub, start):
    start()
    laptop.before(FLUSH)
    laptop.hook("PostToolUse", tool_name="Bash", tool_input={"command": FLUSH}, tool_response="too many clients")
    laptop.use_tool(FLUSH, "too many clients")
    laptop.hook("Stop")

    assert [event["type"] for event in stub.events if event["type"] != "state"] == ["tool_call", "tool_result"]


@pytest.mark.parametrize(
    ("tool", "command", "fires"),
    [("Bash", "make test | tail", True), ("Bash", "grep -r 'too many clients' .", False), ("Read", "", False)],
)
def test_an_error_counts_in_what_a_command_prints_unless_it_was_searched_for(laptop, start, tool, command, fires):
    start()
    output = {"stdout": "FATAL: \x1b[1mToo many\x1b[0m\nclients"}

    answer = laptop.hook("PostToolUse", tool_name=tool, tool_input={"command": command}, tool_response=output)

    assert bool(answer) == fires


@pytest.mark.parametrize("trouble", ["away", "slow", 429, 500])
def test_without_an_answer_it_asks_by_title(laptop, stub, start, trouble):
    start()
    if isinstance(trouble, int):
        stub.refusal = lambda body: trouble
    else:
        stub.raw, stub.pause = (b"", 0) if trouble == "away" else (b"HTTP/1.1 200 OK\r\n", 1)

    answer = laptop.before(FLUSH)

    assert (answer["permissionDecision"], "Mind the cache" in answer["permissionDecisionReason"]) == ("ask", True)


@pytest.mark.guards("5.triggers")
def test_it_stops_asking_at_the_entrys_expiry(laptop, stub, start):
    stub.list_trigger("command:redis-cli flushall", expires_at="2020-01-01T00:00:00Z")
    start()

    with stub.away():
        assert laptop.before(FLUSH) is None


def test_the_list_is_one_keys_and_goes_when_that_key_is_refused(laptop, stub, start, monkeypatch):
    start()
    with monkeypatch.context() as patch:
        patch.setitem(laptop.environment, "SECONDED_KEY", "another-key")
        assert laptop.before(FLUSH) is None
    stub.refusal = lambda body: 401

    assert laptop.before(FLUSH) is None
    assert "Mind the cache" not in laptop.kept


def test_codex_is_stopped_until_its_person_has_replied_and_then_goes_on_once(laptop, stub, start):
    start("codex")

    def decision(command=FLUSH):
        return (laptop.before(command, agent="codex") or {}).get("permissionDecision")

    assert [decision(), decision()] == ["deny", "deny"]
    laptop.prompt("Yes, go on.", agent="codex")
    assert [decision(f"{FLUSH} async"), decision(), decision()] == ["deny", None, "deny"]


def test_codex_names_its_files_in_a_patch(laptop, start):
    start("codex")
    patch = "*** Begin Patch\n*** Update File: shop/migrations/0001.py\n@@\n-a\n+b\n*** End Patch"

    answer = laptop.hook("PreToolUse", agent="codex", tool_name="apply_patch", tool_input={"command": patch})

    assert answer["hookSpecificOutput"]["additionalContext"] == LESSON


def test_gemini_is_stopped_and_gets_the_entry_with_the_result(laptop, stub, start):
    start("gemini")

    def hook(event, command):
        call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
        return laptop.hook(event, "--no-record", agent="gemini", **call)

    assert [hook("BeforeTool", "ls"), hook("AfterTool", "ls")] == [{}, {}]
    assert hook("BeforeTool", FLUSH)["decision"] == "deny"
    assert "Vacuum first." in hook("AfterTool", FLUSH)["hookSpecificOutput"]["additionalContext"]


def test_cursor_asks_or_prints_nothing_and_hears_of_an_error_after_its_next_tool(laptop, start):
    start("cursor")

    def hook(event, **fields):
        return laptop.hook(event, agent="cursor", **fields)

    assert hook("beforeShellExecution", command="ls") is None
    assert hook("beforeShellExecution", command=FLUSH)["permission"] == "ask"
    assert hook("postToolUseFailure", tool_name="Shell", error_message="too many clients") == {}
    assert [hook("postToolUse", tool_name="Read") for _ in range(2)] == [{"additional_context": LESSON}, {}]
