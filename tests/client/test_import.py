import os

import pytest

from seconded_client import Client
from seconded_client.cli import uploads
from seconded_client.cli.uploads import Upload, UploadFinder, batches
from tests.client.shell import words
from tests.client.test_context import with_remotes


@pytest.fixture
def runbooks(tmp_path):
    files = {
        "en/Disk.md": "# Disk full\n\nDelete the old archives.",
        "en/Pods.markdown": "# Pods\n\nRead the events of the pod.",
        "zh/锁.MD": "# 锁冲突\n\n先查看阻塞事务。",
        "diagram.png": "Not a picture.",
        ".git/HEAD.md": "# Hidden\n\nNot a runbook.",
    }
    for name, text in files.items():
        path = tmp_path / "runbooks" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return tmp_path / "runbooks"


def test_two_people_publish_an_imported_folder(admin, reviewer, runbooks):
    result = admin("import", runbooks, "--to", "general", types="y\n")

    assert "create runbooks/zh/锁.MD 锁冲突" in words(result.stdout)
    assert "Passed over 1 other file." in result.stdout
    assert result.stdout.endswith("seconded promotion sign-off --all --collection general\n")

    admin("promotion", "sign-off", "--all", "--yes")
    assert "Signed 3: 3 published" in reviewer("promotion", "sign-off", "--all", "--yes").stdout
    assert "先查看阻塞事务" in reviewer("recall", "锁冲突怎么排查").stdout

    (runbooks / "en/Disk.md").write_text("# Disk full\n\nGrow the volume.")
    assert "1 to update, 2 to skip." in admin("import", runbooks, "--to", "general").stdout


def test_an_agents_file_applies_to_the_repository_that_it_is_in(author, tmp_path):
    for folder, rule in {"shop": "Build with pnpm.", "mill": "Build with cargo."}.items():
        with_remotes(tmp_path / folder, origin=f"git@git.example:acme/{folder}.git")
        (tmp_path / folder / "AGENTS.md").write_text(rule)

    author.json("import", str(tmp_path / "shop/AGENTS.md"), "--to", "memory", "--applies-when", "env=dev", "--yes")
    author.json("import", str(tmp_path / "mill"), "--to", "memory", "--any-project", "--yes")

    assert {row["text"]: row["applies_when"] for row in author.rows("memory", "list")} == {
        "Build with pnpm.": ["env=dev", "project=acme/shop"],
        "Build with cargo.": [],
    }


def test_nothing_is_opened_without_a_yes(author, runbooks):
    assert "nothing has changed" in author("import", runbooks, "--to", "general").stdout
    author("import", runbooks, "--to", "general", types="n\n", exits=1)

    assert not author.rows("promotion", "list")


def test_bad_files_do_not_sink_the_rest(author, runbooks):
    (runbooks / "empty.md").touch()
    (runbooks / os.fsdecode(b"caf\xe9.md")).write_text("# Coffee\n\nDescale the machine.")

    result = author("import", runbooks, runbooks / "gone.md", "--to", "general", "--yes", exits=1)

    assert "gone.md cannot be imported: No such file" in result.stderr
    assert "runbooks/empty.md cannot be imported" in result.stderr
    assert "2 items could not be imported" in result.stderr
    origins = {each["origin"] for each in author.rows("promotion", "list")}
    assert len(origins) == 4
    assert "runbooks/caf%E9.md" in origins


