"""Making one call of the table as one caller, taking it back, and judging it."""

import json
import re
from dataclasses import dataclass, replace
from http.cookies import SimpleCookie

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from governance.tenancy import workspace_scope
from tests.forms.tabs import shown_for
from tests.promises.classes import ANY, IDLE, IN_A_BROWSER, OK, READERS
from tests.promises.furnished import rolled_back

ON_THE_FORM = "a refusal on the form"
# Such a refusal comes with the page, and so with what reading the page leaves.
LEFT_BY_READING = {"recall_receipt", "recall_delivery", "reviews_visit"}


@dataclass
class Answer:
    status: int | str
    text: str
    changed: set
    read_the_form: bool


class Matrix:
    def __init__(self, furnished):
        self.furnished = furnished
        people = {name: each for name, each in furnished.callers.items() if name != "agent"}
        people["revoked"] = furnished.suspended
        self.cookies = {name: person.browser().cookies for name, person in people.items()}
        # From an address of its own, or it would use up other tests' tries at signing in.
        self.client = Client(raise_request_exception=False, REMOTE_ADDR="127.0.0.77")
        self.tables = Tables(furnished.cast.workspace)

    def faults(self, call, caller):
        promised = call.promise_to(caller)
        may_write = promised == ANY or (promised == OK and caller != "stranger")
        answer = self.ask(call, caller, watching=not may_write)

        found = [f"read “{word}”" for word, readers in READERS.items() if word in answer.text and caller not in readers]
        if not _keeps(promised, answer.status):
            found += [f"got {answer.status}, not {promised}"]
        # A stranger who gets through may add a workspace or a person, but nothing to ours.
        changed = answer.changed & self.tables.sealed if promised == OK else answer.changed
        if changed := changed - LEFT_BY_READING if answer.status == ON_THE_FORM else changed:
            found += [f"changed {', '.join(sorted(changed))}"]
        return [f"{call}: {caller} {fault}" for fault in found]

    def ask(self, call, caller, watching=True):
        with rolled_back():
            call = self._with_what_was_shown(call, caller)
        with rolled_back():
            response = self._send(call, caller)
            text = f"{response.headers} {response.getvalue().decode()}".lower()
            changed = self.tables.changed() if watching else self.tables.let_be()
        return Answer(_status(call, response, text), text, changed, "_post" in vars(response.wsgi_request))

    def _with_what_was_shown(self, call, caller):
        if call.method != "POST" or "shown" not in call.body:
            return call
        ids = self.furnished.ids_for(caller)
        page = replace(call, target=call.body["shown"] or call.target).path(ids)
        self.client.cookies = SimpleCookie(self.cookies.get(caller))
        return replace(call, body=call.body | {"shown": shown_for(self.client, page, call.data(ids))})

    def _send(self, call, caller):
        ids, holder = self.furnished.ids_for(caller), self.furnished.callers.get(caller)
        path, data = call.path(ids), call.data(ids)
        headers = {"Authorization": f"Bearer {holder.key}"} if holder else {}
        self.client.cookies = SimpleCookie(self.cookies.get(caller) if call.door in IN_A_BROWSER else None)
        if call.door == "mcp":
            headers |= {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"}
            tool = {"name": call.target, "arguments": data}
            data = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}
        if call.method == "POST" and "file" in data:
            data["file"] = SimpleUploadedFile("notes.md", data["file"].encode())
            return self.client.post(path, data, headers=headers)
        if call.method == "POST" and call.door in IN_A_BROWSER:
            return self.client.post(path, data, headers=headers)
        body = json.dumps(data) if call.method in ("POST", "PUT", "PATCH") else ""
        return self.client.generic(call.method, path, body, content_type="application/json", headers=headers)


def _status(call, response, text):
    """Each door's way of refusing, as the status that REST would give."""
    if call.door in IN_A_BROWSER:
        if response.get("Location", "").startswith("/sign-in?next="):
            return 401
        if response.status_code in (200, 400) and re.search('errorlist|notice error" role="alert">', text):
            return ON_THE_FORM
    if call.door == "mcp" and '"iserror":true' in text:
        return 404 if "there is no such" in text else 400
    return response.status_code


def _keeps(promised, status):
    if status == ON_THE_FORM:
        return promised in (ANY, 403)
    if promised == ANY:
        return status != 401 and status < 500
    return status < 400 if promised in (OK, IDLE) else status == promised


class Tables:
    """Tells which tables differ from how they began, as one workspace sees them."""

    def __init__(self, workspace):
        self.workspace = workspace
        names = sorted(set(connection.introspection.table_names()) - {"django_session"})
        self.sealed = {name for [name] in _rows("select relname from pg_class where relrowsecurity")}
        oids = [oid for oid, name in _rows("select oid, relname from pg_class") if name in names]
        counts = " + ".join(f"pg_stat_get_xact_tuples_{how}(oid)" for how in ("inserted", "updated", "deleted"))
        self._count_writes = f"select sum({counts}) from unnest('{{{','.join(map(str, oids))}}}'::oid[]) oid"
        # Any write gives a row a new place in its table.
        self._list_places = " union all ".join(
            f"select '{name}', array_agg(ctid order by ctid)::text from {name}" for name in names
        )
        self._writes, self._start = _rows(self._count_writes), self._places()

    def changed(self):
        """Postgres counts even writes that were undone, so while the count stands still there is no need to look."""
        before, self._writes = self._writes, _rows(self._count_writes)
        return {name for name, _places in self._places() - self._start} if self._writes != before else set()

    def let_be(self):
        self._writes = _rows(self._count_writes)
        return set()

    def _places(self):
        with workspace_scope(self.workspace.pk):
            return set(_rows(self._list_places))


def _rows(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall()
