"""One request to the server's own /mcp, which keeps no session and so needs no handshake."""

import json
from contextlib import closing

from seconded_client.settings import Login
from seconded_client.transport import Transport
from seconded_client.types import Json

REVISION = "2026-07-28"
# The transport's paths start from /api/v1.
PATH = "../../mcp"


def send(login: Login, method: str, params: Json, *, timeout: float) -> Json:
    envelope = {"io.modelcontextprotocol/protocolVersion": REVISION, "io.modelcontextprotocol/clientCapabilities": {}}
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": REVISION,
        "Mcp-Method": method,
        **({"Mcp-Name": params["name"]} if "name" in params else {}),
    }
    message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": envelope}})
    with closing(Transport(login, timeout)) as transport:
        return transport.send("POST", PATH, content=message, headers=headers)
