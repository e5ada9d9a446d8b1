"""`connect` and the agent's own notes."""

import json
import re

import pytest

from tests.client.homes import contents, move_in, write
from tests.client.hooks.laptop import Laptop

CLAUDES = "~/.claude/projects/*/memory/*.md"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, stranger):
    return move_in(tmp_path, monkeypatch)


@pytest.fixture
def project(home):
    """Claude Code's folder for a repository, with a note in it."""
    (home / "kiln/.git").mkdir(parents=True)
    write(home / ".claude.json", json.dumps({"projects": {str(home / "kiln"): {}}}))
    folder = home / ".claude/projects" / re.sub("[^a-zA-Z0-9]", "-", str(home / "kiln"))
    write(folder / "memory/MEMORY.md", "- The kiln listens on port 7412.\n")
    return folder


def commands(home):
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    return {groups[0]["hooks"][0]["command"].partition(" hook ")[2] for groups in hooks.values()}


def memories(author):
    return {row["text"]: row for row in author.rows("memory", "list")}


def test_it_says_what_will_be_read_and_with_no_terminal_imports_nothing(author, home, project):
    before = contents(home)
    assert CLAUDES in author("connect", "claude", "--dry-run", "--import-notes").stdout
    assert contents(home) == before

    assert author.json("connect", "claude")["notes"] == {"read": [CLAUDES], "imported": None}
    assert (commands(home), memories(author)) == ({"claude --notes"}, {})
    assert author.json("connect", "cursor")["notes"]["read"] == []


def test_an_earlier_connection_is_enrolled_by_connecting_again_and_a_no_is_remembered(author, home):
    author("connect", "claude")
    path = home / ".claude/settings.json"
    write(path, path.read_text().replace("--notes", "--context env=test"))

    author("connect", "claude")
    assert commands(home) == {"claude --notes --context env=test"}
    author("connect", "claude", "--no-notes")
    assert author.json("connect", "claude")["notes"]["read"] == []
    assert commands(home) == {"claude --context env=test"}
    author("connect", "claude", "--notes")
    assert commands(home) == {"claude --notes --context env=test"}


def test_at_a_terminal_it_offers_the_import_and_the_hooks_follow_on_from_it(author, home, project):
    write(home / ".claude/projects/-gone/memory/MEMORY.md", "- The loom is slow.\n")
    author("connect", "claude", types="n\n")
    assert memories(author) == {}

    assert "Notes imported: 2." in author("connect", "claude", types="y\n").stdout
    assert author.json("connect", "claude", "--import-notes")["notes"]["imported"] == 0
    before = memories(author)
    assert {text: row["context"] for text, row in before.items()} == {
        "The kiln listens on port 7412.": {"project": "kiln"},
        "The loom is slow.": {"project": "gone"},
    }

    laptop = Laptop(project, "", "")
    laptop.note("- The kiln listens on port 7500.\n")
    laptop.hook("Stop", "--notes", cwd=str(home / "kiln"))
    assert memories(author)["The kiln listens on port 7500."]["id"] == before["The kiln listens on port 7412."]["id"]


def test_what_was_written_while_they_were_left_out_is_not_sent_afterwards(author, project):
    laptop = Laptop(project, "", "")
    author("connect", "claude")
    laptop.brief("--notes")
    author("connect", "claude", "--no-notes")
    laptop.note("- Written meanwhile.\n", "meanwhile.md")
    author("connect", "claude", "--notes")
    laptop.brief("--notes")
    laptop.note("- Written afterwards.\n", "afterwards.md")
    laptop.hook("Stop", "--notes")

    assert list(memories(author)) == ["Written afterwards."]


def test_openclaws_notes_are_brought_up_to_date_by_each_import(author, home):
    workspace = home / ".openclaw/workspace"
    write(workspace / "MEMORY.md", "- Billing deploys on Tuesdays. <!-- importance: 7 -->\n")
    daily = write(workspace / "memory/2026-12-01.md", "- Restarted db-03.\n")
    for name in ("DREAMS.md", "memory/imports/codex/MEMORY.md"):
        write(workspace / name, "- Not its own note.\n")

    assert author.json("connect", "openclaw", "--import-notes")["notes"] == {"read": [], "imported": 2}
    daily.unlink()
    author("connect", "openclaw", "--import-notes")

    assert [(text, row["agent"]["name"]) for text, row in memories(author).items()] == [
        ("Billing deploys on Tuesdays.", "openclaw")
    ]
