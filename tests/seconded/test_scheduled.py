"""Real beat, real workers, and a worker that is killed."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from celery import current_app
from django.db import connection
from django.db.models import Count
from django.utils import timezone

from governance import tasks
from governance.jobs import runner
from governance.models import AuditRecord, Job, Schedule, SweepChange
from governance.sweeps import rules
from governance.sweeps import runner as sweep_runner
from governance.tenancy import workspace_scope
from memory.models import Memory, Sighting
from tests.seconded.running import SECONDED, eventually


@contextmanager
def part(name):
    environment = {**os.environ, "SECONDED_EMBEDDER": "off", "DJANGO_SETTINGS_MODULE": "seconded.settings"}
    process = subprocess.Popen([*SECONDED, name], env=environment)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGKILL)
        process.wait()


def test_with_beat_and_two_workers_a_scheduled_sweep_and_snapshot_each_run_once(committed):
    current_app.control.purge()
    admin = committed.admin
    committed.agent.remember("kiln listens on 7412")
    with workspace_scope(committed.workspace.pk):
        Schedule.objects.update(since=timezone.now() - timedelta(days=3))

    def done():
        return sorted(job["kind"] for job in admin.all("/jobs?status=done"))

    with ExitStack() as parts:
        parts.enter_context(part("worker"))
        parts.enter_context(part("worker"))
        eventually(lambda: len(current_app.control.ping(timeout=1, limit=2)) == 2, seconds=180)
        parts.enter_context(part("scheduler"))
        eventually(lambda: admin.all("/jobs"), seconds=180)
        for _ in range(8):  # As if beat had ticked again and again, and each message had come twice.
            tasks.tick.delay()
            with workspace_scope(committed.workspace.pk):
                for job in Job.objects.all():
                    runner.send(job)
        eventually(lambda: len(done()) >= 2, seconds=180)
        eventually(lambda: not any(current_app.control.inspect(limit=2).active().values()))

    assert [(job["kind"], job["tries"]) for job in admin.all("/jobs")] == [("sweep", 1), ("snapshot", 1)]
    assert [each["occasion"] for each in admin.all("/snapshots")] == ["schedule"]


def test_a_sweep_whose_worker_is_killed_is_finished_by_another_and_can_be_undone(committed, no_embedder):
    current_app.control.purge()
    admin, workspace = committed.admin, committed.workspace.pk
    committed.agent.post("/memories/batch", memories=[{"text": f"note {number}"} for number in range(500)])
    with workspace_scope(workspace):
        Memory.objects.update(updated_at=timezone.now() - timedelta(days=200))
        Sighting.objects.update(created_at=timezone.now() - timedelta(days=200))

    def archived():
        return committed.author.get("/memories/statistics")["by_status"]["archived"]

    # Holding the last row keeps the worker in the middle of its last batch.
    job = admin.post("/sweeps", preview=False, rules=["archive_stale_memories"])
    with workspace_scope(workspace):
        planned = Job.objects.get(pk=job["id"])
    sweep_runner._plan(planned, [rules.rules["archive_stale_memories"]])
    with workspace_scope(workspace):
        last = SweepChange.objects.order_by("position").last()
        Memory.objects.select_for_update().get(pk=last.target_id)
        with part("worker"):
            eventually(lambda: archived() == 400 and waits_for_a_lock(), seconds=180)

    with part("worker"):
        eventually(lambda: resend(workspace) or admin.get(f"/jobs/{job['id']}")["status"] == "done", seconds=180)

    finished = admin.get(f"/jobs/{job['id']}")
    assert (finished["tries"], finished["result"]["rules"]) == (2, {"archive_stale_memories": 500})
    with workspace_scope(workspace):
        records = AuditRecord.objects.filter(verb="memory.archived").values("target_id").annotate(n=Count("pk"))
        assert [each["n"] for each in records] == [1] * 500
    assert committed.job(f"/sweeps/{job['id']}/undo")["result"]["rules"] == {"archive_stale_memories": 500}
    assert archived() == 0
    assert admin.get("/audit/verify")["intact"]


def resend(workspace):
    """As the scheduler does for any unfinished job."""
    with workspace_scope(workspace):
        for job in Job.objects.unfinished():
            runner.send(job)


def waits_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute("select from pg_locks where not granted")
        return cursor.rowcount
