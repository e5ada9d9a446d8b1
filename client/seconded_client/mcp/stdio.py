"""MCP over standard input and output. Each call is scrubbed here, given the local context and sent on to /mcp.

The tools are listed without the server's help, because an agent asks only once, and the server may be away just then.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import uuid4

import anyio
from mcp import types
from mcp.server.stdio import stdio_server

from seconded_client import context, settings
from seconded_client.agent_config import environment
from seconded_client.errors import ApiError, SecondedError
from seconded_client.mcp import endpoint
from seconded_client.mcp.hooked_session import moves_for
from seconded_client.mcp.server import refusal, server_for, takes_argument, with_context
from seconded_client.types import Json

TIMEOUT = 50  # Agents commonly give up on a tool after a minute, with no word of why.


@dataclass(frozen=True)
class Forwarder:
    agent: str
    flags: Mapping[str, str]
    session: str = field(default_factory=lambda: f"mcp-{uuid4()}")

    async def __call__(self, tool: str, arguments: Json) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(self._answer, tool, arguments, abandon_on_cancel=True)

    def _answer(self, tool: str, arguments: Json) -> types.CallToolResult:
        try:
            # Both are read for each call, so that signing in or changing the project's context needs no restart.
            login = settings.resolve(None, None, self.agent)
            here = context.merged(context.current(), self.flags, self._moves(tool, arguments))
            arguments = with_context(tool, arguments, here)
            arguments = ({"session": self.session} if takes_argument(tool, "session") else {}) | arguments
            answer = endpoint.send(login, "tools/call", {"name": tool, "arguments": arguments}, timeout=TIMEOUT)
        except ApiError as error:
            remedy = f"seconded connect {self.agent}" if self.agent else "seconded login URL"
            return refusal(f"{error} Ask your owner to run `{remedy}`." if error.code == "bad_key" else str(error))
        except SecondedError as error:
            return refusal(str(error))
        try:
            return types.CallToolResult.model_validate(answer["result"] | {"_meta": None})
        except (KeyError, TypeError, ValueError):
            return refusal(f"{login.url} gave no result for this call. Ask your owner to run `seconded doctor`.")

    def _moves(self, tool: str, arguments: Json) -> dict[str, str]:
        """An agent that says where a lesson was learned or tried is believed: the session may have moved on since."""
        is_reading = tool in ("recall", "read")
        if not is_reading and "env" in context.merged(arguments.get("context", {})):
            return {}
        return moves_for(self.agent, is_reading=is_reading)


def serve(agent: str, flags: Mapping[str, str]) -> None:
    async def run() -> None:
        server = server_for(Forwarder(agent, flags))
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    environment.drop_empty()
    anyio.run(run)
