from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts.actions import invitations
from accounts.email_addresses import addresses_in
from governance.actions.preferences import choose_preferences
from governance.errors import Invalid
from tests.accounts.steps import PASSWORD, accept, ended_at, is_in, link_for, signed_in
from tests.cast import at_once, run_jobs, tables_holding

NEW = "new@example.com"
FORM = {"name": "Newcomer", "password": PASSWORD}


def statuses(admin):
    return {each["email"]: each["status"] for each in reversed(admin.all("/invitations"))}


def test_a_link_brings_someone_in_once_with_their_role_and_teams(cast, admin):
    team, gone = admin.post("/teams", name="DBA", members=[admin.id]), admin.post("/teams", name="Gone")
    link = link_for(admin, NEW, role="reviewer", teams=[team["id"], gone["id"]])
    admin.delete(f"/teams/{gone['id']}")
    assert tables_holding(link[-48:]) == []
    assert "Reviewer" in Client().get(link).text
    assert 'value="Typed"' in Client().post(link, {"name": "Typed", "password": "short"}).text

    browser = accept(link)

    [member] = admin.all(f"/members?q={NEW}")
    assert (member["name"], member["role"]) == ("Newcomer", "reviewer")
    assert {each["id"] for each in admin.get(f"/teams/{team['id']}")["members"]} == {admin.id, member["id"]}
    assert is_in(browser, cast)
    assert is_in(signed_in(NEW), cast)
    assert (browser.get(link).status_code, Client().post(link, FORM).status_code) == (302, 404)
    log = admin.all("/audit")
    assert [each["verb"] for each in log if "invitation" in each["verb"]] == [
        "invitation.accepted",
        "invitation.created",
    ]
    assert f"“{NEW}”" in admin.browser().get(cast.page("audit")).text
    assert "governance_auditrecord" not in tables_holding(NEW)


def test_two_people_racing_for_one_link_make_one_account(committed):
    link = link_for(committed.admin, f"new@{committed.workspace.slug}.example")

    answers = at_once(*[lambda: Client().post(link, FORM).status_code] * 2)

    assert answers.count(302) == 1


def test_an_emailed_one_is_seen_only_by_its_reader(cast, admin, mailbox):
    admin.patch("/workspace", name="R&D\r\nBcc: x@example.com")
    [made] = admin.post("/invitations", emails=NEW)["results"]
    assert (made["link"], made["status"]) == (None, "sending")

    run_jobs(cast.workspace)

    [message] = mailbox.messages
    until = datetime.fromisoformat(made["expires_at"]).astimezone(ZoneInfo("Asia/Shanghai"))
    assert (message["To"], message["Bcc"], statuses(admin)) == (NEW, None, {NEW: "open"})
    assert f"{until:%Y-%m-%d %H:%M} (Asia/Shanghai)" in message.get_content()
    assert "R&D" in message.get_content()
    assert is_in(accept(mailbox.take_link()), cast)


def test_an_email_is_in_the_readers_language_or_else_the_workspaces(cast, admin, strangers, mailbox):
    admin.patch("/workspace", language="zh-hans")
    reader = choose_preferences(user=strangers.author.member.user, language="en")

    admin.post("/invitations", emails=[NEW, reader.email])
    run_jobs(cast.workspace)

    subjects = {message["To"]: message["Subject"] for message in mailbox.messages}
    assert "邀请" in subjects[NEW]
    assert "invited" in subjects[reader.email]


def test_a_busy_mail_server_is_tried_again_and_a_refusal_is_shown(cast, admin, mailbox, later):
    mailbox.answers = {"new": "451 Busy", "typo": "550 No such user"}
    admin.post("/invitations", emails=[NEW, "typo@example.com"])
    run_jobs(cast.workspace)

    del mailbox.answers["new"]
    later(seconds=10)
    run_jobs(cast.workspace)

    assert statuses(admin) == {NEW: "open", "typo@example.com": "bounced"}
    assert is_in(accept(mailbox.take_link()), cast)


def test_with_no_mail_server_links_are_the_default(admin):
    assert admin.post("/invitations", emails=NEW)["results"][0]["link"]
    assert admin.post("/invitations", emails=NEW, by="email", expect=400)["code"] == "no_email"


def test_it_never_opens_or_changes_an_account_that_exists(cast, user, strangers, author):
    link, thief = link_for(strangers.admin, user.email), Client()

    thief.post(link, FORM | {"password": "the thief's own phrase"})
    assert ended_at(thief.get("/security", follow=True)) == "/sign-in"
    assert "another address" in strangers.admin.browser().post(link, FORM).text

    assert is_in(accept(link, signed_in(user.email)), strangers)


