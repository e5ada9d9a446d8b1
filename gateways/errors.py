"""A request that failed outside its gateway's view, answered as that gateway's clients expect."""

from http import HTTPStatus

from django.http import HttpResponse

from gateways.base import json_response
from gateways.dify import views as dify
from gateways.mem0 import views as mem0
from governance.api.problems import problem
from governance.errors import Refusal


def protocol_error(path: str, refusal: Refusal) -> HttpResponse | None:
    """None if the path is no gateway's."""
    if path.startswith("/compat/mem0/"):
        return mem0.refuse(refusal)
    match path.rstrip("/"):
        case "/compat/dify/retrieval":
            return dify.refuse(refusal)
        case "/mcp" if refusal.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            # In this form, an MCP client passes the reason on to its model.
            data = {"code": refusal.code, "detail": refusal.detail}
            error = {"code": refusal.status, "message": refusal.detail, "data": data}
            return json_response({"jsonrpc": "2.0", "id": None, "error": error}, refusal.status)
        case "/mcp":
            return problem(refusal.status, refusal.code, refusal.detail)
    return None
