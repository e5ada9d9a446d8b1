"""What each agent is given, and what is taken from its payloads."""

import pytest

from tests.client.hooks.stub import LESSON


def test_a_session_opens_with_a_briefing_whose_corrections_are_acknowledged(laptop, stub):
    stub.offer(corrections=[{"id": "e"}])

    output = laptop.hook("SessionStart", "--context", "env=test", "--context=mysql=8.10", source="startup")

    assert output == {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": LESSON}}
    assert [path for path, _body in stub.requests] == ["/briefing", "/receipts/r1/acknowledge", "/events"]
    assert stub.bodies("/briefing")[0]["context"] == {"env": "test", "mysql": "8.10"}


def test_only_packs_that_reached_the_agent_count_as_seen_until_a_compaction(laptop, stub):
    assert laptop.prompt("empty") is None
    stub.offer()
    assert laptop.prompt("served") == LESSON
    stub.offer("长" * 10_001, corrections=[{"id": "e"}])
    assert laptop.prompt("too long, at either budget") is None
    stub.offer()
    laptop.hook("SessionStart", source="resume")
    laptop.hook("PreCompact", trigger="auto")
    laptop.prompt("afresh")

    assert stub.bodies("/briefing")[0]["seen"] == ["r2"]
    assert [body["seen"] for body in stub.bodies("/recall")] == [[], [], ["r2"], ["r2"], []]
    assert not [path for path, _body in stub.requests if "acknowledge" in path]


def test_a_pack_that_cannot_be_printed_is_not_acknowledged(laptop, stub):
    stub.offer(corrections=[{"id": "e"}])

    with laptop.start("claude") as process:
        process.stdout.close()
        process.stdin.write(laptop.payload("SessionStart"))

    assert process.returncode == 0
    assert [path for path, _body in stub.requests] == ["/briefing", "/events"]


def test_codex_is_recorded_from_its_payloads_and_capped_in_bytes(laptop, stub):
    stub.offer("长" * 4_000)
    codex = {"agent": "codex", "turn_id": "1", "transcript_path": None}

    assert laptop.prompt("Why?", **codex) is None
    laptop.hook("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}, tool_response="a.txt", **codex)
    assert laptop.hook("Stop", last_assistant_message="Because.", **codex) is None

    assert [event.get("text") for event in stub.events] == ["Why?", "ls", "a.txt", "Because.", None]


def test_gemini_always_gets_json(laptop, stub):
    stub.offer()
    before = laptop.hook("BeforeAgent", agent="gemini", prompt="<hook_context>Old news.</hook_context>\nWhy?")
    laptop.hook("AfterTool", agent="gemini", tool_name="ls", tool_response={"llmContent": "No.", "error": {"a": 1}})
    after = laptop.hook("AfterAgent", agent="gemini", prompt="Why?", prompt_response="Because.")
    laptop.hook("SessionEnd", agent="gemini", reason="clear")

    assert before == {"hookSpecificOutput": {"hookEventName": "BeforeAgent", "additionalContext": LESSON}}
    assert after == {}
    assert (stub.said, stub.states) == (["Why?", "Because."], ["stopped", "reset"])
    assert (stub.events[2]["text"], stub.events[2]["is_error"]) == ("No.", True)


def test_cursor_gets_its_pack_after_the_first_tool_of_a_turn(laptop, stub):
    stub.offer(corrections=[{"id": "e"}])
    (laptop.folder / ".seconded.toml").write_text("[context]\nenv = 'test'")
    cursor = {"agent": "cursor", "conversation_id": "c", "cwd": "", "workspace_roots": [str(laptop.folder)]}

    assert laptop.hook("sessionStart", **cursor) == {"additional_context": LESSON}
    assert laptop.hook("beforeSubmitPrompt", prompt="Why?", **cursor) == {"continue": True}
    assert laptop.hook("postToolUse", tool_name="Shell", **cursor) == {"additional_context": LESSON}
    assert laptop.hook("postToolUse", tool_name="Shell", **cursor) == {}
    laptop.hook("afterAgentResponse", text="Because.", **cursor)
    laptop.hook("stop", **cursor)

    [recall] = stub.bodies("/recall")
    assert (recall["query"], recall["session"], recall["context"]) == ("Why?", "c", {"env": "test"})
    assert [path for path, _body in stub.requests if "acknowledge" in path] == ["/receipts/r2/acknowledge"]
    assert stub.said == ["Why?", "Because."]


@pytest.mark.parametrize("mark", [{"cursor_version": "2.0"}, {"agent_id": "a1"}])
def test_claudes_hook_does_nothing_for_cursor_or_a_subagent(laptop, stub, mark):
    assert laptop.prompt("Why?", **mark) is None
    assert (stub.requests, laptop.kept) == ([], "")


def test_a_short_prompt_goes_with_the_turn_before_it(laptop, stub):
    laptop.write("user", "etcd is out of space <private>on db-7</private>")
    laptop.write("assistant", "Shall I defrag it?")

    laptop.prompt("ok do it")

    [asked] = stub.bodies("/recall")
    assert (asked["unasked"], asked["before"]) == (True, ["etcd is out of space", "Shall I defrag it?"])


def test_the_question_in_a_huge_paste_is_sent_wherever_it_stands_and_no_secret_is(laptop, stub):
    log = "".join(f"10:{line % 60:02} INFO served request {line}\n" for line in range(900))
    secret = "ghp_" + "a1B2" * 9

    laptop.prompt(f"Before?\n{log}Inside, with {secret}?\n{log}<private>Hidden?</private>\ntoken={secret}\nAfter?")

    [query] = [body["query"] for body in stub.bodies("/recall")]
    assert [word in query for word in ("Before?", "Inside", "After?", "Hidden", secret)] == [True] * 3 + [False] * 2
