"""Triggers in front matter, in Cursor's rules, and in our own exports."""

import pytest

from governance.tenancy import workspace_scope
from memory.lessons import digest
from seconded_client.cli.uploads import UploadFinder
from tests.cast import tables_holding
from tests.transfer.imports.steps import actions, exported, fields_in, imported, preview, reasons, sign_all
from transfer.imports.models import Trace

FLUSH = "command:redis-cli flushall"


def rule(globs):
    return f"---\ndescription: Schema: how to change it\nglobs:{globs}\nalwaysApply: false\n---\nAdd a migration.\n"


@pytest.mark.parametrize(
    ("globs", "paths"),
    [
        (" *.sql,migrations/**", ["*.sql", "migrations/**"]),
        (" **/*.{ts,tsx}, /db/*.py  # and no more", ["**/*.ts", "**/*.tsx", "db/*.py"]),
        (' "db/**,!db/seeds/**"', ["db/**"]),
        (" [\"db/**\", '*.sql']", ["db/**", "*.sql"]),
        (' [\n  "db/**",\n  "*.sql"\n]', ["db/**", "*.sql"]),
        ('\n  - *.sql\n  - "db/**"', ["*.sql", "db/**"]),
        ("\n- db/**", ["db/**"]),
        (" ", []),
        (" []", []),
    ],
)
def test_a_cursor_rules_globs_become_path_triggers(globs, paths):
    [fields] = fields_in("schema.mdc", rule(globs), to_memory=False)

    assert fields.get("triggers", []) == [f"path:{each}" for each in paths]
    assert fields["text"] == "Schema: how to change it\n\nAdd a migration."


def test_a_rule_goes_to_review_with_them_and_a_change_of_globs_is_a_change(cast, author):
    [item] = imported(author, {"schema.mdc": rule(" migrations/**")})["items"]
    assert item["triggers"] == author.get(f"/promotions/{item['promotion']}")["triggers"] == ["path:migrations/**"]
    sign_all(cast)

    assert actions(preview(author, {"schema.mdc": rule(" migrations/**")})) == ["skip"]
    assert actions(preview(author, {"schema.mdc": rule(" db/**")})) == ["update"]
    assert "the limit is 50" in reasons(preview(author, {"all.mdc": rule(" " + "{a,b}" * 40)}))[0]


def test_a_rule_applies_to_the_project_that_holds_it(author):
    items = preview(author, {"api/.cursor/rules/db/a.mdc": rule(" db/**"), "rules/b.mdc": rule(" sql/**")})["items"]

    assert [each["applies_when"] for each in items] == [["project=api"], []]


def test_the_command_finds_a_rules_project_and_masks_its_secrets(tmp_path):
    folder = tmp_path / "api/.cursor/rules"
    folder.mkdir(parents=True)
    (folder / "schema.mdc").write_text(rule(" *.sql") + "password=FAKEpass123\n")

    [upload] = UploadFinder().uploads([folder])

    assert (upload.path, upload.project, upload.masked) == ("rules/schema.mdc", "api", ["rules/schema.mdc"])


def test_only_a_file_that_gives_triggers_has_any(author):
    files = {
        "a.md": "---\ntriggers:\n  - command: redis-cli flushall\n  - path:cache/**\nask_first: yes\n---\nSessions.",
        "runbook.md": "Run `git status`. Never run `redis-cli flushall`.",
        "SKILL.md": "---\nname: deploy\ntriggers: [deploy, release]\n---\nTag it first.",
        "typo.md": "---\ntriggers: [path:cache/**, comand:redis-cli]\n---\nPages.",
    }

    *read, typo = preview(author, files)["items"]

    assert [(each["action"], each["triggers"], each["ask_first"]) for each in read] == [
        ("create", [FLUSH, "path:cache/**"], True),
        ("create", [], False),
        ("create", [], False),
    ]
    assert "“comand:redis-cli” is not a trigger" in typo["reason"]


@pytest.mark.parametrize("front", ["", "triggers: []\nask_first: false\n"])
def test_the_digest_of_a_file_with_none_is_the_one_that_earlier_releases_stored(cast, author, front):
    imported(author, {"cache.md": f"---\ntitle: Cache\n{front}---\nSessions."})

    with workspace_scope(cast.workspace.pk):
        content = digest(cast.workspace, ["standard", "Cache", "Sessions.", [], [], []])
        assert Trace.objects.get().digest == digest(cast.workspace, content, None, None, [])


def test_a_purge_takes_them_out_of_the_import_too(cast, admin, author):
    imported(author, {"schema.mdc": rule(" kilnworks/**")})
    sign_all(cast)
    [entry] = admin.all("/knowledge")

    admin.post(f"/knowledge/{entry['id']}/retract", reason="Wrong.")
    admin.post(f"/knowledge/{entry['id']}/purge")

    with workspace_scope(cast.workspace.pk):
        assert tables_holding("kilnworks") == []


def test_a_file_that_says_nothing_of_them_leaves_those_that_reviewers_added(author, reviewer):
    [item] = imported(author, {"cache.md": "Sessions live here."})["items"]
    promotion = reviewer.edit({"id": item["promotion"], "revision": 1}, triggers=[FLUSH], ask_first=True)

    imported(author, {"cache.md": "Sessions and carts live here."})

    now = author.read(promotion)
    assert (now["revision"], now["triggers"], now["ask_first"]) == (3, [FLUSH], True)


@pytest.mark.parametrize(
    ("kind", "name"), [("jsonl", "a.jsonl"), ("csv", "a.csv"), ("markdown", "a.zip"), ("skills", "a.zip")]
)
def test_each_export_brings_them_back(cast, author, kind, name):
    triggers = [FLUSH, "error:OOM command: not allowed, sorry"]
    cast.publish("Sessions live in the cache.", kind="procedure", triggers=triggers, ask_first=True)

    items = preview(author, {name: exported(author, format=kind)})["items"]

    [item] = [each for each in items if each["title"]]
    assert (item["triggers"], item["ask_first"], item["action"]) == (triggers, True, "skip")
