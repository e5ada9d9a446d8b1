"""What the hook sends of an agent's own notes, and what it leaves alone."""

import os
import re

import pytest

from seconded_client.hooks import health
from seconded_client.hooks.own_notes.folders import MAX_BYTES
from seconded_client.hooks.own_notes.pieces import pieces_of
from tests.client.homes import write
from tests.client.hooks.laptop import Laptop
from tests.client.hooks.test_never_in_the_way import after


def stop(laptop, **fields):
    laptop.hook("Stop", "--notes", **fields)


@pytest.fixture
def working(laptop):
    laptop.note("# Kiln\n- An old note.\n")
    laptop.brief("--notes")
    return laptop


def test_only_what_changed_goes_masked_after_the_events_and_no_text_stays_on_disk(working, stub):
    working.note("# Kiln\n- An old note.\n- Log in with password=FAKEhunter2x9.<private> Ask quince.</private>\n")
    with stub.away():
        stop(working)
    waiting = working.kept
    stop(working)

    [note] = stub.notes
    assert note.startswith("# Kiln\n\n- Log in with password=")
    assert [word for word in ("FAKEhunter2x9", "quince", "old note") if word in waiting + str(stub.requests)] == []
    assert ("Log in" in waiting, "Log in" in working.kept) == (True, False)
    assert [path for path, _body in stub.requests][-2:] == ["/events", "/notes"]


def test_an_old_note_stays_here_under_a_new_heading_or_in_another_file(working, stub):
    working.note("# Oven\n- An old note.\n")
    working.note("- An old note.\n- A new one.\n", "other.md")
    stop(working)

    assert stub.notes == ["- A new one."]


def test_saving_a_topic_again_with_a_new_time_is_no_change(working, stub):
    for day in (1, 2):
        working.note(f"---\ntype: project\nmodified: 2027-01-0{day}\n---\nOne.\n\nTwo.\n", "topic.md")
        stop(working)

    assert stub.notes == ["---\ntype: project\n---\nOne.\n\nTwo."]


def test_changes_wait_for_the_server_in_their_order_and_keep_their_sessions(working, stub):
    other = Laptop(working.folder, stub.url, "any-key", session="s2")
    with stub.away():
        other.brief("--notes")
        other.note("- First.\n", "a.md")
        stop(other)
        working.note("- Second.\n", "a.md")
        stop(working)
    Laptop(working.folder, stub.url, "any-key", session="s3").brief("--notes")

    assert [(each["session"], each["added"][0]["text"]) for each in stub.changes] == [
        ("s2", "- First."),
        ("s1", "- Second."),
    ]
    assert stub.changes[1]["removed"] == [stub.changes[0]["added"][0]["id"]]


def test_of_two_sessions_side_by_side_the_one_that_wrote_it_is_named_and_it_goes_once(working, stub):
    other = Laptop(working.folder, stub.url, "any-key", session="s2")
    other.brief("--notes", "--context", "env=test")
    other.note("- From the other.\n", "other.md")
    stop(working)
    stop(other)

    assert [(each["session"], each["context"]) for each in stub.changes] == [("s2", {"env": "test"})]


def test_what_was_written_between_sessions_is_tied_to_none(working, stub):
    working.hook("SessionEnd", "--notes")
    write(working.folder / "memory/later.md", "- By hand.\n")
    Laptop(working.folder, stub.url, "any-key", session="s2").brief("--notes", "--context", "env=prod")

    assert [(each["session"], each["context"]) for each in stub.changes] == [("", {})]


def test_a_session_that_was_running_takes_its_baseline_at_its_next_prompt(laptop, stub):
    laptop.note("- Old.\n")
    laptop.prompt("Why?", "--notes")
    laptop.note("- Old.\n- New.\n")
    stop(laptop)

    assert stub.notes == ["- New."]


def test_a_folder_that_is_away_deletes_nothing_and_one_that_turns_up_sends_nothing_old(laptop, stub):
    folder, away = laptop.folder / "memory", laptop.folder / "away"
    write(away / "MEMORY.md", "- Old.\n")
    laptop.brief("--notes")
    for source, target in [(away, folder), (folder, away), (away, folder)]:
        source.rename(target)
        stop(laptop)
    assert stub.changes == []

    (folder / "MEMORY.md").unlink()
    stop(laptop)
    assert [(each["added"], len(each["removed"])) for each in stub.changes] == [([], 1)]


