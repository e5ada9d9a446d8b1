"""What is kept while the server is away, and what never leaves the machine."""

import json
import os
import stat
from hashlib import sha256

import pytest

from seconded_client.hooks import events, health, session_notes, spool, storage
from seconded_client.hooks.errors import HookError
from seconded_client.privacy import without_private
from seconded_client.settings import Login
from tests.client.hooks.stub import LESSON, Stub

SECRETS = "postgres://demo:FAKEpass123@db.invalid/x 密码是 FAKEpass123 <Private>marker-plum</PRIVATE>"


def spooled(laptop, *texts, session="s1"):
    batch = [{"id": text, "type": "message", "text": text, "context": {}} for text in texts]
    spool.add("claude", spool.destination_of(Login(*laptop.environment.values())), session, batch)


def test_no_secret_or_private_span_is_spooled_or_sent(laptop, stub):
    with stub.away():
        laptop.use_tool(SECRETS, SECRETS)
        laptop.prompt(f"{SECRETS} \x00\ud800", "--context", "password=FAKEpass123")
        held = laptop.kept
        laptop.hook("Stop", last_assistant_message=SECRETS)
    kept = held + laptop.kept
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [storage.root(), *storage.root().rglob("*")]}
    laptop.hook("SessionEnd")

    for text in (kept, json.dumps(stub.requests)):
        assert "demo:[secret]@db.invalid" in text
        assert "FAKEpass123" not in text
        assert "marker-plum" not in text
    assert modes == {0o700, 0o600}
    assert len(stub.said) == 2


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a<private>b</private>c<PRIVATE>d</Private >e", "ace"),
        ("a<private>b<private>c</private>d</private>e", "ae"),
        ("a<private>b<private>c</private>d", "a"),
        ("a</private>b<private why='x'>c\nd", "ab"),
        ("a＜private＞b＜/private＞c", "ac"),
        ("a <private-key> and <privateer>", "a <private-key> and <privateer>"),
    ],
)
def test_private_spans_are_dropped(text, kept):
    assert without_private(text) == kept


@pytest.mark.parametrize(
    "text",
    [
        "x" * 480 + " postgres://demo:FAKEpass123@db.invalid/x\nmore",
        f"password={'a1' * 2_232} postgres://demo:FAKEpass123456789012345@db.invalid/x",
        "x" * 430 + "\n-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4\n\n" + "FAKEbase64FAKEbase64\n" * 50 + "-----END",
        "password=\x1b[1mFAKEpass123",
    ],
    ids=["at the limit", "at the end of the window", "over many lines", "in colour"],
)
def test_cutting_a_text_uncovers_no_secret(text):
    assert "FAK" not in events.masked_and_cut(text, 500)


def test_events_wait_for_their_own_server_and_key_and_are_sent_once(laptop, stub):
    with stub.away():
        laptop.turn("One.", "Two.")
    away = health.report("claude")
    laptop.environment["SECONDED_KEY"] = "another-key"
    laptop.hook("Stop")
    assert stub.said == []

    laptop.environment["SECONDED_KEY"] = "any-key"
    laptop.turn("Three.", "Four.")

    assert stub.said == ["One.", "Two.", "Three.", "Four."]
    assert (away.failing, away.last_failure.code, away.spooled_events) == (True, "unreachable", 3)
    assert (health.report("claude").failing, health.report("claude").spooled_events) == (False, 0)


def test_hooks_that_run_at_once_send_each_event_once(laptop, stub):
    texts = [f"Line {number}." for number in range(250)]
    for text in texts:
        laptop.write("user", text)

    processes = [laptop.start("claude") for _ in range(4)]
    for process in processes:
        process.stdin.write(laptop.payload("Stop"))
        process.stdin.flush()
    for process in processes:
        process.communicate()
    laptop.hook("SessionEnd")

    assert stub.said == texts


