from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transfer.imports.formats.contents import Unreadable
from transfer.imports.formats.decoding import decode
from transfer.imports.formats.markdown import Document, read_markdown

quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def read(text):
    return read_markdown("runbooks/lock-waits.md", decode(text.encode()))


def with_front_matter(block):
    return read(f"---\n{block}\n---\nSnapshot first.\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_whole_document_saved_on_windows(encoding):
    text = """\
---
Title: 锁等待
KIND: Procedure
tags: [mysql, 锁]
Applies When:
  - mysql>=8.0
  - the replica is idle
not-when: env=prod
expiresAt: 2027-03-01
weight: 20
---

# 锁等待

先查看等待链。
"""

    assert read_markdown("locks.md", decode(text.replace("\n", "\r\n").encode(encoding))) == Document(
        title="锁等待",
        body="先查看等待链。",
        kind="procedure",
        tags=("mysql", "锁"),
        applies_when=("mysql>=8.0", "the replica is idle"),
        not_when=("env=prod",),
        expires_at=date(2027, 3, 1),
    )


@pytest.mark.parametrize(
    ("text", "title", "body"),
    [
        ("Text", "lock-waits", "Text"),
        ("\n# Locks in `C#` #\n\nText", "Locks in C#", "Text"),
        ("Locks\n=====\nText", "Locks", "Text"),
        ("#\u3000锁等待\nText", "锁等待", "Text"),
        ("Intro\n\n# Locks\nText", "Locks", "Intro\n\n# Locks\nText"),
        ("## Cause\nText", "lock-waits", "## Cause\nText"),
        ("```\n# a comment\n```", "lock-waits", "```\n# a comment\n```"),
        ("# Locks\n\n    SHOW LOCKS", "Locks", "    SHOW LOCKS"),
        ("---\ntitle: Lock waits\n---\n# Lock Waits\nText", "Lock waits", "Text"),
        ("---\ntitle: Lock waits\n---\n# LockWaits\nText", "Lock waits", "# LockWaits\nText"),
        ("---\ntitle:\n---\n# Locks\nText", "Locks", "Text"),
        ("---\ntitle: No\n...\nText", "No", "Text"),
        ("---\n---\nText", "lock-waits", "Text"),
        ("---\ntitle:\tLocks\n---\nText\n\n---\nMore", "Locks", "Text\n\n---\nMore"),
    ],
)
def test_where_the_title_comes_from(text, title, body):
    assert read(text) == Document(title, body)


@pytest.mark.parametrize(
    "text",
    ["---\nJust a remark.\n---\nText", "---\n- one\n- two\n---\nText", "---\nNote: a: b\n---\nText", "---\nText"],
)
def test_a_leading_block_that_is_not_front_matter_stays_as_text(text):
    assert read(text).body == text


def test_what_other_tools_put_in_front_matter_is_ignored():
    document = with_front_matter("kind: Deployment\nmetadata: {labels: [a]}\ndescription: Daily, not when busy")

    assert document == Document("lock-waits", "Snapshot first.")


@pytest.mark.parametrize("value", ["[8.10, no]", "8.10, no", "8.10，no、no", "\n- 8.10\n- no\n-"])
def test_tags_are_a_list_or_one_string_and_are_not_retyped(value):
    assert with_front_matter(f"tags: {value}").tags == ("8.10", "no")


@pytest.mark.parametrize(
    ("value", "lines"),
    [
        ("", ()),
        ("null", ()),
        ("env=test, mysql>=8.0", ("env=test", "mysql>=8.0")),
        ("\n  env=test\n  mysql>=8.0", ("env=test", "mysql>=8.0")),
        ("|\n  env=test\n  the replica is idle", ("env=test", "the replica is idle")),
        ("at night, if lag>5", ("at night, if lag>5",)),
        ("{env: test, mysql: 8.10}", ("env=test", "mysql=8.10")),
        ("{env: [test, staging], mysql: '>=8.0'}", ("env=test|staging", "mysql>=8.0")),
        ("\n  - env: test\n  - only if: the replica is idle", ("env=test", "only if: the replica is idle")),
        ("env=test\napplies-when: mysql>=8.0", ("env=test", "mysql>=8.0")),
    ],
)
def test_conditions_are_kept_however_they_are_written(value, lines):
    assert with_front_matter(f"applies_when: {value}").applies_when == lines


@pytest.mark.parametrize(
    ("block", "line"),
    [
        ("title: Locks: a guide\napplies_when: env=test", 2),
        ("title: Locks\nnot_when:\n  mysql: >=8.0", 4),
        ("not_when:\n  env: !=prod", 3),
        ("not_when:\n  env:", 3),
        ("not_when:\n  db: {mysql: 8}", 3),
        ("applies_when：env=test", 2),
        ("applies_when:env=test", 2),
        ("适用条件：env=test", 2),
        ("title: Locks\nmetadata:\n  applies_when: env=test", 4),
        ("metadata: {not_when: env=prod}", 2),
        ("title: Locks: a guide\nexpires_at: 2027-03-01", 2),
        ("expires_at: 2027-03-01\nexpires: 2028-03-01", 3),
    ],
)
def test_limits_that_cannot_be_read_are_refused_with_their_line(block, line):
    with pytest.raises(Unreadable, match=rf"[Ll]ine {line}\b"):
        with_front_matter(block)


def test_front_matter_with_conditions_must_be_closed():
    with pytest.raises(Unreadable, match="never closed"):
        read("---\napplies_when: env=test\n\nSnapshot first.")


def test_a_plain_alias_is_followed():
    assert with_front_matter("risky: &risky [env=prod]\nnot_when: *risky").not_when == ("env=prod",)


@pytest.mark.parametrize(
    "block",
    [
        "a0: &a0 [x]\n" + "\n".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(9)),
        "tags: " + "[" * 5_000 + "]" * 5_000,
        "tags:\n" + "- x\n" * 200_000,
    ],
    ids=["aliases", "nesting", "length"],
)
def test_front_matter_built_to_exhaust_the_server_is_refused(block):
    with pytest.raises(Unreadable, match="Keep to plain keys and lists"):
        with_front_matter(block)


