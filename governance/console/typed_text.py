"""No refusal loses typed text: whatever the answer has no field for is shown on it, ready to be copied.

It is done to the finished page, so that it holds for every form, and for refusals that come before any view.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from bs4 import BeautifulSoup
from django import forms
from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.http.multipartparser import MultiPartParserError
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from governance.console.double_submit import CSRF_TOKEN, TOKEN, is_old, is_refusal, new_token, token_of
from governance.forms import ConsoleForm, SecretField
from governance.forms.edits import SHOWN
from governance.inputs.text import printable

_TYPED_INTO = (forms.TextInput, forms.Textarea, forms.EmailInput, forms.NumberInput)
# These two are for the fields that no form class declares.
_SECRET = re.compile(r"password\d?$|secret$|code$|token$")
_CHOSEN = re.compile(r"[a-z0-9_/@-]*")


class TypedField(NamedTuple):
    name: str
    label: StrOrPromise
    text: str


def typed_in(request: HttpRequest) -> list[TypedField]:
    """Without passwords, secrets and codes, and without what another site made the browser send."""
    if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        return []
    return [
        TypedField(name, (field and field.label) or _("Text"), text)
        for name, field, text in _filled_in(request)
        if not _is_secret(name, field)
        and (isinstance(field.widget, _TYPED_INTO) if field else not _CHOSEN.fullmatch(text))
    ]


def keep_typed_text(request: HttpRequest, response: HttpResponseBase) -> None:
    if not (request.method == "POST" and isinstance(response, HttpResponse) and b"<main" in response.content):
        return
    if not (response["Content-Type"].startswith("text/html") and is_refusal(response)):
        return
    page = BeautifulSoup(response.text, "html.parser")
    lost = [each for each in typed_in(request) if not _is_in_its_field(page, each)]
    slot = page.select_one("#typed")
    resent = _to_send_again(request) if slot and slot.has_attr("data-may-resend") else []
    if not (lost or resent):
        return
    context = {"lost": lost, "resent": resent, "action": request.get_full_path()}
    card = BeautifulSoup(render_to_string("forms/typed.html", context), "html.parser")
    if slot:
        slot.replace_with(card)
    elif errors := page.select("main > [role=alert]"):
        errors[-1].insert_after(card)
    else:
        page.select("main")[0].insert(0, card)
    response.content = page.decode()


def _sent(request: HttpRequest) -> QueryDict:
    with suppress(SuspiciousOperation, MultiPartParserError):
        return request.POST
    return QueryDict()


def _filled_in(request: HttpRequest) -> Iterator[tuple[str, forms.Field | None, str]]:
    """Each value with its field, as the form that has most of the names that were sent declares it."""
    sent = _sent(request)
    bare = {name: name.rpartition("-")[2] for name in sent if name not in (CSRF_TOKEN, TOKEN, SHOWN)}
    likeliest = sorted(_declared(), key=lambda fields: (-len(fields.keys() & bare.values()), len(fields)))
    for name in bare:
        field = next((fields[bare[name]] for fields in likeliest if bare[name] in fields), None)
        yield from ((name, field, text) for value in sent.getlist(name) if (text := printable(value).strip()))


@cache
def _declared() -> list[dict[str, forms.Field]]:
    classes: list[type[ConsoleForm]] = [ConsoleForm]
    for each in classes:
        classes += each.__subclasses__()
    return [each.base_fields for each in classes]


def _is_secret(name: str, field: forms.Field | None) -> bool:
    is_declared = isinstance(field, SecretField) or (field and isinstance(field.widget, forms.PasswordInput))
    return bool(is_declared or _SECRET.search(name))


def _is_in_its_field(page: BeautifulSoup, typed: TypedField) -> bool:
    """A field that was merged holds it with a colleague's changes, perhaps in several inputs."""
    if any(f"{typed.name}-".startswith(f"{each['data-merged']}-") for each in page.select("[data-merged]")):
        return True
    controls = (each for each in page.select("input, textarea") if each.get("name") == typed.name)
    return any(printable(str(each.get("value") or each.get_text())).strip() == typed.text for each in controls)


def _to_send_again(request: HttpRequest) -> list[tuple[str, str]]:
    """Only for a form from one of our pages, or another site could have a person send its form with one click."""
    sent, ours = _sent(request), (f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS)
    if TOKEN not in sent or request.headers.get("Origin") not in ours or request.FILES:
        return []
    if any(_is_secret(name, field) for name, field, _text in _filled_in(request)):
        return []
    renewed = sent.copy()
    renewed[CSRF_TOKEN] = get_token(request)
    if is_old(token_of(request)):
        renewed[TOKEN] = new_token()
    return [(name, value) for name, values in renewed.lists() for value in values]