def test_an_agent_opens_drafts_in_several_requests(agent, runbooks, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILES", 2)

    (runbooks / "notes.txt").write_text("Rotate the logs weekly.")

    result = agent("import", runbooks, runbooks / "notes.txt", "--to", "general", "--yes", "--json")

    assert len(result.stdout.splitlines()) == 2
    assert "Opened 4 drafts" in result.stderr
    assert len(agent.rows("promotion", "list", "--status", "draft")) == 4


def test_a_folder_with_nothing_to_import_is_a_failure(caller, tmp_path):
    assert "No file that can be imported" in caller.error("import", tmp_path, "--to", "general")


def test_the_walk_is_in_order_and_stays_inside_the_folder(runbooks, tmp_path, monkeypatch):
    (tmp_path / "private.md").write_text("Not for the team.")
    (runbooks / "leak.md").symlink_to(tmp_path / "private.md")
    (runbooks / "up").symlink_to(tmp_path)
    (runbooks / "broken.md").symlink_to(runbooks / "nowhere.md")
    os.mkfifo(runbooks / "pipe.md")
    monkeypatch.chdir(runbooks)
    finder = UploadFinder()

    found = [upload.path for upload in finder.uploads([runbooks.relative_to(runbooks), runbooks / "en/Disk.md"])]

    assert found == ["runbooks/en/Disk.md", "runbooks/en/Pods.markdown", "runbooks/zh/锁.MD"]
    assert finder.passed_over == 3
    assert list(finder.unreadable) == ["runbooks/broken.md"]


@pytest.mark.parametrize(("files", "size", "lengths"), [(501, 1, [500, 1]), (17, 10_000_000, [10, 7])])
def test_requests_stay_inside_the_servers_limits(files, size, lengths):
    assert [len(batch) for batch in batches([Upload("a.md", bytes(size))] * files)] == lengths


def test_a_tables_columns_and_dates_are_corrected_by_options(author, tmp_path):
    (tmp_path / "notes.csv").write_text("Finding;Team;Date\nThe pool holds 20.;dba;03/04/2026\n")
    command = ["import", "notes.csv", "--to", "memory"]

    assert "Finding → (left out)" in author(*command, exits=1).stdout
    command += ["--column", "Finding=text", "--column", "Team=tags"]
    assert (
        "notes.csv:2 cannot be imported: Date: The date “03/04/2026” is ambiguous" in author(*command, exits=1).stderr
    )
    result = author(*command, "--date-order", "day-first", "--yes")

    [memory] = author.rows("memory", "list")
    assert (memory["tags"], memory["occurred_at"][:10]) == (["dba"], "2026-04-03")
    assert "Imported 1 item." in result.stdout


def test_the_command_and_the_python_client_wait_for_a_large_preview(author, tmp_path):
    rows = "Text\n" + "".join(f"Service number {n} is fine.\n" for n in range(2600))
    (tmp_path / "notes.csv").write_text(rows)
    command, shares = ["import", "notes.csv", "--to", "memory"], []

    assert "2600 to create." in author(*command).stdout
    assert "No table has a column called “Nope”" in author.error(*command, "--column", "Nope=text")
    with Client(author.url, author.key) as client:
        previewed = client.upload("/imports", [("a.csv", rows.encode())], to="memory", on_progress=shares.append)
        corrected = client.post(f"/imports/{previewed['id']}/correct", {"columns": {"Text": ""}})

    assert (previewed["counts"]["create"], corrected["counts"]["error"], shares[-1]) == (2600, 2600, 1)


def test_a_preview_that_no_worker_reads_is_unfinished(caller, canned, runbooks):
    started = {"id": "1", "status": "reading", "job": "2", "items": []}
    canned.answer("/imports", started, 202)
    canned.answer("/imports/1", started)
    canned.answer("/jobs/2", {"id": "2", "status": "queued", "progress": 0})

    assert "No worker has finished" in caller("import", runbooks, "--to", "memory", "--wait", 0, exits=5).stderr


def test_a_cap_is_warned_of_even_if_only_several_requests_together_pass_it(admin, runbooks, monkeypatch):
    with Client(admin.url, admin.key) as client:
        client.patch("/upkeep-policy", {"episodic_cap": 2})
    assert "Their cap is 2." in admin("import", runbooks, "--to", "memory").stderr

    monkeypatch.setattr(uploads, "MAX_FILES", 2)

    assert "together add 3 to 0, and episodic_cap is 2" in admin("import", runbooks, "--to", "memory").stderr
