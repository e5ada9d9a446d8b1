"""Every request here goes to a loopback server of the test's own, and every name to a fake resolver."""

import base64
import hmac
import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address, ip_network
from threading import Event, Thread
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from standardwebhooks import Webhook

from governance.errors import Invalid
from governance.network import outbound
from governance.notices.formats import signature
from tests.cast import run_jobs, tables_holding

LOOPBACK = ip_address("127.0.0.1")


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.got.append(SimpleNamespace(path=self.path, headers=self.headers, raw=body, json=json.loads(body)))
        status, answer = self.server.answers.pop(0) if self.server.answers else (200, b'{"code": 0, "errcode": 0}')
        with suppress(ConnectionError):
            self.wfile.write(f"HTTP/1.0 {status} -\r\nLocation: /elsewhere\r\n".encode())
            while answer is None and not self.server.closing.wait(0.05):
                self.wfile.write(b"X")
            self.wfile.write(b"\r\n" + (answer or b""))


@pytest.fixture
def receiver(settings, monkeypatch, no_embedder):
    monkeypatch.setattr(outbound, "resolve", lambda host, port: [LOOPBACK])
    settings.SECONDED_PRIVATE_NETWORKS = [ip_network("127.0.0.0/8")]
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.got, server.answers, server.closing = [], [], Event()
        server.url = f"http://hooks.test:{server.server_port}/hook?token=marker-token"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def deliver(cast, later):
    return lambda seconds=10: later(seconds=seconds) or run_jobs(cast.workspace)


def signed(key, message):
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def test_the_signature_is_the_standards():
    secret = "whsec_" + base64.b64encode(b"a" * 24).decode()

    assert signature(secret, "m1", 1700000000, b"{}") == "v1,evxVDleG/PF6IyjJulz5PH80fq+B8YWnh1PzLonfGlU="


def test_a_standard_webhook_passes_the_reference_verifier_and_carries_no_text(cast, admin, author, receiver, deliver):
    webhook = admin.post("/webhooks", url=receiver.url)
    promotion = author.propose(title="marker-plum-71", body="Use marker-pear-72.")

    deliver()

    [request] = receiver.got
    payload = Webhook(webhook["secret"]).verify(request.raw, dict(request.headers))
    assert (payload["type"], payload["data"]["id"]) == ("review_needed", promotion["id"])
    assert request.headers["Host"].startswith("hooks.test:")
    assert b"marker" not in request.raw
    shown = [admin.all("/webhooks"), admin.all("/audit"), admin.browser().get(cast.page("upkeep/webhooks")).content]
    assert not any(secret in str(shown) for secret in ("marker-token", webhook["secret"]))


def test_the_database_holds_neither_its_address_nor_its_secret(admin, receiver):
    webhook = admin.post("/webhooks", url=receiver.url)

    assert tables_holding("hooks.test") == ["governance_webhook"]
    assert tables_holding("marker-token") == tables_holding(webhook["secret"]) == []


def test_under_another_secret_key_it_says_so_until_the_old_one_is_given(cast, admin, receiver, settings):
    path = f"/webhooks/{admin.post('/webhooks', url=receiver.url)['id']}"
    old, settings.SECRET_KEY = settings.SECRET_KEY, "another" * 10

    assert "SECONDED_OLD_SECRET_KEY" in cast.job(f"{path}/test", status="failed")["error"]
    assert "add it again" in admin.browser().get(cast.page("upkeep/webhooks")).text
    assert receiver.got == []

    settings.SECRET_KEY_FALLBACKS = [old]
    cast.job(f"{path}/test")

    assert len(receiver.got) == 1


def test_each_chat_gets_its_own_form_signed_its_own_way(admin, author, receiver, deliver):
    for name, secret in {"slack": "", "feishu": "S3", "dingtalk": "SEC4", "wecom": ""}.items():
        admin.post("/webhooks", format=name, url=f"{receiver.url}&to={name}", secret=secret)
    author.propose(body="Use Redis.")

    deliver()

    got = {parse_qs(urlsplit(each.path).query)["to"][0]: each for each in receiver.got}
    text, feishu, query = got["slack"].json["text"], got["feishu"].json, parse_qs(urlsplit(got["dingtalk"].path).query)
    assert "A promotion needs review: http" in text
    assert got["dingtalk"].json == got["wecom"].json == {"msgtype": "text", "text": {"content": text}}
    assert (feishu["content"], feishu["sign"]) == ({"text": text}, signed(f"{feishu['timestamp']}\nS3", ""))
    assert (query["sign"], len(query["timestamp"][0])) == ([signed("SEC4", f"{query['timestamp'][0]}\nSEC4")], 13)


def test_a_burst_is_one_chat_message_within_wecoms_limit(admin, author, receiver, deliver):
    admin.post("/webhooks", format="wecom", url=receiver.url)
    for number in range(20):
        author.propose(body=f"Use number {number}.")

    deliver()

    [request] = receiver.got
    assert len(request.json["text"]["content"].encode()) <= 2048
    assert request.json["text"]["content"].endswith(" more.")


def test_nothing_is_sent_of_a_restricted_collection_or_of_a_kind_not_asked_for(
    cast, admin, reviewer, receiver, deliver
):
    admin.post("/webhooks", url=receiver.url, kinds=["retracted"])
    public, restricted = cast.publish("Use Redis."), cast.publish("Backups go to tape.")
    reviewer.post(f"/knowledge/{public}/retract", reason="Wrong.")
    admin.patch("/collections/general", restricted=True)
    admin.post("/collections/general/grants", member=reviewer.id, right="review")
    reviewer.post(f"/knowledge/{restricted}/retract", reason="Wrong.")

    deliver()

    assert [(each.json["type"], each.json["data"]["id"]) for each in receiver.got] == [("retracted", public)]


