"""Bodies with `Transfer-Encoding: chunked`, as .NET's clients send them, under the real web server."""

import http.client
import json
import re
import select
import socket
from contextlib import closing, suppress
from pathlib import Path

import httpx2
import pytest

from tests.browser.live import workspace_with
from tests.seconded.operator import operator_of
from tests.seconded.running import running
from tests.seconded.ways_in import WaysIn, in_pieces, publish

MEGABYTE = 2**20
JSON, FORM, FILES = "application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"


@pytest.fixture(scope="module")
def ways(template):
    environment = {"SECONDED_EMBEDDER": "off", "SECONDED_ENTAILMENT": "off"}
    with (
        running(environment=environment, template=template) as server,
        operator_of(server) as server.operator,
        httpx2.Client(timeout=60, trust_env=False) as server.http,
    ):
        admin, reviewer = workspace_with(server, admin="admin", reviewer="reviewer")
        publish(admin, reviewer, "Let the kiln cool overnight. 窑要放凉。")
        ways = WaysIn(admin, in_pieces)
        with closing(ways.browser):
            yield ways


def begin(ways, path, content_type):
    connection = http.client.HTTPConnection("127.0.0.1", ways.person.server.port, timeout=60)
    connection.putrequest("POST", path)
    connection.putheader("Authorization", f"Bearer {ways.person.key}")
    connection.putheader("Cookie", f"seconded_csrf={ways.browser.cookies['seconded_csrf']}")
    connection.putheader("Content-Type", content_type)
    connection.putheader("Transfer-Encoding", "chunked")
    connection.endheaders()
    return closing(connection)


def peak_memory(server):
    status = Path(f"/proc/{server.pids('gunicorn')[-1]}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024


@pytest.mark.parametrize("way", ["rest", "mcp", "mem0", "dify", "console"])
def test_every_way_in_reads_it(ways, way):
    answer = getattr(ways, way)("kiln 窑")

    assert answer.request.headers["Transfer-Encoding"] == "chunked"
    assert (answer.status_code, "cool overnight" in answer.text) == (200, True)


def test_an_upload_may_be_larger_than_other_requests(ways, monkeypatch):
    monkeypatch.setattr(ways, "frame", lambda body: in_pieces(body, MEGABYTE))

    assert "Glaze dries" in ways.upload(b"Glaze dries overnight.").json()["items"][0]["text"]
    assert ways.upload(b"x" * 17 * MEGABYTE).status_code == 202


@pytest.mark.parametrize(
    ("path", "content_type", "limit", "said"),
    [
        ("/api/v1/memories", JSON, 16, '"code": "too_large"'),
        ("/mcp", JSON, 16, '"code": "too_large"'),
        ("/compat/mem0/v3/memories/add/", JSON, 16, '"code": "too_large"'),
        ("/compat/dify/retrieval", JSON, 16, '"error_code": 3001'),
        ("/sign-in", FORM, 16, "larger than 16 MB"),
        ("/api/v1/imports", FILES, 100, '"code": "too_large"'),
        ("/sign-in", FILES, 100, "larger than 100 MB"),
    ],
)
def test_one_that_never_ends_is_refused_at_the_limit_and_not_held_in_memory(ways, path, content_type, limit, said):
    before, sent = peak_memory(ways.person.server), 0

    with begin(ways, path, content_type) as connection:
        with suppress(ConnectionError):
            while not select.select([connection.sock], [], [], 0)[0]:
                connection.send(b"%x\r\n%b\r\n" % (MEGABYTE, b"x" * MEGABYTE))
                sent += 1
                assert sent < limit + 64  # The sockets' buffers hold some.
        answer = connection.getresponse()

        assert (answer.status, said in answer.read().decode()) == (413, True)
    assert peak_memory(ways.person.server) - before < 14 * MEGABYTE


@pytest.mark.parametrize("ending", [b"", b"not a size\r\n"], ids=["cut off", "malformed"])
def test_one_that_breaks_off_is_refused_and_not_taken_for_whole(ways, ending):
    body = json.dumps({"text": "Half a lesson."}).encode()

    with begin(ways, "/api/v1/memories", JSON) as connection:
        connection.send(b"%x\r\n%b\r\n%b" % (len(body), body, ending))
        connection.sock.shutdown(socket.SHUT_WR)
        answer = connection.getresponse()

        assert (answer.status, "is malformed" in json.load(answer)["detail"]) == (400, True)
    assert ways.person.all("/memories") == []
