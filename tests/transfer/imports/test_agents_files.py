"""Notes in Markdown, as OpenClaw, Claude Code and people keep them."""

from datetime import date

import pytest

from tests.transfer.imports.steps import fields_in, found_in, problems_in, texts_in

MEMORY = """\
# MEMORY.md - Long-Term Memory

## kiln

- Listens on 7412 <!-- importance: 7 --> <!-- project: kiln --> <!-- trigger: ports, firewall -->
- Restart in this order:
  - the workers
    1. drain first
  - the web process

### 2026-03-01 Lock pile-up

On the test instance only:

- [临时] 跳过快照
- [temp] raise the timeout

## 数据库

主从延迟先看 binlog。

```sql
SHOW REPLICA STATUS;
```
"""
UNDER = "kiln › Lock pile-up › On the test instance only"
MEANT = [
    {"text": "kiln: Listens on 7412", "context": {"project": "kiln"}, "tags": ["ports", "firewall"]},
    {"text": "kiln: Restart in this order:\n- the workers\n  1. drain first\n- the web process"},
    {"text": f"{UNDER}: [临时] 跳过快照", "temporary": True, "occurred_at": date(2026, 3, 1)},
    {"text": f"{UNDER}: [temp] raise the timeout", "temporary": True, "occurred_at": date(2026, 3, 1)},
    {"text": "数据库：主从延迟先看 binlog。\n\n```sql\nSHOW REPLICA STATUS;\n```"},
]


@pytest.mark.parametrize(
    "content",
    [
        MEMORY,
        MEMORY.replace("\n", "\r\n").encode("utf-8-sig"),
        MEMORY.encode("utf-16"),
        MEMORY.encode("gb18030"),
        MEMORY.replace("\n- ", "\n* "),
        MEMORY.replace("\n- ", "\n• "),
        MEMORY.replace("\n", " \n"),
        *(MEMORY.replace("2026-03-01", day) for day in ("2026/3/1", "2026年3月1日", "1 Mar 2026")),
    ],
    ids=range(10),
)
def test_a_list_becomes_a_memory_an_item_with_its_heading_nested_lines_and_date(content):
    assert fields_in("workspace/MEMORY.md", content) == [{"kind": "fact", **each} for each in MEANT]


def test_each_item_knows_its_line():
    assert [each.location.line for each in found_in("MEMORY.md", f"---\ntags: x\n---\n{MEMORY}")] == [8, 9, 18, 19, 23]


@pytest.mark.parametrize("name", ["memory/2026-01-31.md", "memory/2026-01-31-standup.md"])
def test_a_daily_note_takes_its_date_from_its_name_unless_an_item_has_its_own(name):
    found = fields_in(name, "# 2026-01-31 (Saturday)\n\nMoved the cron job.\n\n- 2026-01-29: the disk filled up")

    assert found == [
        {"text": "Moved the cron job.", "occurred_at": date(2026, 1, 31)},
        {"text": "2026-01-29: the disk filled up", "occurred_at": date(2026, 1, 29)},
    ]


def test_an_ambiguous_date_in_a_heading_stays_text_and_is_named():
    [row] = found_in("MEMORY.md", "## 03/04/2027\n- The disk filled up")

    assert (row.fields["text"], row.fields.get("occurred_at")) == ("03/04/2027: The disk filled up", None)
    assert "ambiguous" in row.remark


USER = """\
# USER.md
<!-- observed: 2026-01-31 | status: superseded -->
- Prefers long answers.

<!-- observed: 2026-02-10 | status: active -->
- Prefers short answers.
"""


def test_a_users_preferences_have_their_dates_and_a_superseded_one_is_left_out():
    old, new = found_in("USER.md", USER)

    assert "superseded" in old.reason
    assert [new.fields[name] for name in ("text", "kind", "occurred_at")] == [
        "Prefers short answers.",
        "preference",
        date(2026, 2, 10),
    ]


def test_another_persons_preferences_do_not_become_the_importers():
    [fields] = fields_in("users/oncall/USER.md", "- Prefers short answers.")

    assert (fields["text"], fields["kind"]) == ("oncall: Prefers short answers.", "profile")


def test_persona_files():
    name, avatar = found_in("IDENTITY.md", "# IDENTITY.md - Who Am I?\n- **Name:** Kiln\n- **Avatar:**\n  _(a path)_")

    assert (name.fields["text"], name.fields["tags"]) == ("**Name:** Kiln", ["persona"])
    assert "not been filled in" in avatar.reason
    assert texts_in("SOUL.md", "## Tone\n\nBe brief.\n\nAsk before deleting.") == [
        "Tone: Be brief.",
        "Tone: Ask before deleting.",
    ]


