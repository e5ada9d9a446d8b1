"""Logs, metrics and probes, in this process. `test_external_servers.py` has them across several."""

import io
import json
import logging
import os

import pytest
from django.db import OperationalError, connection
from django.test import Client

from governance.jobs import runner
from governance.models import Job
from seconded import logs
from seconded.env import QUEUES
from seconded.instance import StartupError
from seconded.monitoring import heartbeat
from tests.gateways.callers import Mcp
from tests.seconded.running import free_port

TOKEN = "only-for-this-test"


@pytest.fixture
def log(caplog):
    """Gives the lines so far, as a site would have them."""
    stream = io.StringIO()
    handler = logging.StreamHandler(stream)
    handler.setFormatter(logs.Formatter(logs.Options.from_environment({"SECONDED_LOG_FORMAT": "json"})))
    for name in logs.OURS:
        caplog.set_level(logging.INFO, name)
    logging.root.addHandler(handler)
    yield lambda: [json.loads(line) for line in stream.getvalue().splitlines()]
    logging.root.removeHandler(handler)


@pytest.fixture
def scrape(client, settings, no_embedder):
    settings.SECONDED_METRICS_TOKEN = TOKEN
    return lambda token=TOKEN: client.get("/metrics", headers={"Authorization": f"Bearer {token}"})


def break_a_constraint(*arguments, **named):
    """PostgreSQL's message quotes the row."""
    with connection.cursor() as cursor:
        cursor.execute("create temporary table note (text text unique)")
        cursor.execute("insert into note values ('marker-plum'), ('marker-plum')")


def test_a_request_is_logged_by_its_route_and_its_ids(cast, agent, author, client, log):
    response = agent.send("GET", "/memories/marker-plum?text=marker-plum")
    client.get("/sign-in/marker-plum")
    client.generic("MARKER-PLUM", "/marker-plum")
    client.get("/", headers={"Host": "marker-plum.example"})
    author.browser().get(cast.page("memories"))

    api, link, nowhere, _stranger, page = [line for line in log() if line["logger"] == "seconded.requests"]
    assert (api["route"], api["status"]) == ("/api/v1/memories/<id>", 404)
    assert (api["request_id"], api["workspace"]) == (response["X-Request-ID"], str(cast.workspace.pk))
    assert api["key"] in [key["id"] for key in author.all("/keys")]
    assert link["route"].startswith("/sign-in/<")
    assert (nowhere["method"], nowhere["route"], "workspace" in nowhere) == ("other", "unmatched", False)
    assert (page["route"], page["member"]) == ("/w/<workspace>/memories", author.id)
    assert "marker-plum" not in str(log()).lower()


@pytest.mark.parametrize(
    ("given", "is_kept"), [("7f1c-4b2a.edge:1", True), ('x", "level": "error', False), ("a" * 65, False), ("", False)]
)
def test_a_proxys_request_id_is_kept_if_it_is_well_formed(client, given, is_kept):
    answered = client.get("/healthz", headers={"X-Request-ID": given})["X-Request-ID"]

    assert answered == given if is_kept else len(answered) == 32


def test_a_crash_is_logged_with_its_place_and_its_kind_but_not_its_words(agent, log, monkeypatch):
    monkeypatch.setattr("memory.actions.remember.store", break_a_constraint)
    client = Client(raise_request_exception=False, headers={"Authorization": f"Bearer {agent.key}"})

    response = client.post("/api/v1/memories", {"text": "A note."}, content_type="application/json")
    Mcp(agent.key).refusal("remember", text="A note.")

    rest, mcp = [line for line in log() if line["level"] == "error"]
    assert (response.status_code, rest["request_id"]) == (500, response["X-Request-ID"])
    for crash in (rest, mcp):
        assert crash["exception"] == "django.db.utils.IntegrityError"
        assert "in break_a_constraint" in crash["traceback"]
        assert "SQLSTATE 23505 note_text_key" in crash["traceback"]
    assert "marker-plum" not in str(log())


