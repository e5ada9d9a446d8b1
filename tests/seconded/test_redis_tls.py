"""Every client of Redis checks its certificate before it sends the password."""

import os
import socketserver
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import pytest

from tests.seconded.installing import ROOT

PASSWORD = "FAKEpass123"
# The web server writes to the queue. A worker reads from it, on a copy of its connection.
CLIENTS = {
    "queue, writing": "app.connection_for_write().ensure_connection(max_retries=0)",
    "queue, reading": "app.connection_for_read().clone().ensure_connection(max_retries=0)",
    "cache": "cache.get('anything')",
    "counts": "redis_server.client().ping()",
    "start-up and doctor": "checks.require_redis(Instance.from_environment())",
}
PROCESS = """
import sys
from django.core.cache import cache
from governance.network import redis_server
from seconded.celery import app
from seconded.commands import checks
from seconded.instance import Instance

for line in sys.stdin:
    try:
        eval(line)
    except Exception as error:
        print(error, flush=True)
"""


class Listener(socketserver.BaseRequestHandler):
    """Keeps the first thing that a client says after the handshake, and hangs up."""

    def handle(self):
        with suppress(OSError), self.server.context.wrap_socket(self.request, server_side=True) as connection:
            self.server.heard += connection.recv(4096)


@contextmanager
def listening(folder, name):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stub"
    names = ["-addext", f"subjectAltName={name}", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    with socketserver.TCPServer(("127.0.0.1", 0), Listener) as server:
        server.context, server.certificate = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), certificate
        server.context.load_cert_chain(certificate, key)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def attempts(folder, *, name, options="", variable=""):
    """For each client: whether the password arrived, and the error that the client ended with."""
    with listening(folder, name) as server:
        url = f"rediss://:{PASSWORD}@127.0.0.1:{server.server_address[1]}/0{options.format(ca=server.certificate)}"
        environment = {key: value for key, value in os.environ.items() if not key.startswith("SSL_CERT_")}
        environment |= {"SECONDED_REDIS_URL": url, "DJANGO_SETTINGS_MODULE": "seconded.settings"}
        environment |= {variable: str(server.certificate)} if variable else {}
        pipes, found = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}, {}
        with subprocess.Popen([sys.executable, "-c", PROCESS], cwd=ROOT, env=environment, text=True, **pipes) as run:
            for client, call in CLIENTS.items():
                server.heard = b""
                print(call, file=run.stdin, flush=True)
                error = run.stdout.readline()
                found[client] = (PASSWORD.encode() in server.heard, error)
        return found


@pytest.mark.parametrize(
    "setting",
    [
        pytest.param({"name": "IP:127.0.0.1"}, id="an unknown authority"),
        pytest.param({"name": "DNS:other.invalid", "variable": "SSL_CERT_FILE"}, id="another host's certificate"),
        pytest.param({"name": "DNS:other.invalid", "options": "?ssl_ca_certs={ca}"}, id="the same, by the URL"),
    ],
)
def test_no_password_is_sent_to_a_server_with_a_wrong_certificate(tmp_path, setting):
    found = attempts(tmp_path, **setting)

    assert [client for client, (was_sent, _error) in found.items() if was_sent] == []
    assert all("CERTIFICATE_VERIFY_FAILED" in error for _was_sent, error in found.values())
    assert "add ssl_ca_certs=" in found["start-up and doctor"][1]


@pytest.mark.parametrize(
    "setting",
    [
        {"name": "IP:127.0.0.1", "variable": "SSL_CERT_FILE"},
        {"name": "IP:127.0.0.1", "options": "?ssl_ca_certs={ca}&ssl_cert_reqs=CERT_REQUIRED&ssl_min_version=771"},
        {"name": "DNS:other.invalid", "options": "?ssl_ca_certs={ca}&ssl_check_hostname=no"},
        {"name": "DNS:other.invalid", "options": "?ssl_cert_reqs=none"},
    ],
    ids=lambda setting: setting.get("options") or setting["variable"],
)
def test_what_the_operator_trusts_is_trusted_by_every_client(tmp_path, setting):
    found = attempts(tmp_path, **setting)

    assert [client for client, (was_sent, _error) in found.items() if was_sent] == list(CLIENTS)
