"""Previews that a job reads, and imports that are applied beside other work."""

import json
from threading import Event
from uuid import UUID

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from governance.db import locks
from governance.errors import Busy
from governance.jobs import runner
from governance.tenancy import current_transaction, workspace_scope
from tests.cast import at_once, run_jobs, tables_holding
from tests.transfer.imports import steps
from tests.transfer.imports.samples import transcript
from tests.transfer.imports.steps import actions, confirm, reasons
from transfer.imports import limits
from transfer.imports.actions import apply as applying
from transfer.imports.actions import preview_items
from transfer.imports.models import Import, Item, UploadPart

LAG = "The zanzibar replica lags after the nightly import."
TABLE = {"a.csv": "text,Where\n" + "".join(f"Service number {n} is fine.,env=test\n" for n in range(5))}


class Died(BaseException):
    """Nothing catches it, as nothing runs after a kill."""


@pytest.fixture
def few_are_many(monkeypatch):
    monkeypatch.setitem(limits.IN_A_REQUEST, "items", 3)
    monkeypatch.setattr(preview_items, "AT_ONCE", 2)


def start(caller, files=TABLE, to="memory", **form):
    return steps.preview(caller, files, to, expect=202, **form)


def read(caller, started):
    runner.run(caller.member.workspace_id, UUID(started["job"]))
    return caller.get(f"/imports/{started['id']}")


def meanwhile(monkeypatch, step, happens):
    """Once, just before the first call of that step."""
    real, waiting = getattr(preview_items, step), [happens]

    def interrupted(*arguments, **options):
        if waiting:
            waiting.pop()()
        return real(*arguments, **options)

    monkeypatch.setattr(preview_items, step, interrupted)


def die():
    raise Died


def without_times(previewed):
    return [item | {"occurred_at": None} for item in previewed["items"]]


@pytest.mark.parametrize("to", ["memory", "general"])
def test_a_job_gives_the_preview_that_the_request_would_have(author, monkeypatch, to):
    files = TABLE | {"b.md": "<private>x</private>Lunch is at noon.", "c.png": "No."}
    small = steps.preview(author, files, to, column="Where=applies_when")
    monkeypatch.setitem(limits.IN_A_REQUEST, "items", 3)

    started = start(author, files, to, column="Where=applies_when")
    assert (started["status"], started["items"], small["job"]) == ("reading", [], None)
    large = read(author, started)

    assert without_times(large) == without_times(small)
    assert all(large[name] == small[name] for name in ("status", "counts", "columns", "warnings", "job"))
    assert confirm(author, large)["counts"]["create"] == 6


@pytest.mark.parametrize(
    "files",
    [
        {"rows.csv": "text\n" + "A row.\n" * 2501},
        {"rows.zip": steps.zipped({"long.md": "word " * 500_000})},
        {"MEMORY.md": "\n" * 15_001},
        {f"{n}.pdf": "" for n in range(11)},
        {"scan.pdf": bytes(6 * 2**20)},
    ],
    ids=["rows", "unpacked", "lines", "documents", "bytes"],
)
def test_what_is_plainly_large_is_handed_over(author, files):
    assert author.get(f"/jobs/{start(author, files)['job']}")["status"] == "queued"


@pytest.mark.parametrize("name", ["a.md", "a.html"])
def test_what_turns_out_slow_is_handed_over_and_is_no_error(author, settings, name):
    settings.SECONDED_PREVIEW_SECONDS = 0

    assert actions(read(author, start(author, {name: "Lunch is at noon."}))) == ["create"]


def test_the_waiting_files_are_encrypted_and_go_once_they_are_read(author, few_are_many):
    started = start(author, TABLE | {"zanzibar.md": "Use postgres://a:FAKEpass123@db/x <private>zanzibar</private>"})
    assert UploadPart.objects.exists()
    assert tables_holding("FAKEpass123") == tables_holding("zanzibar") == []

    read(author, started)

    assert (UploadPart.objects.count(), tables_holding("FAKEpass123")) == (0, [])


def test_a_preview_whose_worker_died_is_not_shown_or_confirmed_until_it_is_whole(author, few_are_many, monkeypatch):
    started = start(author)
    path = f"/imports/{started['id']}"
    meanwhile(monkeypatch, "_mark_as_read", die)
    with pytest.raises(Died):
        read(author, started)

    half_made = author.get(path)
    assert Item.objects.exists()
    assert (half_made["status"], half_made["items"], half_made["counts"]["create"]) == ("reading", [], 0)
    assert [author.post(f"{path}/{verb}", expect=409)["code"] for verb in ("confirm", "correct")] == [
        "still_reading"
    ] * 2

    assert actions(read(author, started)) == ["create"] * 5


