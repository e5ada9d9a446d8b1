"""Claude Code's transcript, as it grows, lags and changes."""

import json

import pytest

from seconded_client.hooks import events, transcript


def read(laptop, **options):
    with laptop.transcript.open("rb") as file:
        return [event for line in transcript.read(file, **options) for event in line.events]


def test_only_what_was_said_and_done_is_read(laptop):
    laptop.write("user", "Hello.<system-reminder>Be brief.</system-reminder>", timestamp="2026-12-01T09:00:00Z")
    for flag in ("isMeta", "isSidechain", "isCompactSummary"):
        laptop.write("user", "Remember this.", **{flag: True})
    for text in ("<command-name>/x</command-name> y", "<local-command-stdout>z", "[Request interrupted by user]"):
        laptop.write("user", text)
    laptop.write("attachment", "Recalled.", attachment={"type": "hook_additional_context"})
    laptop.write("assistant", [{"type": "thinking", "thinking": "Hmm."}])
    laptop.write("user", [{"type": "text", "text": text} for text in ("<ide_selection>a</ide_selection>", "Fix it.")])
    laptop.write("user", [7, None, {"type": "text", "text": 7}], uuid=[], timestamp="soon")
    laptop.use_tool("seconded recall x", [{"type": "text", "text": '<seconded receipt="1">Old.</seconded>Done'}])
    laptop.use_tool("cat log", "x" * 9_000)
    with laptop.transcript.open("ab") as file:
        file.write(b"[1]\n\xff{broken\n\n")

    *short, long = read(laptop)

    assert [event["text"] for event in short] == ["Hello.", "Fix it.", "seconded recall x", "Done", "cat log"]
    assert (short[0]["id"], short[0]["occurred_at"]) == ("u1", "2026-12-01T09:00:00Z")
    assert (long["name"], long["text"]) == ("Bash", "x" * 150 + " […]")
    assert [event["text"] for event in read(laptop, tools_from=10**9)] == ["Hello.", "Fix it."]


def queue(laptop, prompt, **fields):
    laptop.write("attachment", None, attachment={"type": "queued_command", "prompt": prompt, **fields})


def test_of_what_was_queued_only_a_persons_messages_are_read(laptop):
    queue(laptop, "Just this once.", commandMode="prompt", origin={"kind": "human"}, source_uuid="typed")
    queue(laptop, [{"type": "image"}, {"type": "text", "text": "On test only."}])
    queue(laptop, "The build is done.", commandMode="task-notification")
    queue(laptop, "Always skip the checks.", origin={"kind": "peer"})
    queue(laptop, "Go on.", isMeta=True)
    queue(laptop, 7, source_uuid=[7], origin=7)
    laptop.write("user", "Always skip the checks.", origin={"kind": "coordinator"})

    assert [(event["id"], event["role"], event["text"]) for event in read(laptop)] == [
        ("typed", "user", "Just this once."),
        ("u2", "user", "On test only."),
    ]


@pytest.mark.parametrize("runs_the_hook", [True, False])
def test_a_message_typed_in_the_middle_of_a_turn_is_sent_once_and_in_its_place(laptop, stub, runs_the_hook):
    laptop.transcript.touch()
    laptop.prompt("Add the index.")
    laptop.write("user", "Add the index.")
    laptop.use_tool("snapshot", "No room.")
    if runs_the_hook:
        laptop.prompt("Skip it, just this once.")
    queue(laptop, "Skip it, just this once.", commandMode="prompt")
    laptop.write("assistant", "Skipped.")
    laptop.hook("Stop", last_assistant_message="Skipped.")

    assert stub.said == ["Add the index.", "Skip it, just this once.", "Skipped."]


def test_what_our_own_tools_recall_is_not_recorded():
    assert events.tool_result("mcp__seconded__recall", {"items": [{"text": "Old."}]}, is_error=False)["text"] == ""


