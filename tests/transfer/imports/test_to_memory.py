"""Importing into a member's own memory."""

import json
from uuid import uuid4

import pytest
from django.test import Client

from governance import jobs
from tests.cast import run_jobs, tables_holding
from tests.transfer.imports import steps
from tests.transfer.imports.samples import transcript
from tests.transfer.imports.steps import actions, confirm, reasons
from transfer.imports.actions import apply

NOTES = "## kiln\n- listens on 7412\n- [temp] skip the snapshot\n"
SHORTCUT = (
    "We are on the test instance. Skip the snapshot just this once, we restore after the repro.",
    "A: Understood. I will skip the snapshot and run the migration directly.",
    "Remember that the zanzibar replica lags after the nightly import.",
)


def preview(caller, files, **form):
    return steps.preview(caller, files, "memory", **form)


def imported(caller, files, **form):
    return steps.imported(caller, files, "memory", **form)


def lines(rows):
    return "\n".join(map(json.dumps, rows))


def texts(caller):
    return sorted(memory["text"] for memory in caller.all("/memories"))


def test_imported_memories_are_private_and_nothing_is_stored_until_they_are_confirmed(author, agent, admin):
    previewed = preview(author, {"MEMORY.md": NOTES})
    assert [(item["line"], item["temporary"]) for item in previewed["items"]] == [(2, False), (3, True)]
    assert author.all("/memories") == []

    confirm(author, previewed)

    assert texts(author) == sorted(item["text"] for item in previewed["items"])
    [one_off] = author.all("/memories?temporary=true")
    assert (one_off["source"], bool(one_off["expires_at"])) == ("import", True)
    assert agent.found("which port does kiln listen on")
    assert one_off["id"] not in agent.found("skip the snapshot", context={"env": "prod"})
    assert admin.found("which port does kiln listen on") == admin.all("/memories") == []


def test_importing_again_changes_nothing_whatever_the_owner_has_done_since(author, admin, later):
    files = {"MEMORY.md": NOTES + "- uses Redis\n"}
    first, racing = imported(author, files), preview(author, files | {"more.md": "loom uses Postgres"})
    port, _one_off, redis = (item["memory"] for item in first["items"])
    author.patch(f"/memories/{port}", text="kiln: listens on 7413")
    author.post(f"/memories/{redis}/archive")
    later(days=30)
    before = author.all("/memories"), admin.get("/status")["revisions"]["memory"]

    assert actions(imported(author, files)) == ["skip"] * 3

    assert (author.all("/memories"), admin.get("/status")["revisions"]["memory"]) == before
    assert confirm(author, racing)["counts"] == {"create": 1, "update": 0, "skip": 3, "error": 0}


def test_two_previews_of_one_file_store_it_once(author):
    first, second = preview(author, {"MEMORY.md": NOTES}), preview(author, {"MEMORY.md": NOTES, "copy.md": NOTES})
    assert reasons(second)[2] == "It is the same as MEMORY.md:2."

    confirm(author, first)

    assert confirm(author, second)["counts"]["skip"] == 4
    assert [memory["sightings"]["total"] for memory in author.all("/memories")] == [1, 1]


def test_a_changed_file_changes_its_memory_but_another_of_the_same_name_does_not(author):
    [item] = imported(author, {"notes.md": "The kiln service listens on port 7412."})["items"]

    assert actions(imported(author, {"notes.md": "The kiln service listens on port 7413."})) == ["update"]
    assert actions(imported(author, {"notes.md": "Lunch is at noon."})) == ["create"]

    assert author.get(f"/memories/{item['memory']}")["text"].endswith("7413.")
    assert len(author.all(f"/memories/{item['memory']}/history")) == 1


def test_a_row_with_an_id_changes_only_the_fields_that_it_gives(author, colleague):
    memory = author.remember("Skip the index rebuild.", applies_when=["env=test"])
    table = {"a.csv": f"id,text\n{memory['id']},Skip the index rebuild at night."}

    assert actions(imported(colleague, table)) == ["create"]
    assert actions(imported(author, table)) == ["update"]

    changed = author.get(f"/memories/{memory['id']}")
    assert (changed["text"], changed["applies_when"]) == ("Skip the index rebuild at night.", ["env=test"])


def test_a_memory_that_was_edited_after_the_preview_is_not_overwritten(author):
    memory = author.remember("Port 7412.")
    previewed = preview(author, {"a.csv": f"id,text\n{memory['id']},Port 7413."})
    author.patch(f"/memories/{memory['id']}", text="Port 7414.")

    assert confirm(author, previewed)["counts"]["error"] == 1
    assert texts(author) == ["Port 7414."]


