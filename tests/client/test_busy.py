"""A write that could not get its turn has changed nothing, so every client sends it again."""

import json
from io import BytesIO

import anyio
import pytest

from seconded_client import ApiError, Client, transport
from seconded_client.mcp.stdio import Forwarder

PROBLEM = {"code": "busy", "detail": "The workspace is busy, and nothing was changed. Try again."}
BUSY = (503, {"Retry-After": "2"}, json.dumps(PROBLEM))
BUSY_OVER_MCP = (503, {"Retry-After": "2"}, json.dumps({"jsonrpc": "2.0", "id": None, "error": {"data": PROBLEM}}))


@pytest.fixture(autouse=True)
def waits(monkeypatch, stranger):
    """The clock moves only by these."""
    waited = []
    monkeypatch.setattr(transport, "sleep", waited.append)
    monkeypatch.setattr(transport, "monotonic", lambda: sum(waited), raising=False)
    return waited


def test_it_waits_as_long_as_it_is_asked_and_a_little_more(canned, waits):
    canned.first = [BUSY] * 3
    canned.answer("/memories", {"id": "m1"}, 201)

    assert Client(canned.url, "any-key").remember("Drain first.") == {"id": "m1"}

    assert (len(canned.requests), len(set(canned.requests))) == (4, 1)
    assert (len(set(waits)), min(waits) >= 2, max(waits) <= 3) == (3, True, True)


def test_a_command_gives_up_in_the_servers_words(caller, canned):
    canned.first = [BUSY] * 50

    assert PROBLEM["detail"] in caller.error("remember", "Drain first.", exits=4)
    assert len(canned.requests) == 6


@pytest.mark.parametrize(("timeout", "requests"), [(1.5, 1), (3.9, 2)])
def test_it_stays_within_the_callers_timeout(canned, waits, timeout, requests):
    canned.first = [BUSY] * 50

    with pytest.raises(ApiError) as raised:
        Client(canned.url, "any-key", timeout=timeout).remember("Drain first.")

    assert (raised.value.status, raised.value.code, raised.value.retry_after) == (503, "busy", 2)
    assert (len(canned.requests), sum(waits) < timeout) == (requests, True)


def test_an_upload_is_sent_whole_again_and_a_download_is_written_once(canned):
    client, file = Client(canned.url, "any-key"), BytesIO()
    canned.answer("/imports", {"id": "i1"}, 201)
    canned.answer("/exports", "Drain first.", **{"Content-Disposition": "attachment"})

    canned.first = [BUSY] * 2
    assert client.upload("/imports", [("a.md", b"Vacuum first.")], to="memory") == {"id": "i1"}
    assert ["Vacuum first." in request.body for request in canned.requests] == [True] * 3

    canned.first = [BUSY] * 2
    client.download("/exports", {}, file)
    assert file.getvalue() == b"Drain first."


@pytest.mark.parametrize(("refusals", "said"), [(2, "Kept."), (50, PROBLEM["detail"])])
def test_the_stdio_server_tries_again_before_it_tells_the_model(canned, monkeypatch, refusals, said):
    monkeypatch.setenv("SECONDED_URL", canned.url)
    monkeypatch.setenv("SECONDED_KEY", "any-key")
    kept = {"result": {"content": [{"type": "text", "text": "Kept."}]}}
    canned.first = [*[BUSY_OVER_MCP] * refusals, (200, {}, json.dumps(kept))]

    result = anyio.run(Forwarder("", {}), "remember", {"text": "Drain first."})

    assert result.content[0].text == said


def test_no_other_failure_is_sent_again_since_it_may_have_taken_effect(canned):
    canned.answer("/memories", {"code": "unavailable", "detail": "It is away."}, 503, **{"Retry-After": "1"})

    with pytest.raises(ApiError, match="away"):
        Client(canned.url, "any-key").remember("Drain first.")

    assert len(canned.requests) == 1