@pytest.mark.parametrize("ending", ["revoked", "replaced", "expired", "demoted", "suspended", "closed"])
def test_it_stops_working(cast, admin, reviewer, later, ending):
    admin.patch(f"/members/{reviewer.id}", role="admin")
    page = reviewer.browser().post(cast.page("invitations"), {"emails": NEW, "role": "admin"})
    [(_email, link)], [made] = page.context["links"], admin.all("/invitations")
    end, status = {
        "revoked": (lambda: admin.browser().post(cast.page(f"invitations/{made['id']}/revoke")), "revoked"),
        "replaced": (lambda: link_for(admin, NEW), "revoked"),
        "expired": (lambda: later(days=7, seconds=1), "expired"),
        "demoted": (lambda: admin.patch(f"/members/{reviewer.id}", role="reviewer"), "void"),
        "suspended": (lambda: admin.patch(f"/members/{reviewer.id}", is_active=False), "void"),
        "closed": (lambda: admin.post("/workspace/close", confirm=cast.workspace.slug), "void"),
    }[ending]

    end()

    assert Client().post(link, FORM).status_code == 404
    assert [each["id"] for each in admin.all(f"/invitations?status={status}")] == [made["id"]]
    assert admin.all(f"/members?q={NEW}") == []


def test_it_is_no_way_back_for_someone_who_is_suspended_or_removed(admin):
    link = link_for(admin, NEW)
    member = admin.post("/members", email=NEW, role="member")

    admin.patch(f"/members/{member['id']}", is_active=False)
    assert "You are suspended." in Client().post(link, FORM).text
    admin.post(f"/members/{member['id']}/remove")
    assert Client().post(link, FORM).status_code == 404


def test_it_lets_in_someone_who_was_added_but_had_no_way_in(cast, admin):
    admin.post("/members", email=NEW, role="reviewer")

    assert is_in(accept(link_for(admin, NEW)), cast)
    assert [each["role"] for each in admin.all(f"/members?q={NEW}")] == ["reviewer"]


def test_members_are_skipped_and_a_retry_makes_nothing_new(admin, user):
    request = {"emails": f"{user.email}, {NEW}", "headers": {"Idempotency-Key": "k"}}

    first, retry = admin.post("/invitations", **request), admin.post("/invitations", **request)

    assert first["already_members"] == [user.email]
    assert retry["results"] == [first["results"][0] | {"link": None}]
    assert admin.post("/invitations", emails=user.email, expect=409)["code"] == "already_member"


def test_only_this_workspaces_admins_see_or_make_them(cast, admin, reviewer, strangers):
    [made] = admin.post("/invitations", emails=NEW)["results"]

    reviewer.post("/invitations", emails=NEW, expect=403)
    reviewer.get("/invitations", expect=403)
    assert reviewer.browser().get(cast.page("invitations")).status_code == 403
    strangers.admin.delete(f"/invitations/{made['id']}", expect=404)
    assert strangers.admin.all("/invitations") == []


def test_there_are_limits_at_once_and_in_a_day(admin, monkeypatch, later):
    monkeypatch.setattr(invitations, "MAX_A_DAY", 3)
    many = " ".join(f"{number}@example.com" for number in range(101))
    assert "the limit is 100" in admin.post("/invitations", emails=many, expect=400)["detail"]

    admin.post("/invitations", emails="a@example.com b@example.com")
    admin.post("/invitations", emails="c@example.com d@example.com", expect=429)
    admin.post("/invitations", emails="c@example.com")
    later(days=1, seconds=1)
    admin.post("/invitations", emails="d@example.com")


def test_the_page_keeps_a_refused_list_and_takes_no_more_queries_for_more_rows(cast, admin):
    browser, team = admin.browser(), admin.post("/teams", name="DBA")

    def queries_after_inviting(emails):
        admin.post("/invitations", emails=emails, teams=[team["id"]])
        with CaptureQueriesContext(connection) as captured:
            assert emails[0] in browser.get(cast.page("invitations")).text
        return len(captured)

    assert queries_after_inviting([NEW]) == queries_after_inviting(["a@example.com", "b@example.com"])
    refused = browser.post(cast.page("invitations"), {"emails": "c@example.com, d@", "role": "member"}).text
    assert "“d@” is not an email address." in refused
    assert "c@example.com, d@</textarea>" in refused


@pytest.mark.parametrize(
    "typed",
    [
        "a@example.com, b@example.org",
        " A@Example.com;b@example.org;\r\n\r\na@example.com",
        "a@example.com b@example.org.",
        '"Lee, A @ work" <a@example.com>, B <b@example.org>',
        "Lee, A <a@example.com>; Wu, B <b@example.org>",
        "甲：ａ＠example.com，乙（b@example.org）。",
        "A Lee\ta@example.com\nB Wu\tb@example.org",
        "- [a@example.com](mailto:a@example.com)\n- 'b@example.org'\u200b",
    ],
)
def test_addresses_are_read_as_people_paste_them(typed):
    assert addresses_in(typed, field="emails") == ["a@example.com", "b@example.org"]


@pytest.mark.parametrize(
    "typed", ["b.example.org", "b", "B <b>", "b @example.org", "b@example", "=?utf-8?q?x=40evil.example?=@example.org"]
)
def test_what_is_no_address_is_refused_and_not_skipped(typed):
    with pytest.raises(Invalid, match="is not an email address"):
        addresses_in(f"a@example.com, {typed}", field="emails")