def test_a_job_fails_with_the_error_that_the_request_would_have_given(author, monkeypatch):
    form = {"column": "Nope=text", "headers": {"Accept-Language": "zh-hans"}}
    refused = steps.preview(author, TABLE, "memory", expect=400, **form)
    monkeypatch.setitem(limits.IN_A_REQUEST, "items", 3)

    failed = read(author, started := start(author, **form))

    assert (failed["status"], failed["error"]) == ("failed", {name: refused[name] for name in failed["error"]})
    assert author.get(f"/jobs/{started['job']}")["error"] == refused["detail"]
    assert author.post(f"/imports/{failed['id']}/confirm", expect=409)["code"] == "not_read"
    assert not UploadPart.objects.exists()


def test_a_job_that_keeps_killing_its_worker_leaves_neither_files_nor_items(author, few_are_many, monkeypatch):
    started = start(author)
    monkeypatch.setattr(preview_items, "_mark_as_read", lambda **_arguments: die())
    for _try in range(4):
        with pytest.raises(Died):
            read(author, started)

    assert "Its worker stopped" in read(author, started)["error"]["detail"]
    assert (UploadPart.objects.count(), Item.objects.count()) == (0, 0)


@pytest.mark.parametrize("step", ["read_uploads", "skip_repeats", "_mark_as_read"])
def test_a_preview_can_be_discarded_while_it_is_read(author, few_are_many, monkeypatch, step):
    started = start(author)
    meanwhile(monkeypatch, step, lambda: author.delete(f"/imports/{started['id']}"))

    runner.run(author.member.workspace_id, UUID(started["job"]))

    assert author.get(f"/jobs/{started['job']}")["result"]["discarded"] is True
    assert [model.objects.count() for model in (Import, Item, UploadPart)] == [0, 0, 0]


@pytest.mark.parametrize("why", ["retention", "its member was erased"])
def test_files_that_no_job_has_read_do_not_stay(cast, author, admin, few_are_many, later, why):
    start(author)
    if why != "retention":
        admin.post(f"/members/{author.id}/remove")
    later(days=2 if why == "retention" else 40)

    job = admin.post("/sweeps", preview=False)
    runner.run(cast.workspace.pk, UUID(job["id"]))

    assert (UploadPart.objects.count(), Import.objects.count()) == (0, 0)


def test_an_upload_that_is_sent_again_is_read_once(author, few_are_many):
    key = {"Idempotency-Key": "monday"}
    first = start(author, headers=key)
    assert start(author, headers=key) == first
    read(author, first)

    again = start(author, headers=key)

    assert (again["id"], again["job"], len(again["items"]), Import.objects.count()) == (first["id"], first["job"], 5, 1)


def test_a_large_correction_is_a_job_too_and_one_that_fails_loses_nothing(author, few_are_many, monkeypatch):
    first = read(author, start(author))
    path, columns = f"/imports/{first['id']}", {"Where": "applies_when"}
    author.post(f"{path}/correct", columns={"Nope": "text"}, expect=400)
    with monkeypatch.context() as failing:
        meanwhile(failing, "skip_repeats", lambda: preview_items.corrected_columns({}, {"a": "b"}))
        assert read(author, author.post(f"{path}/correct", columns=columns, expect=202))["status"] == "failed"

    started = author.post(f"{path}/correct", columns=columns, expect=202)
    author.post(f"{path}/confirm", expect=404)
    second = read(author, started)

    assert [item["applies_when"] for item in second["items"]] == [["env=test"]] * 5
    assert Item.objects.count() == 5


@pytest.mark.parametrize("to", ["memory", "general"])
@pytest.mark.parametrize("step", ["read_uploads", "skip_repeats", "_blank_erased_sessions", "_mark_as_read"])
def test_a_memory_that_is_erased_during_the_reading_is_not_in_the_preview(author, few_are_many, monkeypatch, step, to):
    memory = author.remember(LAG)
    rows = f'text,Aside\n{LAG},\nKim says {LAG} And so on,\nA side note.,"{LAG}"\nLunch is at noon.,'
    started = start(author, {"a.csv": rows}, to)
    meanwhile(monkeypatch, step, lambda: author.delete(f"/memories/{memory['id']}"))

    previewed = read(author, started)

    assert tables_holding("zanzibar") == []
    assert previewed["items"][-1]["action"] == "create"


def test_a_session_that_is_erased_during_the_reading_is_not_in_the_preview(author, agent, few_are_many, monkeypatch):
    turns = transcript("Good morning.", "A: Hello.", "The zanzibar desk has the rota.", "A: Thanks.")
    agent.say({"id": turns[0]["uuid"], "role": "user", "text": "Good morning."}, session="abc-123")
    started = start(author, {"abc.jsonl": "\n".join(map(json.dumps, turns))})
    meanwhile(monkeypatch, "skip_repeats", lambda: author.delete(f"/sessions/{author.all('/sessions')[0]['id']}"))

    assert (actions(read(author, started))[0], tables_holding("zanzibar")) == ("skip", [])


