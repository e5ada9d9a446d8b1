import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from seconded.embedded import programs
from seconded.instance import Instance


class Mirror(ThreadingHTTPServer):
    """A channel that has no packages, and that can keep a download waiting."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), NotFound)
        self.asked, self.may_answer = threading.Event(), threading.Event()

    def handle_error(self, request, client_address):
        """Its clients hang up on it."""


class NotFound(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.set()
        self.server.may_answer.wait()
        self.send_error(404)


@pytest.fixture
def mirror(server, tmp_path):
    with Mirror() as mirror:
        threading.Thread(target=mirror.serve_forever).start()
        server.environment["SECONDED_CACHE"] = str(tmp_path / "cache")
        server.environment["SECONDED_CONDA_CHANNEL"] = f"http://me:hunter2@127.0.0.1:{mirror.server_port}/channel"
        yield mirror
        mirror.may_answer.set()
        mirror.shutdown()


def test_a_failed_download_gets_one_line_with_the_remedy(server, mirror):
    mirror.may_answer.set()

    result = server.run(*server.arguments, check=False)

    progress, error = result.stderr.splitlines()
    assert result.returncode == 1
    assert progress.startswith("Downloading")
    assert "404" in error
    assert "SECONDED_CONDA_CHANNEL" in error
    assert "hunter2" not in error


def test_an_interrupted_download_does_not_count_as_installed(server, mirror, tmp_path):
    server.launch()
    assert mirror.asked.wait(120), server.log

    assert server.stop() == 0
    assert not programs.are_installed(Instance(home=server.home, cache=tmp_path / "cache"))