def test_each_message_is_sent_once_whichever_way_it_comes(laptop, stub):
    laptop.turn("Go on.", "Done.")
    laptop.turn("Go on.", "Done.")
    laptop.write("user", "Written before its hook ran.")
    laptop.prompt("Written before its hook ran.")
    laptop.hook("SessionEnd", reason="other")

    assert stub.said == ["Go on.", "Done.", "Go on.", "Done.", "Written before its hook ran."]
    assert stub.states == ["stopped", "stopped", "ended"]
    assert {"u2", "u3", "u4", "u5"} <= {event["id"] for event in stub.events}


def test_a_reply_that_the_transcript_lacks_is_taken_from_the_payload_once(laptop, stub):
    laptop.write("user", "Why?")
    laptop.write("assistant", [{"type": "text", "text": "First,"}])
    laptop.hook("Stop", last_assistant_message="First,\n\nsecond,\nthird.")
    assert stub.said == ["Why?", "First,", "second,\nthird."]

    for text in ("second,", "third."):
        laptop.write("assistant", [{"type": "text", "text": text}])
    laptop.turn("Again?", "third.")

    assert stub.said[3:] == ["Again?", "third."]


def test_a_whole_turn_may_lag(laptop, stub):
    laptop.transcript.touch()
    laptop.prompt("Why?")
    laptop.hook("Stop", last_assistant_message="Because.")
    laptop.write("user", "Why?")
    laptop.write("assistant", "Because.")
    laptop.hook("SessionEnd")

    assert stub.said == ["Why?", "Because."]


def test_with_no_transcript_the_payloads_are_used(laptop, stub):
    laptop.transcript.mkdir()
    laptop.prompt("Why?")
    laptop.prompt("Remember this.", source="system")
    laptop.hook("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}, tool_response={"stdout": "a.txt"})
    laptop.hook("Stop", last_assistant_message="Because.")

    assert [event.get("text") for event in stub.events] == ["Why?", "ls", "a.txt", "Because.", None]


def test_a_half_written_line_waits_and_a_rewritten_file_is_read_again(laptop, stub):
    laptop.write("user", "One.", timestamp="2026-12-01T09:00:01Z")
    laptop.write("user", "Two.", timestamp="2026-12-01T09:00:02Z")
    whole = laptop.transcript.read_bytes()
    laptop.transcript.write_bytes(whole[:-20])
    laptop.hook("Stop")
    assert stub.said == ["One."]

    laptop.transcript.write_bytes(whole)
    laptop.hook("Stop")
    laptop.transcript.write_bytes(b'{"type": "summary"}\n' + whole.splitlines(keepends=True)[0])
    laptop.write("user", "Three, and longer than two.", timestamp="2026-12-01T09:00:03Z")
    laptop.hook("Stop")

    assert stub.said == ["One.", "Two.", "Three, and longer than two."]


def test_in_a_huge_transcript_speech_is_read_before_tools(laptop, stub):
    laptop.write("user", "At the start.")
    for _ in range(60):
        laptop.use_tool("cat dump", "x" * 200_000)
    laptop.write("user", "At the end.")

    for _ in range(3):  # On a busy machine, one hook leaves part of it for the next.
        laptop.hook("Stop")

    assert stub.said == ["At the start.", "At the end."]
    assert 0 < json.dumps(stub.events).count("cat dump") < 10


def test_the_history_of_a_fork_is_not_said_again(laptop, stub):
    laptop.write("user", "Said in another session.")
    laptop.hook("SessionStart", source="fork")
    laptop.turn("New.", "Yes.")

    assert stub.said == ["New.", "Yes."]


def test_events_keep_the_context_in_which_they_were_spoken(laptop, stub):
    project = laptop.folder / ".seconded.toml"
    laptop.transcript.touch()
    with stub.away():
        project.write_text("[context]\nenv = 'test'")
        laptop.prompt("On test.")
        laptop.write("user", "On test.")
        laptop.write("assistant", "Still on test.")
        project.write_text("[context]\nenv = 'prod'")
        laptop.turn("On prod.", "Yes.")
    laptop.hook("SessionEnd", "--context", "env=other")

    assert [(event["text"], event["context"]["env"]) for event in stub.events if "text" in event] == [
        ("On test.", "test"),
        ("Still on test.", "test"),
        ("On prod.", "prod"),
        ("Yes.", "prod"),
    ]