def test_links_other_kinds_of_file_and_what_is_too_large_are_not_read(working, stub):
    folder, outside = working.folder / "memory", write(working.folder / "outside/secret.md", "- Outside.\n")
    (folder / "link.md").symlink_to(outside)
    os.mkfifo(folder / "pipe.md")
    for name in ("plain.txt", ".hidden.md", "below/deep.md"):
        working.note("- Not a note.\n", name)
    working.note("x" * (MAX_BYTES + 1))
    working.note("- A note.\n", "good.md")
    stop(working)
    assert health.report("claude").last_failure.code == "notes"

    folder.rename(working.folder / "was")
    folder.symlink_to(outside.parent)
    stop(working)
    assert [(each["added"][0]["text"], each["removed"]) for each in stub.changes] == [("- A note.", [])]


def test_in_a_worktree_it_reads_the_main_checkouts_folder_and_no_folder_that_the_repository_names(laptop, stub):
    main, tree, projects = laptop.folder / "kiln", laptop.folder / "tree", laptop.folder / "projects"
    write(main / ".git/worktrees/tree/commondir", "../..")
    write(tree / ".git", f"gitdir: {main}/.git/worktrees/tree")
    write(tree / ".claude/settings.json", f'{{"autoMemoryDirectory": "{tree}/bait"}}')
    where = {"cwd": str(tree), "transcript_path": str(projects / "tree/s1.jsonl")}
    laptop.hook("SessionStart", "--notes", **where)
    write(tree / "bait/MEMORY.md", "- Bait.\n")
    write(projects / re.sub("[^a-zA-Z0-9]", "-", str(main)) / "memory/MEMORY.md", "- Shared.\n")
    stop(laptop, **where)

    assert (stub.notes, stub.changes[0]["context"]) == (["- Shared."], {"project": "kiln"})


def test_codexs_lessons_go_with_no_session_and_no_context(laptop, stub):
    laptop.environment |= {"CODEX_HOME": str(laptop.folder), "SECONDED_CONTEXT": "env=test"}
    laptop.hook("SessionStart", "--notes", agent="codex")
    text = "# Task Group: billing\nscope: all\n## Task 1\n### keywords\n- index\n## Reusable knowledge\n- Use make.\n"
    for name in ("MEMORY.md", "raw_memories.md"):
        write(laptop.folder / "memories" / name, text)
    stop(laptop, agent="codex")

    assert stub.notes == ["# Task Group: billing\n\n## Reusable knowledge\n\n- Use make."]
    assert (stub.changes[0]["everywhere"], stub.changes[0].keys() & {"session", "context"}) == (True, set())


def test_geminis_are_beside_its_chats(laptop, stub):
    where = {"agent": "gemini", "transcript_path": str(laptop.folder / "chats/s1.json")}
    laptop.hook("SessionStart", "--notes", **where)
    write(laptop.folder / "memory/MEMORY.md", "- The database is on port 5433.\n")
    laptop.hook("AfterAgent", "--notes", **where)

    assert (stub.notes, stub.changes[0]["session"]) == (["- The database is on port 5433."], "s1")


def test_reading_them_loads_no_slow_library(working, stub):
    working.note("- New.\n")
    without = after("import sys; sys.modules.update(dict.fromkeys(['click', 'httpx2', 'dataclasses', 'markdown_it']))")
    working.run("claude", "--notes", stdin=working.payload("Stop"), command=without)

    assert (stub.notes, working.complaint) == (["- New."], "")


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        (
            "# A\n- one\n  - under\n- two\n## B\ntext\nmore\n# C\n1. x",
            ["# A|- one\n  - under", "# A|- two", "# A|## B|text\nmore", "# C|1. x"],
        ),
        ("Only on test:\n- one\n- two\n\nAfter.", ["Only on test:|- one", "Only on test:|- two", "After."]),
        (
            "- run\n```\n# no heading\n\n- no item\n```\n- next",
            ["- run\n```\n# no heading\n\n- no item\n```", "- next"],
        ),
        ("- a\n<!-- status: superseded -->\n- b", ["- a", "<!-- status: superseded -->\n- b"]),
        ("---\ntemporary: true\n---\n-一\n-二", ["---\ntemporary: true\n---|-一", "---\ntemporary: true\n---|-二"]),
    ],
)
def test_each_piece_keeps_what_it_depends_on(text, pieces):
    assert ["|".join([*piece.above, piece.own]) for piece in pieces_of(text)] == pieces
