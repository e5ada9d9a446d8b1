"""Running the SDK's asynchronous server for one request of a threaded WSGI server.

A tool goes back to the request's own thread, and so to its connection, its transaction and its workspace.
"""

import logging

import anyio
from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Message, Scope

from gateways.mcp.tools import CALLS
from gateways.parsing import default_context
from governance.actors import Actor
from governance.errors import Refusal, TryLater
from governance.files import disk
from governance.inputs.text import printable
from governance.tenancy import workspace_scope
from seconded_client.mcp.server import refusal, server_for, with_context
from seconded_client.types import Json

logger = logging.getLogger(__name__)


def answer(request: HttpRequest, actor: Actor) -> HttpResponse:
    context = default_context(request)
    put_off: list[TryLater] = []

    def call(tool: str, arguments: Json) -> types.CallToolResult:
        try:
            with workspace_scope(actor.workspace.pk):
                said = CALLS[tool](actor, with_context(tool, arguments, context))
        except Refusal as error:
            if isinstance(error, TryLater):
                put_off.append(error)
            return refusal(printable(error.detail))
        except Exception as error:
            # Left to the SDK, the exception's own words could reach the caller.
            logger.exception("The MCP tool %s failed.", tool)
            if disk.is_cause_of(error):
                return refusal(disk.DiskFull().detail)
            return refusal(_("Something went wrong on the server. Its log has the details."))
        return types.CallToolResult(content=[types.TextContent(text=said.text)], structured_content=said.data)

    manager = StreamableHTTPSessionManager(
        server_for(sync_to_async(call)),
        stateless=True,
        json_response=True,
        max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
    )
    response = async_to_sync(_exchange)(manager, _scope(request), request.body)
    if put_off:  # A tool's result has no status, and nowhere to put Retry-After.
        raise put_off[0]
    return response


async def _exchange(manager: StreamableHTTPSessionManager, scope: Scope, body: bytes) -> HttpResponse:
    unread: list[Message] = [{"type": "http.request", "body": body}]
    response = HttpResponse()
    del response["Content-Type"]

    async def receive() -> Message:
        if not unread:
            await anyio.sleep_forever()  # WSGI never tells of a disconnection.
        return unread.pop()

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            response.status_code = message["status"]
            for name, value in message["headers"]:
                response[name.decode("latin-1")] = value.decode("latin-1")
        else:
            response.write(message.get("body", b""))

    async with manager.run():
        await manager.handle_request(scope, receive, send)
    return response


def _scope(request: HttpRequest) -> Scope:
    headers = [(name.lower().encode(), value.encode("latin-1", "replace")) for name, value in request.headers.items()]
    return {"type": "http", "method": request.method, "path": request.path, "query_string": b"", "headers": headers}
