"""Real workers, as an operator may arrange them."""

import json
import os
import subprocess
from contextlib import contextmanager

import pytest
from celery import current_app

from governance.jobs import broker, runner
from seconded.env import QUEUES
from seconded.monitoring import heartbeat
from tests.seconded.running import SECONDED, eventually


@contextmanager
def worker(log, *options):
    environment = os.environ | {"SECONDED_EMBEDDER": "off", "SECONDED_ENTAILMENT": "off"}
    environment |= {"DJANGO_SETTINGS_MODULE": "seconded.settings", "SECONDED_LOG_FORMAT": "json"}
    with (
        log.open("w") as file,
        subprocess.Popen([*SECONDED, "worker", *options], env=environment, stderr=file) as process,
    ):
        try:
            yield
        finally:
            process.terminate()


def tasks_run_for(cast, log):
    lines = [json.loads(line) for line in log.read_text().splitlines() if "Job tried." in line]
    return {line["task"] for line in lines if line["workspace"] == str(cast.workspace.pk)}


def test_each_kind_of_job_is_a_task_of_its_own_on_a_queue_that_workers_take():
    assert {f"jobs.{kind}" for kind in runner.kinds} <= set(current_app.tasks)
    assert {kind.lane.slots.queue for kind in runner.kinds.values()} == set(QUEUES)


@pytest.mark.parametrize("pool", ["prefork", "solo"])
def test_a_worker_takes_only_its_queues_and_finds_jobs_that_have_no_message(committed, tmp_path, pool):
    admin, author = committed.admin, committed.author
    snapshot = admin.post("/snapshots")
    draft = author.post("/promotions", collection="general", memories=[author.remember("Read the wait chain.")["id"]])
    broker.flush()
    current_app.control.purge()
    eventually(lambda: not heartbeat.alive("bulk"))  # An earlier test may have killed a worker.

    with worker(tmp_path / "first", f"--pool={pool}", "--concurrency=2", "--queue=interactive", "--queue=routine"):
        eventually(lambda: author.read(draft)["status"] == "draft" and heartbeat.alive("interactive"), seconds=120)
        assert (admin.get(f"/jobs/{snapshot['id']}")["status"], heartbeat.alive("bulk")) == ("queued", 0)
        with worker(tmp_path / "second", f"--pool={pool}", "--concurrency=2", "--queue=bulk"):
            eventually(lambda: admin.get(f"/jobs/{snapshot['id']}")["status"] == "done", seconds=120)

    assert "jobs.draft" in tasks_run_for(committed, tmp_path / "first")
    assert tasks_run_for(committed, tmp_path / "second") == {"jobs.snapshot"}
