"""A reload or a double click never repeats an action: it gets the answer that the first sending got.

`{% csrf_token %}` gives each form a token. The same token, sent to the same address with the same content, is a repeat.
"""

import hashlib
import json
import secrets
from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from time import time
from typing import Any, Self

from cryptography.fernet import Fernet
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.crypto import salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.utils.translation import gettext as _

from governance import idempotency
from governance.actors import Actor
from governance.console.links import page_path
from governance.errors import Conflict
from governance.network import redis_server
from governance.sweeps.own_rules import REPLY_DAYS
from governance.tenancy import workspace_scope

TOKEN, CSRF_TOKEN = "once", "csrfmiddlewaretoken"
DAY = 24 * 60 * 60
# How long an answer is kept. A page may show a secret, and a redirect never does.
PAGE_SECONDS, REDIRECT_SECONDS = 5 * 60, DAY
# After this it was no double click, and what the first answer said may no longer be true.
DOUBLE_CLICK_SECONDS = 30


class OldPage(Conflict):
    code = "old_page"


def new_token() -> str:
    return f"{time():.0f}.{secrets.token_urlsafe(16)}"


def token_of(request: HttpRequest) -> str:
    return request.POST.get(TOKEN, "") if request.method == "POST" else ""


def with_token(request: HttpRequest, path: str) -> str:
    """For a redirect to a page that is shown once, which both clicks may fetch."""
    return f"{path}?{urlencode({TOKEN: token})}" if (token := token_of(request)) else path


def is_old(token: str) -> bool:
    """Whether the record of its use, if there was one, may have been deleted."""
    issued = token.partition(".")[0][:12]
    return issued.isdecimal() and time() - int(issued) > REPLY_DAYS * DAY


def is_refusal(response: HttpResponse) -> bool:
    """A form that is refused comes back with its errors, and may have the status of any page."""
    marks = (b'class="errorlist', b'error" role="alert">')
    return response.status_code >= 400 or any(mark in response.content for mark in marks)


@dataclass
class StoredResponse:
    status: int
    headers: dict[str, str]
    cookies: list[str]
    text: str
    given_at: float
    messages: list[tuple[int, str, str]] = field(default_factory=list)
    browsers: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, response: HttpResponse) -> Self:
        cookies = [cookie.OutputString() for cookie in response.cookies.values()]
        return cls(response.status_code, dict(response.headers), cookies, response.text, time())

    def as_response(self) -> HttpResponse:
        response = HttpResponse(self.text, status=self.status, headers=self.headers)
        for cookie in self.cookies:
            response.cookies.load(cookie)
        return response


class Submission:
    """One form as it was sent. Its answer is encrypted under its token, which the server does not keep."""

    def __init__(self, request: HttpRequest, token: str, sender: object = "") -> None:
        fields = sorted(each for each in request.POST.lists() if each[0] != CSRF_TOKEN)
        files = [(name, [_digest_of(file) for file in files]) for name, files in request.FILES.lists()]
        whole = json.dumps([token, str(sender), request.get_full_path(), fields, files])
        self.digest = salted_hmac("seconded.form.name", whole, algorithm="sha256").hexdigest()
        self._cipher = Fernet(urlsafe_b64encode(salted_hmac("seconded.form.key", whole, algorithm="sha256").digest()))
        self._name = f"seconded:answer:{self.digest}"

    def keep(self, answer: StoredResponse, seconds: int) -> None:
        sealed = self._cipher.encrypt(json.dumps([time() + seconds, asdict(answer)]).encode())
        redis_server.ask(lambda redis: redis.set(self._name, sealed, ex=seconds))

    def earlier_answer(self) -> StoredResponse | None:
        sealed = redis_server.ask(lambda redis: redis.get(self._name))
        if not isinstance(sealed, str):
            return None
        until, answer = json.loads(self._cipher.decrypt(sealed))
        return StoredResponse(**answer) if time() < until else None


def answer_once(
    request: HttpRequest, actor: Actor, view: Callable[[], HttpResponseBase], *, is_stepwise: bool
) -> HttpResponseBase:
    """That it was done is recorded in the action's own transaction. Only its answer depends on Redis."""
    sending = Submission(request, token_of(request), request.user.pk)
    with idempotency.request_lock(sending.digest):
        if answer := sending.earlier_answer():
            return _again(request, answer)
        with nullcontext() if is_stepwise else workspace_scope(actor.workspace.pk):
            if status := idempotency.status_of(actor, sending.digest):
                return _done_before(request, actor, status)
            if is_old(token_of(request)):
                raise OldPage(_("This page is over a week old, and may have been sent before. Check, then send it."))
            response = view()
            # A download is not kept, so asking for it again has to make it again.
            if not isinstance(response, HttpResponse) or is_refusal(response):
                return response
            idempotency.record_reply(actor, sending.digest, response.status_code)
        if "Location" in response:
            sending.keep(replace(StoredResponse.of(response), messages=_waiting_messages(request)), REDIRECT_SECONDS)
        else:
            sending.keep(StoredResponse.of(response), PAGE_SECONDS)
    return response


def earlier_redirect(request: HttpRequest) -> HttpResponse | None:
    """For someone who is no longer a member, perhaps by the first of two clicks."""
    answer = Submission(request, token, request.user.pk).earlier_answer() if (token := token_of(request)) else None
    return _again(request, answer) if answer and "Location" in answer.headers else None


def _again(request: HttpRequest, answer: StoredResponse) -> HttpResponse:
    if time() - answer.given_at < DOUBLE_CLICK_SECONDS:
        waiting = _waiting_messages(request)
        for level, text, tags in answer.messages:
            if (level, text, tags) not in waiting:
                messages.add_message(request, level, text, extra_tags=tags)
    elif "Location" in answer.headers:
        _say_it_was_sent(request)
    return answer.as_response()


def _done_before(request: HttpRequest, actor: Actor, status: int) -> HttpResponse:
    _say_it_was_sent(request)
    if status == HttpResponse.status_code:
        messages.info(request, _("What it showed then cannot be shown again."))
    return redirect(page_of_form(request) or page_path(actor, "overview"))


def page_of_form(request: HttpRequest) -> str:
    """The path of the page that a form was on, if the browser has said."""
    origin = f"{request.scheme}://{request.get_host()}"
    path = request.headers.get("Referer", "").removeprefix(origin)
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, allowed_hosts=None) else ""


def _say_it_was_sent(request: HttpRequest) -> None:
    messages.info(request, _("You had already sent this form, so nothing was done again."))


def _waiting_messages(request: HttpRequest) -> list[tuple[int, str, str]]:
    storage = messages.get_messages(request)
    waiting = [(each.level, str(each.message), each.extra_tags or "") for each in storage]
    storage.used = False  # type: ignore[union-attr]
    return waiting


def _digest_of(file: "UploadedFile[Any]") -> str:
    digest = hashlib.sha256(str(file.name).encode(errors="replace"))
    for chunk in file.chunks():
        digest.update(chunk)
    file.seek(0)
    return digest.hexdigest()
