"""Reloads and double clicks, and sending again what was refused."""

import re
from contextlib import contextmanager
from copy import copy, deepcopy
from threading import Event, Thread

import pytest
from django.db import connection

from governance.db import locks
from governance.models import memberships_of
from governance.network import redis_server
from governance.tenancy import workspace_scope
from seconded.commands.admin_actions import one_time_link
from tests.accounts.steps import PASSWORD, code_for, is_in, link_for
from tests.cast import at_once, tables_holding
from tests.forms.tabs import Tab

pytestmark = pytest.mark.usefixtures("no_embedder", "lists_only")

SHOWN_ONCE = {
    "keys": ("Make its key", {"agent": "reader"}, "/keys"),
    "upkeep/webhooks": ("Add it", {"url": "https://hooks.invalid/"}, "/webhooks"),
    "invitations": ("Invite", {"emails": "new@guests.example"}, "/invitations"),
}


def secret_on(response):
    return re.search(r"<code[^>]*>((?:sec_|whsec_|http\S+/invitation/)\S+)</code>", response.text)[1]


def answers_in_redis():
    redis = redis_server.client()
    return {name: (redis.get(name), redis.ttl(name)) for name in redis.scan_iter("seconded:answer:*")}


@pytest.mark.parametrize("page", SHOWN_ONCE)
def test_what_is_shown_once_survives_a_reload_and_is_not_kept_in_the_clear_or_for_long(cast, admin, page, later):
    button, typed, listed = SHOWN_ONCE[page]
    tab, before = Tab(admin, cast.page(page)), answers_in_redis()
    form = tab.form(button, typed)

    secret = secret_on(form.send())
    made = admin.all(listed)
    assert secret_on(form.send()) == secret
    [(kept, seconds)] = [answer for name, answer in answers_in_redis().items() if name not in before]
    assert (secret[-20:] in kept, tables_holding(secret[-20:]), seconds <= 300) == (False, [], True)

    later(minutes=6)
    assert "What it showed then cannot be shown again" in tab.send(form).text
    assert [(each["id"], each.get("status")) for each in admin.all(listed)] == [
        (e["id"], e.get("status")) for e in made
    ]


def test_a_double_click_on_rotate_shows_the_one_new_key_twice(committed):
    key = committed.author.post("/keys", agent="reader")
    form = Tab(committed.author, committed.page(f"keys/{key['id']}")).form("Rotate the key")

    [token] = set(map(secret_on, at_once(form.send, form.send)))

    holder = copy(committed.author)
    holder.key = token
    assert holder.get("/me")["agent"]["name"] == "reader"


def test_three_clicks_at_once_make_one_workspace(committed):
    form = Tab(committed.admin, committed.page("workspace/new")).form("Make the workspace", {"name": "Annex"})

    answers = at_once(form.send, form.send, form.send)

    assert len({each["Location"] for each in answers}) == 1
    assert len(memberships_of(committed.admin.member.user)) == 2


def test_a_double_click_on_leaving_ends_where_the_first_click_did(cast, admin, colleague):
    tab = Tab(colleague, cast.page(f"members/{colleague.id}/remove"))
    form = tab.forms[0].typing({"successor": admin.id})

    assert [form.send()["Location"] for _ in "12"] == ["/", "/"]


def test_nobody_else_gets_the_answer(cast, author, colleague):
    form = Tab(author, cast.page("keys")).form("Make its key", {"agent": "reader"})
    theirs = Tab(colleague, cast.page("keys")).form("Make its key", {"agent": "reader", "once": form.fields["once"]})

    assert secret_on(form.send()) != secret_on(theirs.send())


def test_without_redis_it_is_still_done_once(cast, admin, settings, tmp_path):
    settings.SECONDED_REDIS_URL = f"unix://{tmp_path}/none.sock"
    tab = Tab(admin, cast.page("upkeep/webhooks"))
    form = tab.form("Add it", {"url": "https://hooks.invalid/"})
    form.send()

    assert "You had already sent this form" in tab.send(form).text
    assert len(admin.all("/webhooks")) == 1


def test_going_back_and_typing_something_else_is_a_new_action_and_so_is_another_form(cast, author, submitted):
    tab = Tab(author, cast.page(f"promotions/{submitted['id']}"))

    for comment in ("First.", "Second.", "First."):
        tab.form("Comment", {"comment": comment}).send()
    tab.press("Sign off", {"comment": "First."})

    read = author.read(submitted)
    assert [each["text"] for each in read["comments"] if each["kind"] == "comment"] == ["First.", "Second."]
    assert len(read["signoffs"]) == 1


def test_a_refusal_does_not_use_the_form_up(cast, admin):
    taken = admin.post("/teams", name="DBA")
    form = Tab(admin, cast.page("teams")).form("Make the team", {"name": "DBA"})
    assert "exists" in form.send().text

    admin.delete(f"/teams/{taken['id']}")

    assert form.send().status_code == 302
    assert len(admin.all("/teams")) == 1


def test_a_late_repeat_says_that_it_did_nothing_and_not_what_was_true_then(cast, admin, author, later):
    tab = Tab(admin, cast.page(f"members/{author.id}"))
    form = tab.form("Suspend")
    assert [tab.send(form).words("[role=status]") for _ in "12"] == [["author is suspended."]] * 2
    tab.press("Reinstate")

    later(minutes=2)

    assert tab.send(form).words("[role=status]") == ["You had already sent this form, so nothing was done again."]