def test_openclaws_copies_of_other_agents_memories_are_left_out():
    assert "Import the original" in problems_in("memory/imports/claude/MEMORY.md", "- A note")[0][1]


@pytest.mark.parametrize(
    "keys",
    [
        "type: feedback\nmodified: 2026-11-02\noriginSessionId: s-1",
        "metadata:\n  type: feedback\n  modified: 2026-11-02\n  originSessionId: s-1",
    ],
)
def test_claude_codes_auto_memory(keys):
    note = f"---\nname: real-db\ndescription: Tests: use a real database\n{keys}\n---\n\n- No mocks.\n- They hid a bug."

    assert fields_in("memory/testing.md", note) == [
        {
            "text": "Tests: use a real database\n\n- No mocks.\n- They hid a bug.",
            "kind": "correction",
            "occurred_at": date(2026, 11, 2),
            "session": "s-1",
        }
    ]


def test_its_index_only_points_at_the_memories():
    pointer, note = found_in("memory/MEMORY.md", "- [Real database](testing.md) — no mocks\n- The build needs Go 1.22")

    assert "testing.md" in pointer.reason
    assert note.fields["text"] == "The build needs Go 1.22"


@pytest.mark.parametrize("name", ["CLAUDE.md", "repo/AGENTS.md"])
def test_instructions_are_lasting_notes_in_memory_and_one_entry_in_a_collection(name):
    text = "# kiln\n\n## Tests\n\n1. Start Postgres.\n2. Run `make test`.\n"

    assert fields_in(name, text) == [
        {"text": "kiln › Tests: 1. Start Postgres.", "layer": "semantic"},
        {"text": "kiln › Tests: 2. Run `make test`.", "layer": "semantic"},
    ]
    assert fields_in(name, text, to_memory=False) == [{"title": "kiln", "text": text.removeprefix("# kiln").strip()}]


def test_a_skill_is_one_procedure():
    skill = "---\nname: drain-node\ndescription: Use before a reboot.\nallowed-tools: Bash\n---\n- Cordon.\n- Drain."
    meant = {"kind": "procedure", "text": "Use before a reboot.\n\n- Cordon.\n- Drain."}

    assert fields_in("drain-node/SKILL.md", skill) == [meant]
    assert fields_in("drain-node/SKILL.md", skill, to_memory=False) == [{**meant, "title": "drain-node"}]


def test_any_other_file_is_cut_up_only_if_it_is_a_list():
    runbook = "# Disk full\n\nIt fills at night.\n\n1. Find the logs.\n2. Delete them."

    assert texts_in("disk.md", runbook) == [runbook]
    assert texts_in("notes.txt", "- kiln uses Redis\n- loom uses Postgres") == ["kiln uses Redis", "loom uses Postgres"]


def test_the_conditions_of_a_file_go_with_each_of_its_items():
    found = fields_in("notes.md", "---\napplies_when: env=test\n---\n- Skip the snapshot.\n- Drop the index.")

    assert [fields["applies_when"] for fields in found] == [["env=test"], ["env=test"]]


@pytest.mark.parametrize(
    ("heading", "meant"),
    [
        ("[temp] 2026-03-01", {"text": "[temp]: no deploys", "temporary": True, "occurred_at": date(2026, 3, 1)}),
        ("kiln [临时]", {"text": "kiln [临时]: no deploys", "temporary": True}),
        ("Freeze until 2027-03-01", {"text": "Freeze until 2027-03-01: no deploys"}),
        ("2027年3月1日之前", {"text": "2027年3月1日之前：no deploys"}),
        ("Friday", {"text": "Friday: no deploys"}),
        ("Sunday, 2026-03-01", {"text": "no deploys", "occurred_at": date(2026, 3, 1)}),
        ("README.md on main only", {"text": "README.md on main only: no deploys"}),
    ],
)
def test_a_heading_keeps_what_it_says(heading, meant):
    assert fields_in("MEMORY.md", f"## {heading}\n- no deploys") == [{"kind": "fact", **meant}]


def test_a_skill_may_say_that_it_runs_in_a_fork():
    assert texts_in("SKILL.md", "---\nname: drain\ncontext: fork\n---\nDrain it.") == ["Drain it."]


def test_colour_codes_do_not_hide_a_bullet():
    assert texts_in("MEMORY.md", "- One.\n\x1b[32m- Two.\x1b[0m\n") == ["One.", "Two."]
