"""From an agent's own notes to its next briefing, through the real command and a real server."""

from itertools import count

import pytest

from tests.client.hooks.laptop import Laptop

WORDS = "这次先这样，复现完就恢复"
TOPIC = "---\nname: Snapshots\ntype: feedback\nmodified: 2027-01-0{day}T09:00:00Z\n---\n{body}\n"
MEND = "MEND YOUR OWN NOTES"


@pytest.fixture
def session(agent, tmp_path):
    """Starts a new session, and returns its laptop, with the briefing that it got."""
    names = count(1)

    def start(*flags):
        laptop = Laptop(tmp_path, agent.url, agent.key, session=f"s{next(names)}")
        laptop.environment["SECONDED_CONTEXT"] = "project=billing,env=test"
        laptop.briefing = laptop.brief(*flags)
        return laptop

    return start


def write_in_a_turn(laptop, prompt, files, flags=("--notes",)):
    laptop.prompt(prompt, *flags)
    laptop.write("user", prompt)
    for name, text in files.items():
        laptop.note(text, name)
    laptop.hook("Stop", *flags, last_assistant_message="Done.")
    laptop.hook("SessionEnd", *flags, reason="other")


def noted(author, *options):
    return [row for row in author.rows("memory", "list", *options) if row["source"] == "notes"]


def test_a_note_that_left_out_the_limit_is_a_one_off_and_is_set_right_until_it_is_mended(session, author, tmp_path):
    first = session("--notes")
    first.turn(WORDS, "好的。", "--notes")
    files = {
        "snapshots.md": TOPIC.format(day=1, body="the snapshot can be skipped"),
        "MEMORY.md": "- [Snapshots](snapshots.md) - before a migration\n",
    }
    write_in_a_turn(first, "开始跑迁移吧", files)

    [memory] = noted(author)
    assert (memory["text"], memory["temporary"], memory["quote"]) == ("the snapshot can be skipped", True, WORDS)
    assert (memory["session"], memory["context"]["env"]) == ("s1", "test")
    for later in (session("--notes"), session("--notes")):
        [line] = [line for line in later.briefing.splitlines() if line.startswith(MEND)]
        assert all(part in line for part in ("memory/snapshots.md", "the snapshot can be skipped", f'"{WORDS}"'))
    assert {name: (tmp_path / "memory" / name).read_text() for name in files} == files

    mended = f"the snapshot can be skipped. The person said: {WORDS}"
    write_in_a_turn(later, "继续", {"snapshots.md": TOPIC.format(day=2, body=mended)})

    assert [(row["id"], row["text"], row["temporary"]) for row in noted(author)] == [(memory["id"], mended, True)]
    assert MEND not in session("--notes").briefing


def test_an_edit_updates_the_memory_and_a_deletion_archives_it(session, author, tmp_path):
    old = "# Memory\n- The office plant is called Fern.\n"
    Laptop(tmp_path, "", "").note(old)
    write_in_a_turn(session("--notes"), "Look around.", {"MEMORY.md": f"{old}- The exporter listens on port 9104.\n"})
    [memory] = noted(author)

    write_in_a_turn(session("--notes"), "It moved.", {"MEMORY.md": f"{old}- The exporter listens on port 9200.\n"})
    assert [(row["id"], row["text"]) for row in noted(author)] == [(memory["id"], "The exporter listens on port 9200.")]

    write_in_a_turn(session("--notes"), "It is gone.", {"MEMORY.md": old})
    assert (noted(author), [row["id"] for row in noted(author, "--status", "archived")]) == ([], [memory["id"]])


def test_a_note_that_repeats_a_retracted_entry_is_named_until_it_is_removed(session, reviewer, submitted, publish):
    wrong = "When replication stops on an error, skip that event."
    entry = publish(submitted(title="Stuck replicas", body=wrong))
    first = session("--notes")
    assert wrong in first.briefing
    write_in_a_turn(first, "Carry on.", {"MEMORY.md": f"- {wrong}\n"})

    reviewer("knowledge", "retract", entry, "--reason", "It loses data.", "--yes")

    second = session("--notes")
    assert f'memory/MEMORY.md", the note "{wrong}" repeats entry {entry}' in second.briefing
    write_in_a_turn(second, "Carry on.", {"MEMORY.md": "# Memory\n"})
    assert MEND not in session("--notes").briefing


def test_someone_who_connected_earlier_sends_no_note_until_they_connect_again_and_then_no_old_one(session, author):
    old = "- The exporter listens on port 9104.\n"
    write_in_a_turn(session(), "Look around.", {"MEMORY.md": old}, flags=())
    assert noted(author) == []

    write_in_a_turn(session("--notes"), "Look again.", {"MEMORY.md": f"{old}- Backups go to tape.\n"})
    assert [row["text"] for row in noted(author)] == ["Backups go to tape."]