def test_a_job_that_crashes_is_logged_under_its_id_without_its_words(cast, admin, log, monkeypatch):
    def work(job):
        raise KeyError("marker-plum")

    monkeypatch.setitem(runner.kinds, "sweep", runner.JobKind(work, "", is_private=False, lane=runner.QUICK, tries=1))
    job = cast.job("/sweeps", status="failed", preview=True)

    queued, crash, tried = [line for line in log() if line.get("job") == job["id"]]
    assert (bool(queued["request_id"]), crash["exception"], tried["outcome"]) == (True, "KeyError", "failed")
    assert "marker-plum" not in str(log())


def test_a_librarys_words_are_left_out_and_its_place_is_given(log):
    library, word = logging.getLogger("some.library"), "marker-plum"

    library.warning("Cannot parse %r", word)
    library.warning(f"Cannot parse {word}", extra={"fields": {"word": word}})

    assert log()[0]["message"].startswith("Cannot parse %r [")
    assert "test_monitoring.py:" in log()[1]["message"]
    assert word not in str(log())


def test_a_terminal_gets_text_and_only_what_is_wrong(monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda descriptor: False)
    assert logs.Options.from_environment({}) == logs.Options(is_json=True, level="WARNING", has_details=False)

    monkeypatch.setattr(os, "isatty", lambda descriptor: True)
    assert logs.Options.from_environment({}) == logs.Options(is_json=False, level="WARNING", has_details=False)
    assert logs.Options.from_environment({"SECONDED_LOG_FORMAT": " JSON "}) == logs.Options(True, "INFO", False)
    with pytest.raises(StartupError, match="set it to json or text"):
        logs.Options.from_environment({"SECONDED_LOG_FORMAT": "xml"})


def test_metrics_are_off_until_there_is_a_token_and_no_key_stands_in_for_it(admin, scrape, settings):
    assert [scrape(token).status_code for token in (TOKEN, admin.key, "")] == [200, 401, 401]

    settings.SECONDED_METRICS_TOKEN = ""
    assert scrape("").status_code == 404


def test_metrics_show_waiting_work_and_name_no_workspace(cast, admin, scrape, later):
    def value(name):
        return next(float(line.split()[-1]) for line in scrape().text.splitlines() if line.startswith(name))

    queued = 'seconded_jobs{kind="sweep",status="queued"}'
    before = value(queued)
    admin.post("/sweeps", preview=True)
    admin.browser().get(cast.page("memories"))
    later(minutes=10)

    assert value(queued) == before + 1
    assert value("seconded_job_wait_seconds") >= 600
    assert value('seconded_requests_total{method="GET",route="/w/<workspace>/memories",status="200"}') >= 1
    page = scrape().text
    assert not any(str(name) in page for name in (cast.workspace.slug, cast.workspace.pk, Job.objects.first().pk))


class TestReadiness:
    @pytest.fixture
    def ready(self, db, client, no_embedder):
        for part in heartbeat.PATIENCE:
            heartbeat.beat(part, QUEUES if part == "worker" else ())
        yield lambda: ((response := client.get("/readyz")).status_code, *response.json().values())
        for part in heartbeat.PATIENCE:
            heartbeat.leave(part)

    def test_a_part_that_falls_silent_is_named_and_requests_are_still_welcome(self, ready, later):
        assert ready() == (200, "ok", [])

        later(seconds=40)
        assert ready() == (200, "degraded", ["worker"])

    def test_a_queue_that_no_worker_takes_counts_as_no_worker(self, ready):
        heartbeat.leave("worker")
        heartbeat.beat("worker", QUEUES[1:])

        assert ready() == (200, "degraded", ["worker"])

    def test_a_missing_model_is_named(self, ready, settings, tmp_path):
        settings.SECONDED_EMBEDDER = str(tmp_path)

        assert ready() == (200, "degraded", ["embedder"])

    def test_a_database_that_is_behind_the_code_is_not_ready(self, ready):
        with connection.cursor() as cursor:
            cursor.execute("delete from django_migrations where app = 'recall'")

        assert ready() == (503, "down", ["migrations"])

    def test_servers_that_are_down_are_named_and_metrics_still_answer(self, ready, scrape, settings):
        def refuse(*statement):
            raise OperationalError

        settings.SECONDED_REDIS_URL = f"redis://127.0.0.1:{free_port()}"

        with connection.execute_wrapper(refuse):
            assert ready() == (503, "down", ["database", "redis"])
            assert 'seconded_up{part="database"} 0.0' in scrape().text