def test_a_page_too_old_to_tell_asks_before_it_is_sent(cast, author, later):
    tab = Tab(author, cast.page("memories/new"))
    later(days=8)

    tab.press("Save", {"text": "Glaze dries overnight."})
    assert (tab.status, author.all("/memories")) == (409, [])

    tab.press("Send it again")
    assert len(author.all("/memories")) == 1


@contextmanager
def kept_busy(workspace):
    is_held, is_done = Event(), Event()

    def hold():
        with workspace_scope(workspace.pk):
            locks.lock_team()
            is_held.set()
            is_done.wait()
        connection.close()

    holder = Thread(target=hold)
    holder.start()
    is_held.wait()
    try:
        yield
    finally:
        is_done.set()
        holder.join()


def test_a_busy_workspace_keeps_the_text_and_offers_to_send_it_again(committed, settings):
    draft = committed.author.draft(title="Pool", body="Pool size 20.")
    tab = Tab(committed.author, committed.page(f"promotions/{draft['id']}/edit"))
    settings.SECONDED_LOCK_SECONDS = 0.05

    with kept_busy(committed.workspace):
        tab.press("Save", {"body": "Pool size 50.\n\n再重启。"})
    assert (tab.status, tab.response["Retry-After"]) == (503, "1")
    assert "Pool size 50. 再重启。" in tab.words("#typed pre")

    tab.press("Send it again")
    assert committed.author.read(draft)["body"] == "Pool size 50.\n\n再重启。"


def test_a_busy_page_holds_no_secret_and_so_cannot_send_it_again(committed, settings):
    tab = Tab(committed.admin, committed.page("upkeep/webhooks"))
    settings.SECONDED_LOCK_SECONDS = 0.05

    with kept_busy(committed.workspace):
        tab.press("Add it", {"format": "feishu", "url": "https://hooks.invalid/quince", "secret": "quince"})

    assert (tab.status, "quince" in tab.response.text, tab.page.select(".resend")) == (503, False, [])


def test_a_busy_batch_is_not_reported_as_skipped(committed, settings):
    promotion = committed.author.checked(committed.author.propose(body="Pool size 20."))
    settings.SECONDED_LOCK_SECONDS = 0.05

    with kept_busy(committed.workspace):
        batch = [{"id": promotion["id"], "revision": 1}]
        assert committed.reviewer.post("/promotions/sign-off", promotions=batch, expect=503)["code"] == "busy"


def test_a_fault_on_the_server_keeps_the_text(cast, author):
    tab = Tab(author, cast.page("memories/new"))
    tab.browser.raise_request_exception = False

    def fail(execute, sql, *rest):
        return execute("select 1 / 0" if sql.startswith('INSERT INTO "memory_memory"') else sql, *rest)

    with connection.execute_wrapper(fail):
        tab.press("Save", {"text": "Glaze dries overnight."})
    assert (tab.status, tab.words("#typed pre")) == (500, ["Glaze dries overnight."])

    tab.press("Send it again")
    assert len(author.all("/memories")) == 1


def test_someone_who_was_signed_out_signs_in_beside_the_page_and_sends_it_again(cast, author):
    tab = Tab(author, cast.page("memories/new"))
    tab.beside().press("Sign out")

    tab.press("Save", {"text": "Glaze dries overnight."})
    assert (tab.status, tab.words("#typed pre")) == (403, ["Glaze dries overnight."])

    link = tab.beside(one_time_link(author.member.user))
    link.send(link.forms[0])
    tab.press("Send it again").press("Send it again")  # Signing in has put the page out of date.
    assert len(author.all("/memories")) == 1


def test_another_sites_form_is_neither_shown_nor_offered_again(cast, author):
    form = Tab(author, cast.page("memories/new")).form("Save", {"text": "Call this number."})

    refused = form.send(Origin="https://other.example", **{"Sec-Fetch-Site": "cross-site"})

    assert (refused.status_code, "Call this number." in refused.text) == (403, False)


def double_click(tab, form):
    """The browser drops the first answer, cookies and all."""
    cookies = deepcopy(tab.browser.cookies)
    form.send()
    tab.browser.cookies = cookies
    return tab.send(form)


def test_a_double_click_on_a_one_time_link_signs_in(cast, author):
    tab = Tab(None, one_time_link(author.member.user))

    assert is_in(double_click(tab, tab.forms[0]).browser, cast)


def test_only_the_browser_that_spent_a_link_is_signed_in_by_it_and_only_for_a_minute(cast, author, later):
    tab = Tab(None, one_time_link(author.member.user))
    form, other, cookies = tab.forms[0], Tab(None, "/sign-in"), deepcopy(tab.browser.cookies)
    form.send()

    form.tab = other
    assert form.send().status_code == 403
    later(minutes=2)
    other.browser.cookies = cookies
    form.send()
    assert not is_in(other.browser, cast)


def test_a_double_click_accepts_an_invitation(cast, admin):
    tab = Tab(None, link_for(admin, "new@guests.example"))
    double_click(tab, tab.form("Accept the invitation", {"name": "New", "password": PASSWORD}))
    assert is_in(tab.browser, cast)


def test_a_double_click_shows_recovery_codes_even_if_the_first_click_got_as_far_as_fetching_them(author):
    tab = Tab(None, one_time_link(author.member.user))
    tab.send(tab.forms[0]).open("/security/two-factor/on")

    def codes_from(form):
        first, second = (tab.send(form).words("#codes") for _ in "12")
        assert first == second != []
        return first

    on = codes_from(tab.form("Turn it on", {"code": code_for(tab.words("#secret")[0])}))
    assert codes_from(tab.open("/security/recovery-codes/new").form("Make new recovery codes")) != on
    assert "shown only once" in tab.open("/security/recovery-codes").text
