"""Every form of the console, as its page draws it. The matrix fails if a route takes a POST that its table lacks."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from django.conf import settings

from governance.console.double_submit import is_refusal
from governance.models import AuditRecord, Member, Workspace
from governance.tenancy import workspace_scope
from tests.forms.tabs import Tab
from tests.promises.classes import CALLS
from tests.promises.furnished import furnished_workspace, rolled_back
from tests.promises.matrix import LEFT_BY_READING, Tables

LISTED = yaml.safe_load(Path(__file__).with_name("forms.yaml").read_text())
POSTS = [call for call in CALLS if (call.door, call.method) == ("console", "POST")]
DRAWN = [call for call in POSTS if call.target not in (*LISTED["not drawn"], "/promotions/preview")]
TYPED_INTO = ("text", "email", "password")


def each(calls):
    return pytest.mark.parametrize("call", calls, ids=lambda call: call.target)


@pytest.fixture(scope="module")
def furnished(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), furnished_workspace() as furnished:
        yield furnished


@pytest.fixture
def form_for(furnished):
    """Opens the page of a call as someone who may make it. Whatever is then done is taken back."""

    def form_for(call):
        who = "admin" if call.target.startswith("/ask/gaps") else call.rightful_caller
        ids = furnished.ids_for(who)
        address, wanted = urlsplit(call.path(ids)).path, call.data(ids)
        if call.target in LISTED["not drawn"]:
            form = Tab(furnished.callers[who], furnished.cast.page("home")).form("Sign out")
            return replace(form, action=address).typing(wanted)
        page = replace(call, target=LISTED["pages"].get(call.target, call.target)).path(ids)
        tab = Tab(furnished.callers[who], page)
        forms = [form for form in reversed(tab.forms) if urlsplit(form.action).path == address]
        assert forms, "Say in forms.yaml which page has its form."

        def fit(form):
            names = {each["name"] for each in form.controls} | form.fields.keys()
            return sum((name in names) + (form.fields.get(name) == [value]) for name, value in wanted.items())

        return max(forms, key=fit)

    with rolled_back():
        yield form_for


def filled_in(form, call, furnished):
    offered = {each["name"] for each in form.controls if each.get("type") != "hidden"}
    wanted = call.data(furnished.ids_for(call.rightful_caller))
    return form.typing({name: value for name, value in wanted.items() if name in offered})


def visible_values(form):
    hidden = {each["name"] for each in form.controls if each.get("type") == "hidden"}
    return {each["name"]: form.fields.get(each["name"]) for each in form.controls if each["name"] not in hidden}


def audit_trail(furnished):
    with workspace_scope(furnished.cast.workspace.pk):
        return list(AuditRecord.objects.order_by("sequence").values_list("verb", flat=True))


def test_nothing_is_listed_that_has_gone():
    assert {address for listed in LISTED.values() for address in listed} <= {call.target for call in POSTS}


@each([call for call in POSTS if call.target not in LISTED["repeatable"]])
def test_sent_twice_it_acts_once_and_answers_the_same(furnished, form_for, call):
    form = filled_in(form_for(call), call, furnished)
    assert form.fields["once"]

    first = form.send()
    trail, tables = audit_trail(furnished), Tables(furnished.cast.workspace)
    again = form.send()

    assert not is_refusal(first), first.text
    assert (again.status_code, again.get("Location"), again.text) == (
        first.status_code,
        first.get("Location"),
        first.text,
    )
    assert (audit_trail(furnished), tables.changed()) == (trail, set())


@each([call for call in DRAWN if call.target not in LISTED["repeatable"]])
def test_if_it_shows_what_it_changes_a_stale_copy_undoes_nothing(furnished, form_for, call):
    stale = form_for(call)
    if not visible_values(stale):
        assert "shown" not in call.body
        return
    filled_in(form_for(call), call, furnished).send()
    is_still_there = stale.tab.browser.get(stale.page).status_code == 200
    is_edit = is_still_there and _has_changed(stale)
    assert ("shown" in call.body) == (is_edit or call.target in LISTED["edit without showing"]), "See routes.yaml."
    if not is_edit:
        return

    tables = Tables(furnished.cast.workspace)
    assert stale.send().status_code == 302
    assert is_refusal(stale.typing({"shown": None}).send())
    assert tables.changed() <= LEFT_BY_READING | {"governance_reply", "governance_user"}
    assert _has_changed(stale)


def _has_changed(stale):
    twins = [form for form in stale.tab.beside(stale.page).forms if form.action == stale.action]
    shown = [visible_values(form) for form in twins if visible_values(form).keys() == visible_values(stale).keys()]
    return bool(shown) and visible_values(stale) not in shown


def sign_out(form, furnished):
    form.tab.browser.cookies.pop(settings.SESSION_COOKIE_NAME)


def lose_the_csrf_cookie(form, furnished):
    form.tab.browser.cookies.pop(settings.CSRF_COOKIE_NAME)


def be_suspended(form, furnished):
    with workspace_scope(furnished.cast.workspace.pk):
        Member.objects.update(is_active=False)


def close_the_workspace(form, furnished):
    with workspace_scope(furnished.cast.workspace.pk):
        Workspace.objects.update(delete_at="2999-01-01T00:00Z")


@each(DRAWN)
def test_no_refusal_loses_what_was_typed_or_shows_a_secret(furnished, form_for, call):
    form = filled_in(form_for(call), call, furnished)
    names = [each["name"] for each in form.controls if each.name == "textarea" or each.get("type") in TYPED_INTO]
    typed = {name: f"typed-into={at}" for at, name in enumerate(names, start=100)}
    secrets = {"secret", "url"} if call.target == "/upkeep/webhooks" else {"secret"}
    cookies = form.tab.browser.cookies

    for mishap in (sign_out, lose_the_csrf_cookie, be_suspended, close_the_workspace) if typed else ():
        with rolled_back():
            form.tab.browser.cookies = type(cookies)(cookies)
            mishap(form, furnished)
            answer = form.typing(typed | {"once": [mishap.__name__]}).send()
        is_on_the_page = {name for name, text in typed.items() if text in answer.text}
        if answer.status_code >= 400 or mishap is not close_the_workspace:
            assert is_on_the_page == typed.keys() - secrets, mishap.__name__
        elif is_refusal(answer):  # It came back with its form.
            assert is_on_the_page >= typed.keys() - secrets
