import re
import shlex
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from seconded_client import Client
from seconded_client.cli.commands.promotion import front_matter
from tests.client.shell import words

REPLACE = "import pathlib, sys; f = pathlib.Path(sys.argv[3]); f.write_text(f.read_text().replace(*sys.argv[1:3]))"


def replacing(shell, old, new):
    """The same shell, with an editor that makes one change."""
    return shell.given(EDITOR=shlex.join([sys.executable, "-X", "utf8", "-c", REPLACE, old, new]))


def kept_file(result):
    return Path(re.search(r"--file (\S+)", result.stderr)[1])


def test_a_draft_survives_being_written_out_and_read_back():
    draft = {
        "title": "8.10: 锁 #1",
        "tags": ["no", "null"],
        "applies_when": ["mysql>=8.0"],
        "not_when": [],
        "expires_at": "2999-01-01T00:00:00Z",
        "revision": 3,
        "body": "One.\n\n---\n\nTwo.",
    }

    assert front_matter.parse(front_matter.compose(draft, "A remark\n---\n")) == draft


def test_triggers_come_by_option_and_by_editor(author, submitted):
    promotion = submitted("--trigger", "command:redis-cli flushall", "--ask-first")
    assert "command:redis-cli flushall ask first yes" in words(author("promotion", "show", promotion).stdout)

    edited = replacing(author, "command:redis-cli flushall", "path: cache/**").json("promotion", "edit", promotion)
    assert (edited["triggers"], edited["ask_first"]) == (["path:cache/**"], True)

    cleared = author.json("promotion", "edit", promotion, "--trigger", "", "--no-ask-first")
    assert (cleared["triggers"], cleared["ask_first"]) == ([], False)


def test_the_editor_changes_fields_and_text(author, submitted):
    promotion = submitted("--tag", "backup")

    edited = replacing(author, "not_when: []", "not_when: [env=test]").json("promotion", "edit", promotion)

    assert (edited["revision"], edited["not_when"], edited["tags"]) == (2, ["env=test"], ["backup"])
    assert "saved nothing" in author.given(EDITOR="true").error("promotion", "edit", promotion)
    assert "no terminal" in author("promotion", "edit", promotion, exits=2).stderr


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [("kind: [case", "not valid YAML"), ("kind: essay", "not a valid choice"), ("knd: case", "unknown field")],
)
def test_what_was_typed_is_kept_and_can_be_mended(author, submitted, mistake, complaint):
    promotion = submitted()

    result = replacing(author, "kind: standard", mistake)("promotion", "edit", promotion, exits=1)

    assert complaint in result.stderr
    kept = kept_file(result)
    kept.write_text(kept.read_text().replace(mistake, "kind: case"))
    assert author.json("promotion", "edit", promotion, "--file", kept)["kind"] == "case"


def test_a_kept_file_does_not_overwrite_a_later_edit_unasked(author, reviewer, submitted):
    promotion = submitted()
    kept = kept_file(replacing(author, "title: Snapshots", "title:")("promotion", "edit", promotion, exits=1))
    reviewer("promotion", "edit", promotion, "--body", "Take two snapshots.")

    mended = ["promotion", "edit", promotion, "--file", kept, "--title", "Backups"]
    assert "Read revision 2" in author.error(*mended)
    assert author.json(*mended, "--revision", 2)["revision"] == 3


def test_a_draft_comes_from_a_file_and_its_excerpt_is_narrowed_later(author, tmp_path):
    memory = author.json("remember", "Drain the node first. I forgot twice.")["id"][:8]
    (tmp_path / "drain.md").write_text("---\ntitle: Draining\ntags: [nodes]\n---\nDrain the node first.\n")
    draft = author.json("promotion", "create", memory, "--file", tmp_path / "drain.md")

    edited = author.json("promotion", "edit", draft["id"], "--excerpt", f"{memory}=Drain the node first.")

    assert (edited["title"], edited["tags"]) == ("Draining", ["nodes"])
    assert edited["sources"][0]["excerpt"] == "Drain the node first."


def test_a_change_that_was_overtaken_is_rebased(author, submitted, publish):
    entry = publish(submitted())
    slow = author.json("promotion", "create", "--entry", entry[:8], "--title", "Snapshot first")["id"]
    publish(submitted("--entry", entry, body="Take a snapshot before a migration, and test it."))
    assert "version 2" in author.error("promotion", "submit", slow, "--revision", 1)

    # The editor is shown the newer text, so this mistake can be made only if it is there.
    missed = "# +Take a snapshot before a migration, and test it."
    assert (
        "unknown field" in replacing(author, missed, "seen: yes")("promotion", "edit", slow, "--rebase", exits=1).stderr
    )
    rebased = replacing(author, "migration.\n", "migration, and test it.\n").json("promotion", "edit", slow, "--rebase")

    assert (rebased["base_version"], rebased["body"]) == (2, "Take a snapshot before a migration, and test it.")
    author("promotion", "submit", slow, "--yes")
    publish(slow)
    assert len(author("knowledge", "versions", entry).stdout.splitlines()) == 4


