"""Starts an MCP server as an agent would, and asks it for its tools."""

import logging
import tempfile
from typing import Any, TextIO

import anyio
from mcp import Client, StdioServerParameters, stdio_client

from seconded_client.errors import SecondedError
from seconded_client.masking import mask
from seconded_client.mcp import endpoint
from seconded_client.settings import Login

PATIENCE = 30


def tools_of(entry: dict[str, Any]) -> list[str]:
    # The SDK logs a traceback for each line that is not MCP.
    logging.getLogger("mcp").addHandler(logging.NullHandler())
    with tempfile.TemporaryFile("w+", errors="replace") as complaints:
        try:
            return anyio.run(_list_tools, entry, complaints)
        except Exception as error:  # The SDK lets through those of the process, the protocol and its task groups.
            complaints.seek(0)
            last_words = complaints.read().strip().rpartition("\n")[2]
            raise SecondedError(f"The handshake failed: {mask(last_words or _cause(error))[:300]}") from error


def require_endpoint(login: Login) -> None:
    """The local server lists its tools by itself, so the handshake says nothing of the way to the real one."""
    try:
        endpoint.send(login, "tools/list", {}, timeout=PATIENCE)
    except SecondedError as error:
        raise SecondedError(f"Calls to /mcp fail: {error} See the server's log, and any proxy's routes.") from error


async def _list_tools(entry: dict[str, Any], complaints: TextIO) -> list[str]:
    server = StdioServerParameters(command=entry["command"], args=entry["args"], env=entry.get("env"))
    with anyio.fail_after(PATIENCE):
        async with Client(stdio_client(server, errlog=complaints)) as client:
            return [tool.name for tool in (await client.list_tools()).tools]


def _cause(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _cause(error.exceptions[0])
    return f"no answer in {PATIENCE} s" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
