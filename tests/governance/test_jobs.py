from copy import copy
from dataclasses import replace
from pathlib import Path
from threading import Event, Semaphore

from celery import current_app
from kombu.exceptions import OperationalError

from governance import jobs, tasks
from governance.errors import Invalid
from governance.jobs import broker, lanes, runner
from governance.models import Job
from governance.tenancy import workspace_scope
from knowledge import sweeps
from tests.cast import Cast, at_once, run_jobs


def with_work(monkeypatch, work):
    monkeypatch.setitem(runner.kinds, "sweep", replace(runner.kinds["sweep"], work=work))


def test_a_job_reports_its_result_to_admins_only(cast, admin, reviewer):
    job = admin.post("/sweeps", preview=True, expect=202)
    run_jobs(cast.workspace)

    done = admin.get(f"/jobs/{job['id']}")

    assert (job["status"], done["status"], done["progress"], done["error"]) == ("queued", "done", 1, None)
    reviewer.get(f"/jobs/{job['id']}", expect=404)
    reviewer.post("/sweeps", preview=True, expect=403)
    assert "preview" in admin.post("/sweeps", expect=400)["detail"]


def test_a_failing_job_backs_off_then_waits_in_the_failure_list_until_it_is_retried(cast, admin, monkeypatch, later):
    with_work(monkeypatch, lambda job: {}["private words"])
    path = f"/jobs/{admin.post('/sweeps', preview=False)['id']}"
    tries = []
    for seconds in (0, 1, 5, 10, 6, 30, 16):
        later(seconds=seconds)
        run_jobs(cast.workspace)
        tries.append(admin.get(path)["tries"])

    [failed] = admin.all("/jobs?status=failed")
    assert tries == [1, 1, 2, 2, 3, 3, 4]
    assert "KeyError" in failed["error"]
    assert "private" not in failed["error"]
    assert (admin.notices(), cast.reviewer.notices()) == (["job_failed"], [])

    with_work(monkeypatch, lambda job: {"mended": True})
    cast.reviewer.post(f"{path}/retry", expect=404)
    plain = copy(admin)
    plain.key = admin.post("/keys", scopes=["recall"])["key"]
    plain.post(f"{path}/retry", expect=403)
    done = cast.job(f"{path}/retry")
    assert (done["result"], done["error"]) == ({"mended": True}, None)
    assert admin.post(f"{path}/retry", expect=409)["code"] == "not_failed"


def test_a_refusal_is_not_tried_again_and_one_outage_is_one_notice(cast, admin, monkeypatch):
    def refuse(job):
        raise Invalid("It can never work.")

    with_work(monkeypatch, refuse)

    failures = [cast.job("/sweeps", "failed", preview=False) for _ in range(2)]

    assert [(each["tries"], each["error"]) for each in failures] == [(1, "It can never work.")] * 2
    assert admin.notices() == ["job_failed"]


def test_a_job_that_keeps_killing_its_worker_fails(cast, admin):
    job = admin.post("/sweeps", preview=False)
    Job.objects.update(status="running", tries=4)

    run_jobs(cast.workspace)

    assert "worker stopped" in admin.get(f"/jobs/{job['id']}")["error"]


def test_long_jobs_take_turns_in_a_workspace_and_leave_room_for_drafts_and_for_others(committed, monkeypatch):
    neighbour, running, may_finish = Cast.assemble(), Event(), Event()
    with_work(monkeypatch, lambda job: running.set() or {"ok": may_finish.wait(60)})
    committed.admin.post("/sweeps", preview=False)

    def meanwhile():
        try:
            assert running.wait(60)
            waiting = committed.job("/snapshots", "queued")
            draft = committed.author.draft([committed.author.remember("Read the wait chain first.")])
            return waiting["tries"], draft["status"], neighbour.job("/snapshots")["status"]
        finally:
            may_finish.set()

    _, seen = at_once(lambda: run_jobs(committed.workspace), meanwhile)

    assert seen == (0, "draft", "done")
    run_jobs(committed.workspace)
    assert len(committed.admin.all("/snapshots")) == 1


