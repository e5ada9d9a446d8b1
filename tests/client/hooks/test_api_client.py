"""The hooks' own HTTP."""

import os
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from seconded_client import UnreachableError
from seconded_client.hooks import api_client
from seconded_client.hooks.deadline import Deadline
from seconded_client.settings import Login
from tests.client.hooks.stub import Handler, Stub


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_")]:
        monkeypatch.delenv(name)
    api_client._tls.cache_clear()


@pytest.fixture
def secure(tmp_path):
    """A stub that speaks TLS, with a certificate of its own."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stub"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    stub = Stub()
    stub.socket = context.wrap_socket(stub.socket, server_side=True)
    stub.url, stub.certificate = stub.url.replace("http", "https"), str(certificate)
    with stub.serving():
        yield stub


def post(url):
    return api_client.ApiClient(Login(url, "any-key"), Deadline(10)).post("/recall", {})


def test_a_chunked_answer_is_read(stub):
    stub.raw = b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n{"a\r\n4;x\r\n":1}\r\n0\r\n\r\n'

    assert post(stub.url) == {"a": 1}


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"HTTP/1.1 307 Moved\r\nLocation: /elsewhere\r\n\r\n", "not followed"),
        (b"HTTP/1.1 200 OK\r\n\r\n<html>", "not as Seconded"),
        (b"SSH-2.0\r\n", "not in HTTP"),
    ],
)
def test_other_answers_are_failures(stub, raw, cause):
    stub.raw = raw

    with pytest.raises(UnreachableError, match=cause):
        post(stub.url)
    assert len(stub.requests) == 1


def test_the_key_goes_to_no_server_whose_certificate_is_not_trusted(secure):
    with pytest.raises(UnreachableError, match="CERTIFICATE_VERIFY_FAILED"):
        post(secure.url)
    assert not secure.requests


def test_https_goes_through_a_proxy_unless_it_is_excepted(secure, stub, monkeypatch):
    class Tunnel(Handler):
        def do_CONNECT(self):
            stub.headers.append(self.headers)
            with socket.create_connection(secure.server_address) as onward:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=relay, args=[self.connection, onward], daemon=True).start()
                relay(onward, self.connection)

    def relay(source, target):
        with suppress(OSError):
            while chunk := source.recv(65_536):
                target.sendall(chunk)

    stub.RequestHandlerClass = Tunnel
    monkeypatch.setenv("SSL_CERT_FILE", secure.certificate)
    monkeypatch.setenv("HTTPS_PROXY", stub.url.replace("//", "//u:p@"))
    assert post(secure.url)["receipt"] == "r1"
    monkeypatch.setenv("NO_PROXY", "example.invalid, 127.0.0.1")
    assert post(secure.url)["receipt"] == "r2"

    [seen] = stub.headers
    assert (seen["Proxy-Authorization"], seen["Authorization"]) == ("Basic dTpw", None)


def test_plain_http_uses_a_proxy_but_not_for_this_machine(stub, monkeypatch):
    monkeypatch.setenv("http_proxy", stub.url)

    post(stub.url)
    post("http://seconded.invalid/under")

    assert [path for path, _body in stub.requests] == ["/recall", "http://seconded.invalid/under/api/v1/recall"]


@pytest.mark.parametrize("exceptions", ["*.corp.invalid", "localhost corp.invalid", "localhost,*", ".CORP.invalid"])
def test_each_way_of_writing_an_exception_to_the_proxy_is_read(monkeypatch, exceptions):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.invalid")
    address = urlsplit("https://seconded.corp.invalid")
    assert api_client._proxy_for(address).hostname == "proxy.invalid"

    monkeypatch.setenv("NO_PROXY", exceptions)

    assert api_client._proxy_for(address) is None


def test_a_proxy_gets_a_token_that_has_no_password(stub, monkeypatch):
    monkeypatch.setenv("http_proxy", stub.url.replace("//", "//token@"))

    post("http://seconded.invalid")

    assert stub.headers[-1]["Proxy-Authorization"] == "Basic dG9rZW46"
