import json
import os
import signal
import subprocess
from contextlib import contextmanager

from celery import current_app

from governance.jobs import runner
from governance.models import AuditRecord, Job
from governance.tenancy import workspace_scope
from reviews.models import Artifact
from tests.fake_model import FakeModel
from tests.seconded.running import SECONDED, eventually

WRITTEN = {"title": "Locks", "statements": [{"section": "", "text": "Read the wait chain first.", "sources": [1]}]}


@contextmanager
def worker(model):
    environment = {**os.environ, "SECONDED_LLM_URL": model.url, "SECONDED_LLM_MODEL": "scripted"}
    environment |= {"SECONDED_EMBEDDER": "off", "DJANGO_SETTINGS_MODULE": "seconded.settings"}
    process = subprocess.Popen([*SECONDED, "worker"], env=environment)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGKILL)
        process.wait()


def test_a_worker_killed_in_mid_draft_is_resumed_with_no_duplicate(committed):
    current_app.control.purge()  # What other tests queued would take this one's scripted replies.
    author = committed.author
    memory = author.remember("Read the wait chain before anything else.")

    with FakeModel() as model:
        model.says(WRITTEN)
        model.stalls()
        with worker(model):
            opened = author.post("/promotions", collection="general", memories=[memory["id"]])
            assert model.stalled.wait(120)
        asked_before = len(model.requests)
    assert author.read(opened)["status"] == "drafting"

    with FakeModel() as model, worker(model):
        model.says({"doubts": [{"statement": 1, "words": "first", "why": "Before what?"}]})
        with workspace_scope(committed.workspace.pk):
            runner.send(Job.objects.get())  # As the scheduler does for any unfinished job.
        eventually(lambda: author.all("/jobs")[0]["status"] == "done", seconds=120)

    draft = author.read(opened)
    assert (asked_before, len(model.requests)) == (2, 1)
    assert "statements" in json.loads(model.requests[0]["messages"][-1]["content"])
    assert (draft["status"], draft["body"], len(draft["doubts"])) == ("draft", "- Read the wait chain first.", 1)
    with workspace_scope(committed.workspace.pk):
        assert sorted(Artifact.objects.values_list("stage", flat=True)) == ["check", "draft", "gather"]
        assert AuditRecord.objects.filter(verb="promotion.drafted").count() == 1
