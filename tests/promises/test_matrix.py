"""Every route and tool, called as every kind of caller. routes.yaml is the table.

Every refusal is tried on each run. `SECONDED_TEST_MATRIX=whole` adds the calls that `is_a_repeat` leaves out.
"""

import os
from collections import defaultdict
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from django.urls import URLResolver, get_resolver, resolve

from gateways.mcp.tools import CALLS as TOOLS
from governance.models.base import TenantManager
from reviews.models import Promotion
from tests.promises.classes import ANY, CALLERS, CALLS, IN_A_BROWSER, OK, READERS, Call
from tests.promises.furnished import SECRET, furnished_workspace
from tests.promises.matrix import Matrix

IS_WHOLE = os.environ.get("SECONDED_TEST_MATRIX") == "whole"
METHODS = {"GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


@pytest.fixture(scope="module")
def matrix(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), furnished_workspace() as furnished, pytest.MonkeyPatch.context() as patch:
        if not IS_WHOLE:
            # The count beside “Review” holds no words, and is the dearest part of most pages.
            patch.setattr("reviews.templatetags.review_queue.promotions_in", lambda *_: Promotion.objects.none())
        yield Matrix(furnished)


def is_a_repeat(call, caller):
    """A success that another caller has too, and that reads nothing which could leak."""
    promised = call.promise_to(caller)
    if caller == "stranger":
        return promised in (OK, ANY)  # They are made with the ORM's scoping off, which is the harder test.
    if promised == ANY:
        return caller not in ("anonymous", call.rightful_caller)
    if (call.door, caller) == ("rest", "owner"):
        return promised == OK  # test_schema.py makes these.
    is_a_read = call.method == "GET" or call.target.startswith("/export") or "kiln" in str(call.body)
    return promised == OK and caller != call.rightful_caller and not is_a_read


def routes_in(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern).removeprefix("^" if prefix else "")
        yield from routes_in(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def match_of(matrix, call):
    return resolve(urlsplit(call.path(matrix.furnished.ids_for("owner"))).path)


def likely_methods(matrix, call):
    """Pages and viewsets each refuse the others in one place."""
    if call.door in IN_A_BROWSER:
        return {"GET", "POST"}
    return METHODS & set(map(str.upper, getattr(match_of(matrix, call).func, "actions", METHODS)))


def calls_by_route(matrix):
    found = defaultdict(list)
    for call in CALLS:
        found[match_of(matrix, call).route].append(call)
    return found


def does_nothing(matrix, call):
    answer = matrix.ask(call, call.rightful_caller)
    if answer.status == 500:
        return False
    if call.door == "console" and call.method == "POST":
        # A page that takes no form answers as it does to a GET.
        by_reading = answer.changed and matrix.ask(replace(call, method="GET"), call.rightful_caller).changed
        return not answer.read_the_form and answer.changed <= by_reading
    is_one_answer_for_all = call.door == "entrance" or call.target == "/schema" or call.kind == "nobody"
    return not answer.changed and (answer.status == 405 or is_one_answer_for_all)


def test_every_route_and_tool_is_classified(matrix):
    assert set(routes_in(get_resolver().url_patterns)) == set(calls_by_route(matrix)), "Add it to routes.yaml."
    assert set(TOOLS) == {call.target for call in CALLS if call.door == "mcp"}, "Add it to routes.yaml."


def test_a_method_that_is_not_classified_does_nothing(matrix, monkeypatch):
    # These read every form, which would hide whether the view does.
    monkeypatch.setattr("governance.console.double_submit.token_of", lambda request: "")
    monkeypatch.setattr("seconded.middleware.guards.keep_typed_text", lambda request, response: None)
    others = []
    for first, *rest in calls_by_route(matrix).values():
        methods = METHODS if IS_WHOLE or first.target in ("/home", "/recall") else likely_methods(matrix, first)
        others += [replace(first, method=method) for method in methods - {call.method for call in [first, *rest]}]

    assert [str(call) for call in others if not does_nothing(matrix, call)] == []


@pytest.mark.parametrize("caller", CALLERS)
def test_a_caller_gets_what_the_class_promises(matrix, caller):
    calls = [call for call in CALLS if IS_WHOLE or not is_a_repeat(call, caller)]

    assert [fault for call in calls for fault in matrix.faults(call, caller)] == []


def test_row_level_security_alone_keeps_another_workspace_out(matrix, monkeypatch):
    monkeypatch.setattr(TenantManager, "get_queryset", lambda self: self._queryset_class(self.model))

    assert [fault for call in CALLS for fault in matrix.faults(call, "stranger")] == []


def test_the_matrix_can_see_each_marker_and_a_change(matrix):
    exported = matrix.ask(Call("rest", "members", "POST", "/exports", {}), "owner").text
    misfiled = matrix.faults(Call("rest", "admins", "DELETE", "/memories/$memory", {}), "owner")

    assert [word for word in READERS if word not in exported] == [SECRET]
    assert "got 204, not 403" in misfiled[0]
    assert "memory_memory" in misfiled[1]
