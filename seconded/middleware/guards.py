"""Guards that hold for every request, whichever way in it takes."""

from collections.abc import Callable
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse

from governance import admission, limits, log_context
from governance.api.parsers import require_small
from governance.api.problems import as_problem
from governance.console.typed_text import keep_typed_text
from governance.errors import TooLarge, TooMany
from governance.network.client_address import rate_limit_key
from seconded.views import error_page
from transfer.imports.limits import UPLOAD

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)


View = Callable[[HttpRequest], HttpResponse]


def admit_request(get_response: View) -> View:
    return admission.request_turn()(get_response)


def strict_headers(get_response: View) -> View:
    """Nothing that a user wrote can run or load anything, and no cache keeps what was expired or erased."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return respond


def bounded_uploads(get_response: View) -> View:
    """The CSRF check reads a whole form, files and all, before any view could refuse it."""

    def respond(request: HttpRequest) -> HttpResponse:
        try:
            require_small(request, UPLOAD)
        except TooLarge as refusal:
            return error_page(request, refusal.status, refusal.code, refusal.detail)
        return get_response(request)

    return respond


def typed_text_kept(get_response: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        keep_typed_text(request, response)
        return response

    return respond


def bad_keys_throttled(get_response: View) -> View:
    """On every way in. Only a key that has failed is counted, or anyone could shut out those who share an address."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        # Dify's protocol has 403 for a bad key, as the others have for a good one that lacks a right.
        is_refused = response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        if is_refused and "Authorization" in request.headers and "key" not in log_context.current():
            try:
                limits.count_bad_key(rate_limit_key(request))
            except TooMany as refusal:
                return as_problem(refusal)
        return response

    return respond
