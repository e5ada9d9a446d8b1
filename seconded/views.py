"""The pages that belong to no app."""

import sys
from typing import cast

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.exceptions import RequestDataTooBig
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from gateways.errors import protocol_error
from governance.api.parsers import require_small
from governance.api.problems import problem
from governance.errors import Refusal, TooLarge
from governance.files import disk
from governance.models import User, memberships_of
from governance.models.memberships import why_in_none
from governance.views.base import LAST_WORKSPACE
from seconded.instance import Instance


@login_required
def home(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    memberships = memberships_of(user)
    if not memberships:
        return render(request, "refusal.html", {"detail": why_in_none(user)})
    # Any workspace can add an address, so one that they chose to join comes first.
    slugs = [member.workspace.slug for member in sorted(memberships, key=lambda member: not member.has_accepted)]
    last = request.session.get(LAST_WORKSPACE)
    return redirect("overview", last if last in slugs else slugs[0])


def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api_docs.html")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if disk.is_cause_of(exception):  # Django takes a session that could not be saved for one that was deleted.
        return _disk_full(request)
    if isinstance(exception, RequestDataTooBig):
        try:
            require_small(request, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        except TooLarge as refusal:
            return error_page(request, refusal.status, refusal.code, refusal.detail)
    detail = _("The request is malformed or too large, or its host name is not in SECONDED_ALLOWED_HOSTS.")
    return error_page(request, 400, "invalid", detail)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return problem(404, "not_found", _("There is no such route. Routes have no trailing slash; see /api/docs."))
    return error_page(request, 404, "not_found", _("There is no such page, or you may not see it."))


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if disk.is_cause_of(error) or (_is_outage(error) and _embedded_database_has_no_room()):
        return _disk_full(request)
    if _is_outage(error):
        response = error_page(request, 503, "unavailable", _("The database is not answering. Try again in a moment."))
        response["Retry-After"] = "5"
        return response
    return error_page(request, 500, "server_error", _("Something went wrong on the server. Its log has the details."))


def _disk_full(request: HttpRequest) -> HttpResponse:
    refusal = disk.DiskFull()
    response = error_page(request, refusal.status, refusal.code, refusal.detail)
    response["Retry-After"] = refusal.headers["Retry-After"]
    return response


def _embedded_database_has_no_room() -> bool:
    """With none for its write-ahead log it stops, and can then tell nobody why."""
    return not Instance.from_environment().external_database_url and disk.is_full(settings.SECONDED_HOME)


def _is_outage(error: BaseException | None) -> bool:
    """Whether the connection was refused or lost, as against one statement failing."""
    state = getattr(error and error.__cause__, "sqlstate", None)
    return isinstance(error, OperationalError) and (state is None or state.startswith(("08", "57P")))


def error_page(request: HttpRequest, status: int, code: str, detail: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return problem(status, code, detail)
    refusal = Refusal(detail, code=code)
    refusal.status = status
    if response := protocol_error(request.path, refusal):
        return response
    # With no request in its context, the page needs neither the session nor the database.
    page = render_to_string("refusal.html", {"detail": detail, "may_resend": status >= 500})
    return HttpResponse(page, status=status)