@pytest.mark.parametrize(
    ("text", "cause"), [("", "empty"), ("\ufeff \n", "empty"), ("# Locks\n", "no text"), ("---\na: b\n---", "no text")]
)
def test_a_file_needs_a_body(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("", None),
        ("2027-03-01", date(2027, 3, 1)),
        ("2027/3/1", date(2027, 3, 1)),
        ("２０２７年3月1日", date(2027, 3, 1)),
        ("1 Mar 2027", date(2027, 3, 1)),
        ("March 1st, 2027", date(2027, 3, 1)),
        ("25/03/2027", date(2027, 3, 25)),
        ("03/25/2027", date(2027, 3, 25)),
        ("03/03/2027", date(2027, 3, 3)),
        ("2027-03-01T00:30+08:00", datetime(2027, 2, 28, 16, 30, tzinfo=UTC)),
        ("2027-03-01 09:00:00Z", datetime(2027, 3, 1, 9, tzinfo=UTC)),
        ("2027/3/1 9:00", datetime.fromisoformat("2027-03-01T09:00")),
    ],
)
def test_expiry_dates_as_people_write_them(value, expected):
    assert with_front_matter(f"expires_at: {value}").expires_at == expected


@pytest.mark.parametrize(
    ("value", "cause"),
    [("03/04/2027", "ambiguous"), ("2027-02-30", "not a date"), ("1 Foo 2027", "not a date"), ("soon", "not a date")],
)
def test_a_date_is_never_guessed(value, cause):
    with pytest.raises(Unreadable, match=f"Line 2: .*{value}.* {cause}"):
        with_front_matter(f"expires_at: {value}")


SCRAPS = ["title: ", "tags: ", "expires: ", "- ", "&a ", "*a", r"\0", r"\ud800", r"\Uffffffff", *"x \n\t[]{}\"'!|>#?:%"]


@quick
@given(st.lists(st.sampled_from(SCRAPS), max_size=8).map("".join))
def test_whatever_stands_above_a_condition_it_is_read_or_the_file_is_refused(scraps):
    try:
        document = with_front_matter(f"{scraps}\nnot_when: env=prod")
    except Unreadable:
        return

    assert document.not_when == ("env=prod",)
    assert b"\0" not in document.title.encode()


@pytest.mark.parametrize(
    "block", ["title: Kiln: restart\nvalid_until: 2027-01-15", "有效期至：2027-01-15\n条件：env=test"]
)
def test_broken_front_matter_is_refused_whatever_its_limits_are_called(block):
    with pytest.raises(Unreadable, match="cannot be read as YAML"):
        read(f"---\n{block}\n---\nRestart it.")