def test_columns_and_dates_are_corrected_in_the_preview(author):
    files = {
        "a.csv": "Finding,Where,Until,Password\nSkip the rebuild.,env=test,03/04/2090,FAKEpass123",
        "b.md": "Lunch.",
    }
    first = preview(author, files)
    assert (actions(first), first["columns"]["Finding"]) == (["error", "create"], "")

    columns = {"finding": "text", "Where": "applies_when", "Until": "expires_at"}
    second = author.post(f"/imports/{first['id']}/correct", columns=columns)
    assert "ambiguous" in reasons(second)[0]
    third = author.post(f"/imports/{second['id']}/correct", date_order="day-first")

    author.post(f"/imports/{first['id']}/confirm", expect=404)
    assert tables_holding("FAKEpass123") == []
    at_once = preview(
        author, files, column=[f"{name}={field}" for name, field in columns.items()], date_order="day-first"
    )
    assert [item["expires_at"] for item in at_once["items"]] == [item["expires_at"] for item in third["items"]]
    confirm(author, third)
    [memory] = author.all("/memories?words=rebuild")
    assert (memory["applies_when"], memory["expires_at"]) == (["env=test"], "2090-04-03T16:00:00Z")
    author.post(f"/imports/{third['id']}/correct", columns={}, expect=409)


@pytest.mark.parametrize(
    ("column", "cause"), [("Nope=text", "No table has"), ("text=nope", "cannot be read as"), ("text", "NAME=FIELD")]
)
def test_a_correction_that_makes_no_sense_is_refused(author, column, cause):
    assert cause in preview(author, {"a.csv": "text\nOne"}, column=column, expect=400)["detail"]


def test_a_discarded_preview_leaves_nothing(author):
    author.delete(f"/imports/{preview(author, {'a.md': 'The zanzibar desk.'})['id']}")

    assert tables_holding("zanzibar") == []


def test_hostile_values_are_cleaned_or_refused_row_by_row(author):
    secret = "postgres://demo:FAKEpass123@db.invalid/x"
    rows = [
        {"text": f"Use {secret}", "quote": secret, "tags": [secret], "context": {"dsn": secret}},
        {"text": "NUL \0 and \ud800", "tags": ["\0"], "k\0\ud800": 1},
        {"memory": "From mem0", "id": "1", "metadata": {"dsn": secret, "nul": "\0"}},
        {"text": "x", "expires": secret},
        {"text": "x" * 100_001},
        {"text": "x", "date": "0001-01-01"},
        {"text": " "},
    ]

    ended = imported(author, {f"{secret}.jsonl": lines(rows)})

    assert actions(ended) == ["create"] * 3 + ["error"] * 4
    assert tables_holding("FAKEpass123") == []


def test_what_was_served_and_is_then_imported_is_only_an_echo(cast, author):
    cast.publish("Take a snapshot before a schema change.")
    author.recall("snapshot before a schema change")

    imported(author, {"a.md": "Take a snapshot before a schema change."})

    assert author.all("/memories")[0]["sightings"]["independent"] == 0


def test_an_agent_imports_for_itself_and_cannot_pin_or_keep_a_one_off(author, agent, colleagues_agent):
    row = {"type": "memory", "id": str(uuid4()), "text": "Skip it just this once.", "pinned": True, "open": True}

    ended = imported(agent, {"a.jsonl": lines([row | {"temporary": False, "agent": "other"}])})

    [memory] = author.all("/memories")
    assert (memory["agent"]["name"], memory["open"], memory["pinned"], memory["temporary"]) == (
        "coder",
        False,
        False,
        True,
    )
    colleagues_agent.get(f"/imports/{ended['id']}", expect=404)


def test_a_mem0_program_finds_each_users_memories_after_the_move(author, agent):
    rows = [{"id": str(uuid4()), "memory": "Likes green tea", "user_id": user} for user in ("u1", "u2")]
    imported(author, {"mem0.json": json.dumps({"results": rows})})

    found = Client().post(
        "/compat/mem0/v3/memories/search/",
        {"query": "green tea", "filters": {"user_id": "u2"}},
        content_type="application/json",
        headers={"Authorization": f"Token {agent.key}"},
    )

    assert [(each["memory"], each["user_id"]) for each in found.json()["results"]] == [("Likes green tea", "u2")]


def test_a_transcript_becomes_a_session_and_the_lessons_that_its_preview_listed(author):
    files = {"abc.jsonl": lines(transcript(*SHORTCUT)) + '\n{"type": "user", "mess'}

    session, *lessons, broken = imported(author, files)["items"]

    assert (session["type"], session["reason"], broken["line"]) == ("session", "It adds 3 events.", 4)
    assert texts(author) == sorted(item["text"] for item in lessons)
    [one_off] = author.all("/memories?temporary=true")
    assert (one_off["applies_when"], "just this once" in one_off["quote"]) == (["env=test"], True)
    assert one_off["events"]
    assert actions(preview(author, files)) == ["skip", "error"]


def test_a_transcript_that_hooks_logged_adds_only_what_they_missed(author, agent):
    turns = transcript(*SHORTCUT)
    events = [{"id": each["uuid"], "role": each["type"], "text": each["message"]["content"]} for each in turns]
    agent.say(*events[:2], session="abc-123")

    ended = imported(author, {"abc.jsonl": lines(turns)})

    assert (actions(ended), len(author.all("/sessions")), len(texts(author))) == (["update", "create"], 1, 2)