def test_a_duplicate_becomes_a_change_to_its_entry(author, submitted, publish):
    entry = publish(submitted())

    aimed = author.json("promotion", "edit", submitted(), "--entry", entry)

    assert (aimed["entry"], aimed["base_version"]) == (entry, 1)
    assert [each["id"] for each in author.rows("promotion", "list", "--entry", entry, "--status", "in_review")] == [
        aimed["id"]
    ]


def test_a_trial_is_amended_one_term_at_a_time_and_then_widened(admin, agent, author, reviewer, submitted, publish):
    admin("team", "create", "DBA", "--member", "author@example.com")
    soon, later = (datetime.now(UTC).date() + timedelta(days=days) for days in (30, 60))
    assert "needs --trial-until" in author("promotion", "create", "--trial-when", "env=test", exits=2).stderr
    promotion = submitted("--trial-until", soon, "--trial-when", "env!=prod", "--trial-team", "DBA")

    assert replacing(author, "- DBA", "- DBA ").json("promotion", "edit", promotion)["revision"] == 1
    before = replacing(author, "env!=prod", "env=test").json("promotion", "edit", promotion)["trial"]
    after = author.json("promotion", "edit", promotion, "--trial-until", later)["trial"]
    assert after["until"] > before["until"]
    assert after["teams"] == before["teams"]
    assert "trial when env=test trial teams DBA" in words(reviewer("promotion", "sign-off", promotion, exits=1).stdout)

    entry = publish(promotion)[:8]
    assert "trial when env=test trial teams DBA" in words(author("knowledge", "show", entry).stdout)
    assert "once a pack has served it" in agent("knowledge", "show", entry).stdout
    publish(submitted("--entry", entry, "--no-trial"))
    assert author.json("knowledge", "show", entry)["status"] == "active"


def while_a_colleague_saves(shell, colleague, promotion, body, old, new):
    """The same shell, with an editor that is still open when the colleague saves."""
    save = "from seconded_client import Client; url, key, path, body = sys.argv[4:]"
    save += "; Client(url, key).patch(path, {'revision': 1, 'body': body, 'not_when': ['env=prod']})"
    theirs = [colleague.url, colleague.key, f"/promotions/{promotion}", body]
    script = f"import sys; sys.argv.insert(3, sys.argv.pop()); {REPLACE}; {save}"
    return shell.given(EDITOR=shlex.join([sys.executable, "-c", script, old, new, *theirs]))


def test_what_a_colleague_saved_while_the_editor_was_open_is_merged(author, reviewer, submitted):
    promotion = submitted(body="Stop it.\n\nSize 20.")
    shell = while_a_colleague_saves(author, reviewer, promotion, "Stop it.\n\nSize 50.", "Stop", "Drain")

    merged = shell.json("promotion", "edit", promotion)

    assert (merged["revision"], merged["body"], merged["not_when"]) == (3, "Drain it.\n\nSize 50.", ["env=prod"])


def test_a_clash_with_it_is_shown_and_the_kept_file_has_the_rest_of_both(author, reviewer, submitted):
    promotion = submitted(body="Stop it.\n\nSize 20.")
    shell = while_a_colleague_saves(author, reviewer, promotion, "Drain it.\n\nSize 50.", "Size 20", "Size 80")

    result = shell("promotion", "edit", promotion, exits=1)
    assert "-Size 80. +Size 50." in words(result.stderr)
    again = ["promotion", "edit", promotion, "--file", kept_file(result)]
    assert "Read revision 2" in author.error(*again)

    settled = author.json(*again, "--revision", 2)
    assert (settled["body"], settled["not_when"]) == ("Drain it.\n\nSize 80.", ["env=prod"])


def test_a_list_that_changes_between_reading_and_writing_is_read_again(admin):
    with Client(admin.url, admin.key) as client:
        interruptions = [("lag", "delay")]

        def add_a_group(workspace):
            if interruptions:
                admin("synonym", "add", *interruptions.pop())
            return {"synonyms": [*workspace["synonyms"], ["pg", "postgres"]]}

        assert client.amend("/workspace", add_a_group)["synonyms"] == [["lag", "delay"], ["pg", "postgres"]]
