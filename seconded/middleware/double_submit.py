"""A double click on a page outside any workspace.

The browser drops the first answer, and with it the cookie that a link or a code has just been spent on. So the second
click gets that answer whole, for a minute, and only in the same browser.
"""

from collections.abc import Callable, Mapping

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from governance import idempotency
from governance.console.double_submit import TOKEN, StoredResponse, Submission, is_refusal, token_of
from governance.errors import Busy
from seconded.views import error_page

SECONDS = 60

View = Callable[[HttpRequest], HttpResponse]


def answered_once(get_response: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        if not (token := _token_of(request)):
            return get_response(request)
        sending = Submission(request, token)
        try:
            with idempotency.request_lock(sending.digest):
                if (answer := sending.earlier_answer()) and _browser(request.COOKIES) in answer.browsers:
                    return answer.as_response()
                response = get_response(request)
                if not (response.streaming or is_refusal(response)):
                    answer = StoredResponse.of(response)
                    given = {name: cookie.value for name, cookie in response.cookies.items()}
                    answer.browsers = [_browser(request.COOKIES), _browser(request.COOKIES | given)]
                    sending.keep(answer, SECONDS)
                return response
        except Busy as busy:
            return error_page(request, busy.status, busy.code, busy.detail)

    return respond


def _token_of(request: HttpRequest) -> str:
    if request.path_info.startswith("/w/") or settings.CSRF_COOKIE_NAME not in request.COOKIES:
        return ""
    if request.method == "GET":
        return request.GET.get(TOKEN, "")
    return token_of(request) if request.content_type == "application/x-www-form-urlencoded" else ""


def _browser(cookies: Mapping[str, str]) -> str:
    return " ".join(cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME))