def test_items_are_stored_while_their_owner_is_busy_and_an_erasure_under_way_is_waited_for(
    committed, few_are_many, monkeypatch
):
    author, workspace = committed.author, committed.workspace
    memory, is_erased, is_stored = author.remember(LAG), Event(), Event()
    started = start(author, TABLE | {"b.md": f"Kim says {LAG[:-1]} and so on"})
    real = preview_items.in_steps
    monkeypatch.setattr(preview_items, "in_steps", lambda *arguments: (real(*arguments), is_stored.set()))

    def erase_slowly():
        with workspace_scope(workspace.pk):
            author.delete(f"/memories/{memory['id']}")
            is_erased.set()
            return is_stored.wait(60)

    was_not_held_up, _none = at_once(
        erase_slowly, lambda: is_erased.wait(60) and runner.run(workspace.pk, UUID(started["job"]))
    )

    assert was_not_held_up
    assert actions(author.get(f"/imports/{started['id']}")) == ["create"] * 5 + ["skip"]
    with workspace_scope(workspace.pk):
        assert tables_holding("zanzibar") == []


def test_the_page_shows_the_progress_and_then_the_preview_or_the_error(cast, author, few_are_many):
    browser, file = author.browser(), SimpleUploadedFile("a.csv", TABLE["a.csv"].encode())
    page = browser.post(cast.page("imports"), {"to": "memory", "file": file}).url
    failing = cast.page(f"imports/{start(author, column='Nope=text')['id']}")
    assert "<progress" in browser.get(page).text
    assert "being read" in browser.get(cast.page("imports")).text

    run_jobs(cast.workspace)

    assert "Import 5 items" in browser.get(page).text
    assert "No table has a column called" in browser.get(failing).text


def test_an_import_that_keeps_meeting_a_busy_workspace_carries_on_later(cast, author, monkeypatch, later):
    previewed = steps.preview(author, TABLE, "memory")
    job = author.post(f"/imports/{previewed['id']}/confirm")

    def refuse(**_arguments):
        raise Busy

    with monkeypatch.context() as busy:
        busy.setattr(applying, "create_memories", refuse)
        run_jobs(cast.workspace)
    assert author.get(f"/jobs/{job['id']}")["status"] == "queued"
    later(minutes=1)

    assert confirm(author, previewed)["counts"] == {"create": 5, "update": 0, "skip": 0, "error": 0}


def test_a_step_that_loses_a_deadlock_is_taken_again_at_once(author, monkeypatch):
    real, deadlocks = applying.create_memories, [1, 2]

    def lose(**arguments):
        real(**arguments)
        if deadlocks and deadlocks.pop():
            with connection.cursor() as cursor:
                cursor.execute("do $$ begin raise deadlock_detected; end $$")

    monkeypatch.setattr(applying, "create_memories", lose)

    assert reasons(steps.imported(author, TABLE, "memory")) == [""] * 5
    assert len(author.all("/memories")) == 5


def test_a_long_session_is_stored_in_several_transactions_without_the_teams_lock(committed, monkeypatch):
    author, real, held = committed.author, applying.add_events, []
    committed.agent.say("One.", "A: Two.", "Three.", "A: Four.")
    export = {"a.jsonl": steps.exported(author, what=["sessions"])}

    def watched(**arguments):
        real(**arguments)
        held.append((current_transaction(), locks.holds_team()))

    monkeypatch.setattr(applying, "EVENTS_AT_ONCE", 2)
    monkeypatch.setattr(applying, "add_events", watched)
    steps.imported(committed.reviewer, export, "memory")

    [session] = committed.reviewer.all("/sessions")
    assert len(committed.reviewer.all(f"/sessions/{session['id']}/events")) == 5
    assert (len({id(each) for each, _team in held}), {team for _each, team in held}) == (3, {False})


def test_an_import_does_not_wait_for_a_table_that_another_is_analysing(committed, monkeypatch):
    monkeypatch.setattr(applying.tables, "ROWS_AT_ONCE", 1)
    is_held, is_done = Event(), Event()

    def analyse_slowly():
        with workspace_scope(committed.workspace.pk), connection.cursor() as cursor:
            cursor.execute("lock memory_memory in share update exclusive mode")
            is_held.set()
            return is_done.wait(30)

    def apply():
        is_held.wait(30)
        steps.imported(committed.author, TABLE, "memory")
        is_done.set()

    assert at_once(analyse_slowly, apply)[0]
