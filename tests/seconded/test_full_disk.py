"""A real `seconded up` whose home, log and temporary files are on a small file system of its own."""

import errno
import json
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from uuid import uuid4

import httpx2
import psycopg
import pytest

from seconded.embedded.postgres import connect_as_superuser
from seconded.instance import Instance
from seconded_client.hooks import health
from tests.browser.live import agent_of, workspace_with
from tests.client.hooks.laptop import Laptop
from tests.seconded.operator import operator_of
from tests.seconded.running import Server, eventually
from tests.seconded.ways_in import WaysIn, in_pieces, publish

MEGABYTE = 2**20
# Only Postgres's log of writes grows by this. It cannot go on without one, and stops.
WRITE_AHEAD = "select pg_logical_emit_message(true, 'test', repeat('x', 64 * 1024 * 1024))"


@dataclass
class Disk:
    enter: list[str]  # Runs a command where the disk is mounted.
    folder: Path  # Where it can be reached from here.

    @contextmanager
    def full(self, but=0):
        with (self.folder / "ballast").open("wb", buffering=0) as ballast:
            with pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC):  # noqa: PT012
                while True:
                    ballast.write(bytes(MEGABYTE))
            ballast.truncate(ballast.tell() - but)
        try:
            yield
        finally:
            (self.folder / "ballast").unlink()


@contextmanager
def small_disk(folder):
    folder.mkdir()
    script = 'mount -t tmpfs -o size=300m small "$0" && echo mounted && exec cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "--mount", "sh", "-c", script, folder], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip("Mounting a file system needs root.")
        yield Disk(["nsenter", f"--target={holder.pid}", "--mount"], Path(f"/proc/{holder.pid}/root{folder}"))


@pytest.fixture(scope="module")
def site(template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("disk")
    environment = {"SECONDED_EMBEDDER": "off", "SECONDED_ENTAILMENT": "off", "SECONDED_LOG_LEVEL": "info"}
    # With the comma, the sockets are kept outside the home, where the operator can reach them.
    home = folder / "small,disk"
    with small_disk(home) as disk:
        server = Server(disk.folder, environment={**environment, "SECONDED_HOME": str(home), "TMPDIR": str(home)})
        server.command, server.disk = [*disk.enter, *server.command], disk
        server.environment["SECONDED_PUBLIC_URL"] = server.url  # The operator cannot read it from the home.
        template.copy_to(disk.folder)
        try:
            server.start()
            with operator_of(server) as server.operator, httpx2.Client(timeout=60, trust_env=False) as server.http:
                yield server
        finally:
            server.stop()


@pytest.fixture
def ways(site):
    admin, reviewer = workspace_with(site, admin="admin", reviewer="reviewer")
    publish(admin, reviewer, "Let the kiln cool overnight.")
    ways = WaysIn(admin)
    with closing(ways.browser):
        yield ways


def until_refused(ask):
    """Postgres goes on for as long as its files have room inside."""
    for taken in range(2000):
        if (answer := ask()).status_code >= 300:
            return taken, answer
    pytest.fail("It was never refused.")


def test_it_is_named_nothing_is_lost_and_it_mends_when_there_is_room(site, ways, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    admin, web = ways.person, site.pids("gunicorn")
    laptop = Laptop(tmp_path, site.url, agent_of(admin).key)

    with site.disk.full():
        kept, writing = until_refused(lambda: admin.send("POST", "/memories", {"text": f"Shelf {uuid4()}."}))
        served, recalling = until_refused(lambda: ways.rest("kiln"))
        mem0, dify, console = (until_refused(partial(ask, "glaze"))[1] for ask in (ways.mem0, ways.dify, ways.console))
        eventually(lambda: "disk is full" in ways.mcp("glaze").text)
        uploading = ways.upload(b"x" * 3 * MEGABYTE)
        ways.frame = lambda body: in_pieces(body, MEGABYTE)
        chunked, mcp = ways.rest("x" * 3 * MEGABYTE), ways.mcp("x" * 3 * MEGABYTE)
        laptop.prompt(" ".join(uuid4().hex[:8] for _ in range(3000)))
        assert health.report("claude").spooled_events == 1
        # Each is a new line in the metrics' files, which are mapped into memory.
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"):
            for route in ("teams", "jobs", "topics", "gaps", "tools", "pairs"):
                assert site.http.request(method, f"{site.url}/api/v1/{route}").status_code == 401
        assert "disk" in site.http.get(f"{site.url}/readyz").json()["down"]

    for answer in (writing, recalling, uploading, chunked, mem0):
        assert (answer.status_code, answer.json()["code"], answer.headers["Retry-After"]) == (503, "disk_full", "30")
    assert [answer.status_code for answer in (dify, mcp, console)] == [503] * 3
    for said in (dify.json()["error_msg"], mcp.json()["error"]["message"], console.text):
        assert "disk is full" in said
    assert (len(web), site.pids("gunicorn")) == (2, web)
    assert len(admin.every("/memories")) == kept
    assert len([each for each in admin.every("/receipts") if each["query"] == "kiln"]) == served
    assert "cool overnight" in ways.rest("kiln").text
    laptop.hook("Stop")
    assert (health.report("claude").spooled_events, len(admin.all("/sessions"))) == (0, 1)


def test_a_database_that_it_has_stopped_starts_again_when_there_is_room(site, ways):
    memory = ways.person.remember("Wedge the clay first.")

    with site.disk.full():
        with pytest.raises(psycopg.OperationalError), connect_as_superuser(Instance(site.home, site.home)) as database:
            database.execute(WRITE_AHEAD)
        eventually(lambda: not site.pids("bin/postgres"))
        assert ways.rest("kiln").json()["code"] == "disk_full"

    eventually(lambda: ways.rest("kiln").status_code == 200, seconds=120)
    assert ways.person.get(f"/memories/{memory['id']}")["text"] == "Wedge the clay first."
    eventually(site.is_ready, seconds=120)
    assert ways.person.draft([memory])["status"] == "draft"


@pytest.mark.parametrize(("left", "verdict", "said"), [(25 * MEGABYTE, "warning", "nearly full"), (0, "wrong", "full")])
def test_the_doctor_says_so_beforehand(site, left, verdict, said):
    with site.disk.full(but=left):
        done = site.run("doctor", "--json", check=False)

    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    [finding] = [each for each in report["checks"] if each["name"] == "disk"]
    assert (finding["verdict"], f"is {said}" in finding["detail"]) == (verdict, True)
