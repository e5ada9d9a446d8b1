"""The pages of a closed workspace, on which a form that could only be refused is shown but cannot be sent.

It is done to the finished page, so that a new form is disabled without anyone thinking of it. It is a courtesy: the
guard is `team_action`.
"""

from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Tag
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import resolve
from django.utils.translation import gettext as _

# The routes whose forms only read, keep the workspace safe, or are the person's own affair.
STILL_OPEN = frozenset(
    {"export", "export-audit", "verify-audit", "playground", "got-it", "inbox", "snapshots", "verify-snapshot"}
    | {"keys", "revoke-key", "stop-agent", "suspend-member", "reopen-workspace"}
    | {"preferences", "language", "sign-out", "new-workspace"}
)


def disable_refused_forms(request: HttpRequest, response: HttpResponseBase) -> None:
    if not (isinstance(response, HttpResponse) and b"<form" in response.content):
        return
    page = BeautifulSoup(response.text, "html.parser")
    for form in page.select("form[method=post]"):
        controls = form.select("button, input, select, textarea")
        controls += page.select(f"[form='{form['id']}']") if form.has_attr("id") else []
        for control in controls:
            if _route(request, form, control) not in STILL_OPEN:
                control["disabled"] = ""
                control["title"] = _("This workspace is about to be deleted, and can only be read.")
    response.content = page.decode()


def _route(request: HttpRequest, form: Tag, control: Tag) -> str | None:
    action = control.get("formaction") or form.get("action") or ""
    return resolve(urlsplit(urljoin(request.path_info, str(action))).path).url_name
