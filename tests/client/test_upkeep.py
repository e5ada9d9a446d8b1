from pathlib import Path

from click.testing import CliRunner
from django.test import Client

from seconded.commands.admin import restore_snapshot
from tests.client.shell import words


def test_a_sweep_follows_its_preview_and_is_undone(admin, author, agent):
    admin("sweep", "policy", "--episodic-cap", 1)
    faint = agent.json("remember", "kiln hiccup", "--confidence", 0.1)
    agent("remember", "loom hiccup")

    preview = admin("sweep", "preview", "--layer", "episodic").stdout
    assert "archive_over_cap 1" in words(preview)
    sweep = admin.json("sweep", "run", "--following", preview.split()[-1])
    assert "kiln hiccup" in author("sweep", "changes", "--state", "done").stdout
    assert "archived" in author("memory", "show", faint["id"][:8]).stdout

    assert "archive_over_cap 1" in words(admin("sweep", "undo", sweep["id"][:8]).stdout)
    assert "admin" in author.error("sweep", "run")


def test_an_owner_lists_what_is_due_to_go_and_keeps_it(admin, author, agent):
    admin("sweep", "policy", "--episodic-cap", 1)
    faint = agent.json("remember", "kiln hiccup", "--confidence", 0.1)
    agent("remember", "forge hiccup", "--confidence", 0.2)
    agent("remember", "loom hiccup")
    admin("sweep", "run", "--rule", "warn_of_over_cap")

    assert "over_cap kiln hiccup" in words(author("sweep", "due").stdout)
    author("sweep", "keep", faint["id"][:8])
    assert author.json("sweep", "keep", "--all") == {"kept": 1}
    assert author.rows("sweep", "due") == []


def test_a_pair_is_listed_with_its_differences_and_decided(admin, author):
    author("remember", "Enable the query cache")
    right = author.json("remember", "Do not enable the query cache")
    admin("sweep", "run")

    listed = author("pair", "list").stdout
    assert "differing Do not enable" in words(listed)
    author("pair", "keep", listed[:8], right["id"][:8])

    [archived] = author.rows("memory", "list", "--status", "archived")
    assert author.json("memory", "unarchive", archived["id"][:8])["status"] == "active"


def test_a_snapshot_is_restored_in_place_and_whole_on_a_new_instance(admin, author, instance, db, no_embedder):
    """The new instance is this process's own, which has another database, store and secret key."""
    memory = author.json("remember", "kiln listens on 7412")
    erased = author.json("remember", "marker-plum-71")
    snapshot = admin.json("snapshot", "create")["result"]["snapshot"]
    assert "Nothing has changed" in admin("snapshot", "create").stdout
    assert "is sound" in admin("snapshot", "verify").stdout
    author("memory", "edit", memory["id"], "--text", "Something else.")
    author("memory", "erase", erased["id"], "--yes")

    assert "--yes" in admin.error("snapshot", "restore", "latest")
    assert "1 changed memories put back" in words(admin("snapshot", "restore", snapshot[:8], "--yes").stdout)

    name = admin.json("snapshot", "show", snapshot)["name"]
    path = Path(instance.home, "snapshots", admin.json("workspace", "show")["id"], name)
    assert "Restored" in CliRunner().invoke(restore_snapshot, [str(path)], catch_exceptions=False).stdout
    new = Client(headers={"Authorization": f"Bearer {author.key}"})
    assert [each["id"] for each in new.get("/api/v1/memories").json()["results"]] == [memory["id"]]
    assert "kiln listens on 7412" in new.post("/api/v1/recall", {"query": "kiln"}, "application/json").json()["text"]


def test_schedules_notices_and_webhooks(admin, reviewer, submitted):
    admin("schedule", "edit", "sweep", "--every", "week", "--weekday", "Sun", "--at", "04:30")
    assert "sweep week 04:30 sun" in words(admin("schedule", "list").stdout)

    submitted()
    assert "A promotion needs review Snapshots" in words(reviewer("notice", "list").stdout)
    reviewer("notice", "read")
    assert (len(reviewer.rows("notice", "list")), len(reviewer.rows("notice", "list", "--all"))) == (0, 1)
    assert reviewer.json("notice", "emails", "at-once") == {"emails": "at_once"}

    # It is never called: nothing more happens in this workspace.
    webhook = admin.json("webhook", "add", "https://hooks.test/a", "--kind", "retracted")
    assert admin.json("webhook", "edit", webhook["id"][:8], "--no-active", "--kind", "")["kinds"] == []
    admin("webhook", "delete", webhook["id"][:8])
    assert "private" in admin.error("webhook", "add", "https://127.0.0.1/a")
