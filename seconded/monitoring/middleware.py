import logging
import re
import secrets
from collections.abc import Callable
from functools import cache
from http import HTTPMethod
from time import perf_counter

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import resolve

from governance import log_context
from seconded.monitoring import metrics, urls

View = Callable[[HttpRequest], HttpResponse]
logger = logging.getLogger("seconded.requests")
# Too short for a key to fit in.
_REQUEST_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:=-]{0,63}")
_MONITORING = {f"/{each.pattern}" for each in urls.urlpatterns}


def log_and_measure(get_response: View) -> View:
    """Give each request an id, a line in the log and a place in the metrics."""

    def respond(request: HttpRequest) -> HttpResponse:
        given, started = request.headers.get("X-Request-ID", ""), perf_counter()
        request_id = given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(16)
        with log_context.scope(request_id=request_id):
            response = get_response(request)
            _record(request, response.status_code, perf_counter() - started)
        response["X-Request-ID"] = request_id
        return response

    return respond


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    method, route = str(request.method) if request.method in HTTPMethod.__members__ else "other", _route(request)
    metrics.count_request(method=method, route=route, status=status, seconds=seconds)
    if actor := getattr(request, "actor", None):
        log_context.add(workspace=actor.workspace.pk, member=actor.member.pk)
    if status >= 400 or not (route in _MONITORING or route == "static"):
        fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
        logger.info("Request answered.", extra={"fields": fields})


def _route(request: HttpRequest) -> str:
    """The pattern that matched, since a path can hold a sign-in link, a workspace's name or anything at all."""
    if request.resolver_match is None:
        return "static" if request.path_info.startswith(settings.STATIC_URL) else "unmatched"
    return _readable(request.resolver_match.route)


@cache
def _readable(route: str) -> str:
    named = re.sub(r"\(\?P(<\w+>)[^)]*\)", r"\1", route)
    return "/" + re.sub(r"/\?|[$^]|(?<=<)\w+:", "", named)


def monitoring_first(get_response: View) -> View:
    """Probes and scrapers come by plain HTTP to the process's own address, which no check of host or scheme knows."""

    def respond(request: HttpRequest) -> HttpResponse:
        if request.path_info not in _MONITORING:
            return get_response(request)
        request.resolver_match = resolve(request.path_info)
        response: HttpResponse = request.resolver_match.func(request)
        response["Cache-Control"] = "no-store"
        return response

    return respond
