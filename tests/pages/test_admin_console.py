"""The pages for members, teams, keys, policy and the workspace, without a browser."""

import re
from copy import copy

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.forms import pickers
from governance.views import base
from tests.cast import Caller, join
from tests.forms.tabs import Tab, saved
from tests.pages.test_console import HOSTILE, text_of

pytestmark = pytest.mark.usefixtures("no_embedder")

ADMIN_PAGES = ["members", "teams", "all-keys", "policy", "workspace", "workspace/new", "workspace/close"]


def save(browser, page, section, **changes):
    """Submits one section of the policy page as a browser would, with all of its fields."""
    [form] = [each for each in browser.get(page).context["sections"] if each.name == section]
    return saved(browser, page, {"section": section} | {field.name: field.value() for field in form} | changes)


def test_they_are_for_admins(cast, admin, reviewer, author):
    theirs, admins = reviewer.browser(), admin.browser()

    for page in map(cast.page, [*ADMIN_PAGES, f"members/{author.id}", f"members/{author.id}/remove"]):
        assert theirs.get(page).status_code == theirs.post(page).status_code == 403
        text_of(admins.get(page))
    assert theirs.post(cast.page(f"members/{author.id}/suspend")).status_code == 403


def test_a_member_is_renamed_suspended_removed_and_taken_back(cast, admin, author):
    browser, page = admin.browser(), cast.page(f"members/{author.id}")

    saved(browser, page, {"name": HOSTILE[:60], "role": "reviewer"})
    assert author.get("/me")["member"]["role"] == "reviewer"
    for each in ("members", "teams", "all-keys", f"members/{author.id}", f"members/{author.id}/remove"):
        assert not re.search("<script>|<img src=x", text_of(browser.get(cast.page(each))))

    browser.post(f"{page}/suspend")
    author.get("/me", expect=401)
    browser.post(f"{page}/suspend", {"reinstate": ""})
    author.get("/me")

    browser.post(f"{page}/remove", {"successor": admin.id})
    assert "memories kept until" in text_of(browser.get(cast.page("members?removed=1")))
    Tab(admin, page).press("Take them back")
    assert admin.get(f"/members/{author.id}")["removed_at"] is None


def test_the_last_admin_is_told_why_they_cannot_step_down(cast, admin):
    refused = saved(admin.browser(), cast.page(f"members/{admin.id}"), {"name": "Typed with care", "role": "member"})

    assert "This is the last admin" in str(refused.context["form"].errors)
    assert "Typed with care" in text_of(refused)


def test_a_team_is_made_changed_and_deleted(cast, admin, author, reviewer):
    browser = admin.browser()

    browser.post(cast.page("teams"), {"name": "DBA", "members": [author.id]})
    page = cast.page(f"teams/{admin.all('/teams')[0]['id']}")
    saved(browser, page, {"name": "数据库", "members": [reviewer.id]})

    [team] = admin.all("/teams")
    assert (team["name"], [each["id"] for each in team["members"]]) == ("数据库", [reviewer.id])
    browser.post(f"{page}/delete")
    assert admin.all("/teams") == []


def test_among_many_members_one_is_chosen_by_address(cast, admin, author, reviewer, colleague, monkeypatch):
    monkeypatch.setattr(pickers, "MOST_LISTED", 2)
    browser, (one, other) = admin.browser(), (each.member.user.email for each in (author, reviewer))
    for page in ("teams", "audit?verb=team", f"members/{author.id}/remove"):
        assert colleague.id not in text_of(browser.get(cast.page(page)))

    refused = text_of(browser.post(cast.page("teams"), {"name": "DBA", "members": f"{one}\r\nnobody@example.com"}))
    assert "has the address “nobody@example.com”" in refused
    assert one in refused
    browser.post(cast.page("teams"), {"name": "DBA", "members": f"{one.upper()}，{other}"})
    [team] = admin.all("/teams")
    assert f"{one}\n{other}</textarea>" in text_of(browser.get(cast.page(f"teams/{team['id']}")))

    assert "created the team" in text_of(browser.get(cast.page("audit"), {"member": admin.member.user.email}))
    assert browser.get(cast.page("audit"), {"member": one}).context["page"].rows == []
    removal = cast.page(f"members/{author.id}/remove")
    assert f'value="{admin.member.user.email}"' in text_of(browser.get(removal))
    assert "Nobody who can be chosen" in text_of(browser.post(removal, {"successor": one}))
    assert browser.post(removal, {"successor": other}).status_code == 302


def test_a_sweeps_changes_are_paged(cast, admin, later, monkeypatch):
    monkeypatch.setattr(base, "PAGE_SIZE", 1)
    texts = ["Drain the node first.", "Vacuum on Sundays."]
    for text in texts:
        Caller(admin.member, "coder").remember(text, layer="episodic")
    later(days=1000)
    page = cast.page(f"jobs/{cast.job('/sweeps', preview=True, layer='episodic')['id']}")

    first, second = (admin.browser().get(page, {"page": number}) for number in (1, 2))

    assert sorted(row.title[:5] for each in (first, second) for row in each.context["changes"]) == ["Drain", "Vacuu"]
    assert "?page=2" in first.text
    assert "Layer: episodic" in first.text


