import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from gateways.base import gateway, json_response
from governance.actors import Actor
from governance.admission import Urgency
from governance.api.problems import problem
from governance.errors import Refusal, TryLater
from governance.models import Via

# A request that is mistaken by this only waits in the wrong queue.
_WRITING_TOOL = re.compile(rb'"name"\s*:\s*"(?:remember|forget|propose|report_outcome)"')


def _refuse(refusal: Refusal) -> HttpResponse:
    if isinstance(refusal, TryLater):
        # In this form, an MCP client passes the reason on to its model.
        data = {"code": refusal.code, "detail": refusal.detail, "retry_after": refusal.retry_after}
        # JSON-RPC leaves the codes outside -32768 to -32000 to applications.
        error = {"code": refusal.status, "message": refusal.detail, "data": data}
        return json_response({"jsonrpc": "2.0", "id": None, "error": error}, refusal.status)
    return problem(refusal.status, refusal.code, refusal.detail)


@csrf_exempt
def endpoint(request: HttpRequest) -> HttpResponse:
    ours = [*settings.CSRF_TRUSTED_ORIGINS, f"{request.scheme}://{request.get_host()}"]
    if "Origin" in request.headers and request.headers["Origin"].lower() not in map(str.lower, ours):
        return problem(403, "bad_origin", _("Pages on other sites cannot call this server."))
    return _authenticated(request)


def _urgency_of(view: object, request: HttpRequest) -> Urgency:
    return Urgency.WRITE if _WRITING_TOOL.search(request.body) else Urgency.READ


@gateway(Via.MCP, _refuse, urgency_of=_urgency_of)
def _authenticated(request: HttpRequest, actor: Actor) -> HttpResponse:
    # The SDK is slow to load, and workers and commands import the URLs too.
    from gateways.mcp.bridge import answer  # noqa: PLC0415

    return answer(request, actor)