def test_a_failed_delivery_is_sent_again_under_the_same_id(admin, author, receiver, deliver):
    admin.post("/webhooks", url=receiver.url)
    receiver.answers = [(503, b"marker-inside"), (302, b"")]
    author.propose(body="Use Redis.")

    deliver()
    assert admin.all("/webhooks")[0]["error"] == "It answered with HTTP 503."
    deliver()
    deliver(60)
    deliver(600)

    assert [each.path for each in receiver.got] == ["/hook?token=marker-token"] * 3
    assert len({each.headers["webhook-id"] for each in receiver.got}) == 1
    assert admin.all("/webhooks")[0]["error"] == ""


@pytest.mark.parametrize(
    ("name", "answer", "cause"),
    [
        ("feishu", (200, b'{"code": 19021, "msg": "sign match fail"}'), "code 19021"),
        ("dingtalk", (200, b'{"errcode": 310000}'), "code 310000"),
        ("wecom", (200, b"<html>"), "not that of such a bot"),
        ("standard", (410, b""), "turned off"),
        ("slack", (200, None), "could not be reached"),
    ],
)
def test_a_refusal_is_known_even_behind_http_200(cast, admin, receiver, monkeypatch, name, answer, cause):
    monkeypatch.setattr(outbound, "SECONDS", 1 if answer[1] is None else 15)
    webhook = admin.post("/webhooks", format=name, url=receiver.url)
    receiver.answers = [answer]

    assert cause in cast.job(f"/webhooks/{webhook['id']}/test", "failed")["error"]
    assert admin.get(f"/webhooks/{webhook['id']}")["active"] is (answer[0] != 410)


def test_a_name_that_leads_to_a_private_address_is_not_called(cast, admin, receiver, settings):
    webhook = admin.post("/webhooks", url=receiver.url)
    assert cast.job(f"/webhooks/{webhook['id']}/test")["result"] == {"delivered": 1}
    settings.SECONDED_PRIVATE_NETWORKS = []

    assert "SECONDED_PRIVATE_NETWORKS" in cast.job(f"/webhooks/{webhook['id']}/test", "failed")["error"]
    assert len(receiver.got) == 1


def test_one_private_address_among_a_names_is_enough_to_refuse_it(cast, admin, receiver, settings, monkeypatch):
    settings.SECONDED_PRIVATE_NETWORKS = [ip_network("127.0.0.1/32")]
    monkeypatch.setattr(outbound, "resolve", lambda host, port: [LOOPBACK, ip_address("127.0.0.2")])

    cast.job(f"/webhooks/{admin.post('/webhooks', url=receiver.url)['id']}/test", "failed")

    assert receiver.got == []


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "10.0.0.5", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1", "fe80::1", "fd00::1"]
)
def test_what_counts_as_private(address):
    """Only judged: nothing is connected to."""
    forms = [address] if ":" in address else [address, f"::ffff:{address}", f"64:ff9b::{address}", f"::{address}"]
    for form in forms:
        with pytest.raises(Invalid, match="private"):
            outbound.require_allowed(ip_address(form), "https")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("https://127.0.0.1/hook", "private"),
        ("https://localhost/hook", "private"),
        ("https://[::1]/hook", "private"),
        ("http://hooks.test/hook", "Use https"),
        ("https://name:word@hooks.test/", "no name or password"),
        ("ftp://hooks.test/", "https://"),
        ("hooks.test", "https://"),
    ],
)
def test_an_address_that_cannot_work_is_refused_at_once(admin, reviewer, url, cause):
    assert cause in admin.post("/webhooks", url=url, expect=400)["detail"]
    reviewer.post("/webhooks", url="https://hooks.test/", expect=403)


def test_retrying_a_failed_test_sends_it_again(cast, admin, receiver):
    webhook = admin.post("/webhooks", url=receiver.url)
    receiver.answers = [(500, b""), (500, b"")]
    failed = cast.job(f"/webhooks/{webhook['id']}/test", "failed")
    retry = f"/jobs/{failed['id']}/retry"

    assert "HTTP 500" in cast.job(retry, "failed")["error"]
    assert cast.job(retry)["result"] == {"delivered": 1}

    assert [request.json["type"] for request in receiver.got] == ["test"] * 3
    assert not admin.get(f"/webhooks/{webhook['id']}")["error"]


@pytest.mark.parametrize("is_test", [True, False])
def test_a_call_to_a_webhook_that_is_off_or_deleted_cannot_be_retried(admin, author, receiver, deliver, is_test):
    path = f"/webhooks/{admin.post('/webhooks', url=receiver.url)['id']}"
    receiver.answers = [(410, b"")]
    admin.post(f"{path}/test") if is_test else author.propose(title="Snapshots", body="Take one first.")
    deliver()
    [failed] = admin.all("/jobs?status=failed")

    assert "turned off" in admin.post(f"/jobs/{failed['id']}/retry", expect=409)["detail"]
    admin.delete(path)
    assert "deleted" in admin.post(f"/jobs/{failed['id']}/retry", expect=409)["detail"]
    assert admin.get(f"/jobs/{failed['id']}")["status"] == "failed"