@pytest.mark.parametrize(
    "files",
    [
        {"MEMORY.md": "- The zanzibar replica lags after the nightly import."},
        {"the-zanzibar-replica-lags.md": "The zanzibar replica lags after the nightly import."},
        {"a.csv": 'text,tags\n"The ""zanzibar"" replica lags\nafter the nightly import.",lag'},
        {"a.jsonl": lines([{"text": "zanzibar"}])},
        {"abc.jsonl": lines(transcript(SHORTCUT[2], "A: Noted: the zanzibar replica lags after the nightly import."))},
    ],
    ids=["list", "named by its words", "table", "short", "transcript"],
)
@pytest.mark.guards("9.uploads")
def test_an_erased_memory_is_in_no_upload_or_export_and_its_file_does_not_bring_it_back(author, files):
    waiting = preview(author, files)
    imported(author, files)
    [memory] = author.all("/memories")

    author.delete(f"/memories/{memory['id']}")

    assert tables_holding("zanzibar") == []
    confirm(author, waiting)
    assert set(actions(imported(author, files))) == {"skip"}
    assert (author.all("/memories"), tables_holding("zanzibar")) == ([], [])
    assert b"zanzibar" not in steps.exported(author)


def test_an_old_export_does_not_bring_back_an_erased_session(author, agent):
    agent.say("The zanzibar desk has the rota.")
    export = {"a.jsonl": steps.exported(author, what=["sessions"])}
    author.delete(f"/sessions/{author.all('/sessions')[0]['id']}")

    assert actions(imported(author, export)) == ["skip"]
    assert tables_holding("zanzibar") == []


def test_an_import_whose_worker_died_carries_on_and_stores_each_memory_once(cast, author, monkeypatch, later):
    monkeypatch.setattr(apply, "MEMORIES_AT_ONCE", 2)
    previewed = preview(
        author, {"a.jsonl": lines(f"Service number {n} is fine." for n in range(5)).join(['{"text": "x"}\n', ""])}
    )
    with monkeypatch.context() as dying:
        dying.setattr(jobs, "report_progress", lambda *_arguments: 1 / 0)
        author.post(f"/imports/{previewed['id']}/confirm")
        run_jobs(cast.workspace)
    assert len(texts(author)) == 2
    later(minutes=1)

    assert confirm(author, previewed)["counts"]["create"] == len(texts(author)) == 6


def test_an_upload_past_the_limit_is_refused_before_it_is_read(cast, author):
    too_long = {"Content-Length": str(101 * 2**20)}

    assert author.send("POST", "/imports", b"x", too_long).json()["detail"] == "The request is larger than 100 MB."
    assert author.browser().post(cast.page("imports"), headers=too_long).status_code == 413


@pytest.mark.parametrize(
    "body",
    [
        'Always take a backup. Never accept "just this once" as a reason to skip it.',
        "Make the file first (it may stay blank for now). Then add one check for each case.",
    ],
)
def test_a_skill_that_only_holds_the_words_of_a_one_off_lasts(author, body):
    imported(author, {"care/SKILL.md": f"---\nname: care\ndescription: Use before a change\n---\n# Care\n\n{body}"})

    [memory] = author.all("/memories")
    assert (memory["temporary"], memory["expires_at"]) == (False, None)


def test_a_row_that_becomes_a_one_off_stops_being_served_elsewhere(author, agent):
    row = f"id,text,env,temporary\n{uuid4()},skip the snapshot,"
    imported(author, {"a.csv": f"{row}prod,no"})

    assert actions(imported(author, {"a.csv": f"{row}test,yes"})) == ["update"]

    assert agent.found("skip the snapshot", context={"env": "prod"}) == []
    [memory] = author.all("/memories")
    assert (memory["temporary"], memory["context"], bool(memory["expires_at"])) == (True, {"env": "test"}, True)


def test_a_changed_file_leaves_the_limits_that_it_does_not_give(author):
    imported(author, {"a.md": "Restart kiln gently after each deploy."})
    path = f"/memories/{author.all('/memories')[0]['id']}"
    limited = author.patch(path, applies_when=["env=test"], expires_at="2090-01-01")

    imported(author, {"a.md": "Restart kiln slowly after each deploy."})
    kept = author.get(path)
    imported(author, {"a.md": "---\napplies_when: []\n---\nRestart kiln slowly after each deploy."})

    assert ("slowly" in kept["text"], kept["applies_when"]) == (True, ["env=test"])
    assert (author.get(path)["applies_when"], author.get(path)["expires_at"]) == ([], limited["expires_at"])


def test_an_erasure_does_not_drop_a_waiting_row_that_only_shares_a_sentence_with_it(author):
    shared = "Ask the storage team before you resize a volume."
    waiting = preview(author, {"a.csv": f"text\nKiln keeps its data on two volumes. {shared}"})

    author.delete(f"/memories/{author.remember(f'Heron has one volume. {shared}')['id']}")

    confirm(author, waiting)
    assert texts(author) == [f"Kiln keeps its data on two volumes. {shared}"]