def test_a_workspace_gets_only_its_share_of_a_worker_however_many_jobs_it_has(committed, monkeypatch):
    neighbour, share, may_finish = Cast.assemble(), lanes.QUICK.slots.share, Event()
    started = Semaphore(0)

    def work(job):
        started.release()
        return {"ok": job.workspace == neighbour.workspace or may_finish.wait(60)}

    monkeypatch.setitem(runner.kinds, "slow", replace(runner.kinds["capture"], work=work))

    def start(cast):
        with workspace_scope(cast.workspace.pk):
            return jobs.start(cast.author.actor, "slow")

    def status_after_a_try(cast, job):
        runner.run(job.workspace_id, job.pk)
        return cast.author.get(f"/jobs/{job.pk}")["status"]

    def meanwhile():
        try:
            assert all(started.acquire(timeout=60) for _ in range(share))
            return status_after_a_try(committed, start(committed)), status_after_a_try(neighbour, start(neighbour))
        finally:
            may_finish.set()

    *_, seen = at_once(*[lambda: status_after_a_try(committed, start(committed))] * share, meanwhile)

    assert seen == ("queued", "done")


def test_a_job_that_is_delivered_twice_runs_once(committed, monkeypatch):
    runs, other_gave_up = [], Event()
    with_work(monkeypatch, lambda job: runs.append(other_gave_up.wait(30)) or {})
    committed.admin.post("/sweeps", preview=False)

    def worker():
        run_jobs(committed.workspace)
        other_gave_up.set()

    at_once(worker, worker)

    assert runs == [True]


def test_work_asked_for_while_redis_is_down_is_sent_again_later(committed, monkeypatch, later):
    def refuse(*args, **kwargs):
        raise OperationalError

    monkeypatch.setattr(current_app, "send_task", refuse)
    job = committed.admin.post("/sweeps", preview=False, expect=202)
    committed.agent.post("/memories", text="still stored", expect=201)
    broker.flush()
    with workspace_scope(committed.workspace.pk):
        Job.objects.filter(pk=committed.admin.post("/snapshots", expect=202)["id"]).update(kind="of_another_release")

    sent = []
    monkeypatch.setattr(current_app, "send_task", lambda name, arguments, **options: sent.append(arguments[1]))
    later(minutes=1)
    tasks.resume_jobs()
    broker.flush()

    assert job["id"] in sent


def test_no_write_waits_for_a_redis_that_hangs(committed, monkeypatch):
    has_answered, waits = Event(), []
    monkeypatch.setattr(current_app, "send_task", lambda *args, **kwargs: waits.append(has_answered.wait(30)))

    committed.agent.post("/memories", text="stored meanwhile", expect=201)
    has_answered.set()
    broker.flush()

    assert waits == [True]


def test_routine_work_starts_once_and_only_when_something_is_due(committed):
    def started():
        tasks.tick()
        with workspace_scope(committed.workspace.pk):
            return Job.objects.filter(kind="routine").count()

    assert started() == 0

    committed.publish("Take a snapshot first.")
    assert (started(), started()) == (1, 1)


def test_a_row_that_cannot_be_swept_fails_the_job_but_not_the_other_rows(cast, admin, monkeypatch, later):
    stuck, sound = cast.publish("Use Redis."), cast.publish("Backups go to tape.")
    expire = sweeps.expire_entry
    monkeypatch.setattr(
        sweeps,
        "expire_entry",
        lambda actor, entry: 1 / 0 if str(entry.pk) == stuck else expire(actor=actor, entry=entry),
    )
    later(days=181)

    assert "ExceptionGroup" in cast.job("/sweeps", "queued", preview=False)["error"]
    assert [each["entry"] for each in admin.all("/promotions?status=in_review")] == [sound]


def fail_for_good(job):
    raise Invalid("It cannot work just now.")


def test_the_capture_of_an_erased_session_cannot_be_retried(author, monkeypatch):
    monkeypatch.setitem(runner.kinds, "capture", replace(runner.kinds["capture"], work=fail_for_good))
    author.say("From now on, drain the node first.")
    [job], [session] = author.all("/jobs?status=failed"), author.all("/sessions")
    author.delete(f"/sessions/{session['id']}")

    assert "erased" in author.post(f"/jobs/{job['id']}/retry", expect=409)["detail"]


def test_a_job_waits_for_as_long_as_the_disk_is_full(cast, admin, monkeypatch, later):
    with_work(monkeypatch, lambda job: Path("/dev/full").write_text("a snapshot"))
    path = f"/jobs/{admin.post('/sweeps', preview=False)['id']}"
    for _ in range(6):
        later(minutes=1)
        run_jobs(cast.workspace)
    assert "disk is full" in admin.get(path)["error"]

    with_work(monkeypatch, lambda job: {})
    later(minutes=1)
    run_jobs(cast.workspace)

    assert admin.get(path)["status"] == "done"