def test_pages_name_scopes_and_fields_as_people_know_them(cast, admin):
    browser = admin.browser()

    assert "Recall, Remember, Propose, Review, Admin" in text_of(browser.get(cast.page("keys")))
    assert "“Days in the archive” must be" in text_of(save(browser, cast.page("policy"), "retention", archive_days=1))


def test_an_agents_key_is_shown_once_rotated_and_revoked(cast, author, colleague):
    def holder(response):
        caller = copy(author)
        caller.key = response.context["token"]
        assert "no-store" in response["Cache-Control"]
        return caller

    browser = author.browser()
    made = browser.post(cast.page("keys"), {"agent": "reader", "scopes": ["recall"], "expires_at": "2099-01-31"})
    old, page = holder(made), cast.page(f"keys/{made.context['key'].pk}")
    assert old.key not in text_of(browser.get(page)) + text_of(browser.get(cast.page("keys")))
    assert colleague.browser().get(page).status_code == 404

    rotated = browser.post(page, {"overlap_hours": 0})
    old.get("/me", expect=401)
    assert holder(rotated).get("/me")["agent"]["name"] == "reader"

    browser.post(cast.page(f"keys/{rotated.context['key'].pk}/revoke"))
    holder(rotated).get("/me", expect=401)


def test_each_section_of_the_policy_is_saved_whole_or_not_at_all(cast, admin):
    browser, page = admin.browser(), cast.page("policy")

    refused = save(browser, page, "retention", archive_days=45, grace_days=0)
    assert "must be from 1 to 365" in text_of(refused)
    assert 'value="45"' in text_of(refused)
    assert admin.get("/upkeep-policy")["archive_days"] != 45

    save(browser, page, "retention", archive_days=45, grace_days=7)
    save(browser, page, "caps", stale_days=30, one_off_days=2)
    save(browser, page, "schedules", **{"sweep-every": "week", "sweep-weekday": 7, "sweep-at": "04:15"})
    save(browser, page, "aliases", aliases="线上＝prod\r\nstage = staging")
    save(browser, page, "quotas", writes_per_day=1234)

    policy = admin.get("/workspace") | admin.get("/upkeep-policy")
    numbers = ("archive_days", "grace_days", "stale_days", "one_off_days", "writes_per_day")
    assert [policy[name] for name in numbers] == [45, 7, 30, 2, 1234]
    assert policy["aliases"] == {"线上": "prod", "stage": "staging"}
    assert [(each["name"], each["at"]) for each in admin.all("/schedules") if each["every"] == "week"] == [
        ("sweep", "04:15")
    ]


def test_every_setting_says_what_it_does(cast, admin):
    sections = admin.browser().get(cast.page("policy")).context["sections"]

    fields = [field for section in sections if section.name != "schedules" for field in section]
    assert all(field.help_text for field in fields)
    on_the_page = {field.name for field in fields}
    elsewhere = {"id", "slug", "name", "time_zone", "language", "synonyms", "delete_at", "spent_today"}
    routes = ("/workspace", "/upkeep-policy", "/review-policy", "/ask-policy")
    in_rest = {name for path in routes for name in admin.get(path)}
    assert in_rest - elsewhere == on_the_page


def test_a_new_workspace_is_switched_to_and_remembered(cast, admin):
    browser = admin.browser()

    made = browser.post(cast.page("workspace/new"), {"name": "Payments", "time_zone": "UTC", "language": "en"})

    assert f'href="{cast.page("home")}"' in text_of(browser.get(made["Location"]))
    assert browser.get("/")["Location"] == made["Location"]


def test_times_are_the_viewers_and_last_days_the_workspaces(cast, author, time_machine):
    time_machine.move_to("2031-03-01 23:30 +0000", tick=False)
    key = author.post("/keys", expires_at="2031-06-30")
    browser, page = author.browser(), cast.page(f"keys/{key['id']}")
    assert "March 2, 2031, 7:30 a.m." in text_of(browser.get(page))

    browser.cookies["seconded_zone"] = "America%2FNew_York"
    assert "March 1, 2031, 6:30 p.m." in text_of(browser.get(page))

    saved(browser, cast.page("preferences"), {"time_zone": "Pacific/Honolulu"})
    assert "March 1, 2031, 1:30 p.m." in text_of(browser.get(page))
    assert "until June 30, 2031" in text_of(browser.get(cast.page("keys")))


def test_a_chosen_language_follows_the_person_to_another_browser(cast, author):
    author.browser().post("/language", {"language": "zh-hans"})

    assert '<html lang="zh-hans">' in text_of(author.browser().get(cast.page("keys")))


def test_their_lists_take_no_more_queries_for_more_rows(cast, admin):
    browser = admin.browser()

    def queries(page):
        with CaptureQueriesContext(connection) as captured:
            text_of(browser.get(cast.page(page)))
        return len(captured)

    def queries_after_adding(*names):
        for name in names:
            admin.post("/teams", name=name, members=[join(cast.workspace, name, "member").id])
            admin.post("/collections", slug=name)
            Caller(admin.member, name)
        return {page: queries(page) for page in ("members", "teams", "all-keys", "keys", "policy")}

    queries("members")
    assert queries_after_adding("kiln") == queries_after_adding("loom", "forge")