@pytest.mark.parametrize(
    ("status", "stored", "left"), [(400, "acde", 0), (413, "acde", 0), (500, "e", 4), (401, "", 6), (429, "", 6)]
)
def test_a_refusal_holds_up_no_more_than_it_must(laptop, stub, status, stored, left):
    spooled(laptop, "a", "bad words", "c", session="s0")
    spooled(laptop, "d", session="s0")
    spooled(laptop, "e")
    stub.refusal = lambda body: "bad words" in str(body) and status

    laptop.hook("Stop")

    report = health.report("claude")
    assert ("".join(stub.said), report.spooled_events, report.failing) == (stored, left, True)
    assert "bad words" not in report.last_failure.detail + laptop.complaint


def test_a_busy_server_is_not_a_failure_and_still_gives_its_pack(laptop, stub):
    stub.offer()
    spooled(laptop, "One.")
    stub.code, stub.refusal = "busy", lambda body: "events" in body and 503

    assert laptop.prompt("Two.") == LESSON
    laptop.hook("Stop")

    report = health.report("claude")
    assert (report.spooled_events, report.failing, laptop.complaint) == (3, False, "")
    stub.refusal = lambda body: None
    laptop.hook("SessionEnd")
    assert stub.said == ["One.", "Two."]


def test_events_wait_while_the_servers_disk_is_full(laptop, stub):
    stub.code, stub.refusal = "disk_full", lambda body: 503
    laptop.turn("One.", "Two.")
    assert "disk is full" in health.report("claude").last_failure.detail

    stub.refusal = lambda body: None
    laptop.hook("SessionEnd")

    assert stub.said == ["One.", "Two."]


def test_a_server_is_asked_once_about_a_strangers_key_and_never_about_another_servers(laptop, stub):
    with Stub().serving() as elsewhere, elsewhere.away(), stub.away():
        laptop.prompt("One.")
        laptop.environment |= {"SECONDED_URL": elsewhere.url, "SECONDED_KEY": "key-for-elsewhere"}
        laptop.prompt("Two.")
    laptop.environment |= {"SECONDED_URL": stub.url, "SECONDED_KEY": "another-key"}

    laptop.prompt("Three.")
    laptop.prompt("Four.")

    assert stub.said == ["Three.", "Four."]
    assert stub.bodies("/keys/match") == [{"digests": [sha256(b"any-key").hexdigest()]}]
    assert "any-key" not in laptop.kept


def test_a_server_that_cannot_match_keys_still_gets_new_events(laptop, stub):
    with stub.away():
        laptop.prompt("One.")
    laptop.environment["SECONDED_KEY"] = "another-key"
    stub.refusal = lambda body: "digests" in body and 405

    laptop.prompt("Two.")

    assert (stub.said, health.report("claude").spooled_events) == (["Two."], 1)


def test_damaged_files_hold_nothing_up(laptop, stub):
    laptop.prompt("One.")
    spooled(laptop, "Lost.")
    for path in storage.root().rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:-9])

    laptop.prompt("The password is FAKEpass123")

    assert stub.said == ["One.", "The password is [secret]"]


def test_the_oldest_go_when_the_spool_is_too_full_or_too_old(laptop, monkeypatch):
    for text in "abcd":
        spooled(laptop, text)
    batches = spool.waiting("claude")
    monkeypatch.setattr(spool, "MAX_BYTES", 3 * batches[0].size)
    os.utime(batches[1].path, (0, 0))

    with pytest.raises(HookError, match="dropped: 2"):
        spool.trim("claude")

    assert spool.waiting("claude") == batches[2:]


def test_the_notes_of_old_sessions_are_pruned(laptop):
    folder = storage.folder_of("claude") / "sessions"
    for name in ("old.json", "new.json"):
        storage.write(folder / name, {})
    os.utime(folder / "old.json", (0, 0))

    session_notes.prune("claude")

    assert [path.name for path in folder.iterdir()] == ["new.json"]
