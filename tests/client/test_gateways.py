"""Other makers' own clients, unmodified, against the live server."""

import os
import socket
import sys
from contextlib import asynccontextmanager
from importlib import import_module

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from seconded_client import settings
from seconded_client.mcp.server import server_for
from seconded_client.mcp.stdio import Forwarder

TOOLS = ["recall", "read", "remember", "forget", "propose", "report_outcome"]


@asynccontextmanager
async def over_http(shell, mode):
    headers = {"Authorization": f"Bearer {shell.key}", "Seconded-Context": "env=test,mysql=8.0.36"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{shell.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


def over_stdio(shell, mode):
    settings.save_login(settings.Login(shell.url, shell.key), "claude")
    arguments = ["-m", "seconded_client", "mcp", "--agent", "claude", "--context", "env=test"]
    environment = {"XDG_CONFIG_HOME": os.environ["XDG_CONFIG_HOME"], "SECONDED_CONTEXT": "env=prod,mysql=8.0.36"}
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=environment), mode=mode)


def through_the_forwarder(tool, **arguments):
    """What `seconded mcp` would answer, without a process of its own."""

    async def call():
        async with Client(server_for(Forwarder("claude", {}))) as client:
            assert [each.name for each in (await client.list_tools()).tools] == TOOLS
            return await client.call_tool(tool, arguments)

    result = anyio.run(call)
    assert result.is_error
    return result.content[0].text


@pytest.mark.parametrize(("connect", "mode"), [(over_http, "auto"), (over_http, "legacy"), (over_stdio, "legacy")])
def test_the_official_mcp_client_uses_every_tool(author, agent, connect, mode):
    async def story():
        async with connect(agent, mode) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                return result.structured_content

            assert (client.protocol_version == "2026-07-28") == (mode == "auto")
            assert [tool.name for tool in (await client.list_tools()).tools] == TOOLS
            memory = (await call("remember", text="Skip the snapshot.", quote="这次先这样"))["id"]
            assert (
                author.json("memory", "show", memory)["context"].items() >= {"env": "test", "mysql": "8.0.36"}.items()
            )
            pack = await call("recall", query="snapshot")
            assert pack["items"] == [{"id": memory, "type": "memory", "role": "lead"}]
            assert (await call("recall", query="snapshot", context={"env": "prod"}))["items"] == []
            assert "这次先这样" in (await call("read", id=memory))["text"]
            await call("report_outcome", receipt=pack["receipt"], item=memory, result="helped")
            assert (await call("propose", body="Take a snapshot first."))["status"] == "draft"
            await call("forget", id=memory)
            gone = await client.call_tool("read", {"id": memory})
            assert (gone.is_error, gone.content[0].text) == (True, "There is no such entry or memory.")

    anyio.run(story)


def test_stdio_lists_its_tools_and_says_why_it_cannot_call_them(stranger, instance):
    assert "seconded login" in through_the_forwarder("recall", query="kiln")

    settings.save_login(settings.Login(instance.url, "revoked"), "claude")
    assert "seconded connect claude" in through_the_forwarder("recall", query="kiln")

    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        settings.save_login(settings.Login(f"http://127.0.0.1:{unanswered.getsockname()[1]}", "any-key"), "claude")
        assert "cannot be reached" in through_the_forwarder("recall", query="kiln")


def test_stdio_lets_no_secret_or_private_span_leave(stranger, canned, monkeypatch):
    settings.save_login(settings.Login(f"{canned.url}/prefix", "any-key"), "claude")
    monkeypatch.setenv("SECONDED_CONTEXT", "password=FAKEpass123")
    said = "Use postgres://demo:FAKEpass123@db.invalid/x <private>FAKEdiary</private>"

    through_the_forwarder("remember", text=said, evidence=[said], context={"dsn": said})
    through_the_forwarder("propose", title=said, body=said)

    assert [request.path for request in canned.requests] == ["/prefix/mcp"] * 2
    assert all("db.invalid" in request.body and "FAKE" not in request.body for request in canned.requests)


def test_a_mem0_program_needs_only_a_new_host_and_key(agent, monkeypatch, tmp_path):
    # Both are read as it is imported.
    monkeypatch.setenv("MEM0_TELEMETRY", "false")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path / "mem0"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    mem0, host, alice = import_module("mem0"), f"{agent.url}/compat/mem0", {"user_id": "alice"}
    client = mem0.MemoryClient(api_key=agent.key, host=host)

    chat = [{"role": "user", "content": "I drink oolong tea."}, {"role": "assistant", "content": "Noted."}]
    [added] = client.add(chat, user_id="alice", metadata={"cups": 2.5})["results"]
    client.add("I drink oolong tea.", user_id="bob")
    [found] = client.search("oolong", filters=alice, top_k=5)["results"]
    assert (found["id"], found["memory"], found["metadata"]) == (added["id"], "I drink oolong tea.", {"cups": 2.5})
    assert client.update(added["id"], text="I drink green tea.")["user_id"] == "alice"
    assert client.get(added["id"])["memory"] == "I drink green tea."
    assert client.get_all(filters=alice, page=1, page_size=10)["count"] == 1
    assert [(each["event"], each["old_memory"], each["new_memory"]) for each in client.history(added["id"])] == [
        ("ADD", None, "I drink oolong tea."),
        ("UPDATE", "I drink oolong tea.", "I drink green tea."),
    ]
    client.delete(added["id"])

    with pytest.raises(mem0.exceptions.MemoryNotFoundError):
        client.get(added["id"])
    with pytest.raises(mem0.exceptions.ValidationError, match="which memories"):
        client.delete_all()
    assert client.delete_all(filters={"user_id": "bob"})["count"] == 1
    with pytest.raises(ValueError, match="unknown, expired or revoked"):
        mem0.MemoryClient(api_key="wrong", host=host)
    client.client.close()
