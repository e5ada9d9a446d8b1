"""Who can see what and why, and the console's pages for grants."""

import html

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance import grants
from governance.models import Role
from knowledge.models import Collection
from tests.cast import join
from tests.forms.tabs import saved


def why(answer):
    return [
        (each["right"], each["through"], each["on"], (each["team"] or {}).get("name")) for each in answer["reasons"]
    ]


def rights(caller, path):
    return {each["member"]["name"]: each["right"] for each in caller.all(f"{path}/access")}


def granted(caller, path):
    return {(each["member"] or each["team"])["name"]: each["right"] for each in caller.all(f"{path}/grants")}


def give(target, members, right):
    table, permission = (
        grants.tables_for(target)[0].model,
        Permission.objects.get(codename=grants.codename(right, target)),
    )
    table.objects.bulk_create(table(user=each.user, content_object=target, permission=permission) for each in members)


def test_each_reason_is_given_and_those_listed_are_those_who_can_open_it(
    cast, vault, admin, author, reviewer, colleague
):
    team = admin.post("/teams", name="On-call", members=[author.id, colleague.id])
    admin.post("/collections/vault/grants", member=reviewer.id, right="manage")
    reviewer.post(f"/knowledge/{vault}/grants", team=team["id"], right="review")

    answers = {each["member"]["name"]: each for each in reviewer.all(f"/knowledge/{vault}/access")}

    assert why(answers["author"]) == [("review", "team", "entry", "On-call"), ("propose", "grant", "collection", None)]
    for caller in (admin, author, reviewer, colleague):
        caller.get(f"/knowledge/{vault}", expect=200 if caller.member.name in answers else 404)
    assert rights(admin, "/collections/vault") == {"author": "propose", "reviewer": "manage"}
    assert why(admin.all("/collections/general/access")[0]) == [("propose", "role", "collection", None)]


def test_suspended_members_and_agents_are_explained(cast, vault, admin, author, reviewer):
    admin.post("/collections/vault/grants", member=reviewer.id, right="manage")
    page = cast.page("collections/vault/access")
    assert "Their agents too: coder" in admin.browser().get(page).text
    assert "coder" not in reviewer.browser().get(page).text

    admin.patch(f"/members/{author.id}", is_active=False)

    assert rights(admin, "/collections/vault") == {"author": None, "reviewer": "manage"}
    assert "until they are reinstated" in admin.browser().get(page).text
    admin.post(f"/members/{author.id}/remove")
    assert "author" not in rights(admin, "/collections/general")


def test_a_members_access_names_nothing_that_the_asker_may_not_see(cast, vault, admin, reviewer, colleague):
    admin.patch("/collections/vault", name="Zanzibar")
    admin.post("/collections/vault/grants", member=reviewer.id, right="manage")
    reviewer.post(f"/knowledge/{vault}/grants", member=colleague.id, right="view")
    path = f"members/{colleague.id}/access"

    def seen_by(caller):
        collections = {each["collection"]["slug"]: each["right"] for each in caller.all(f"/{path}/collections")}
        [entry] = caller.all(f"/{path}/entries")
        pages = "".join(caller.browser().get(cast.page(each)).text for each in (path, f"{path}/entries"))
        return collections, entry["entry"]["collection"], bool(entry["entry"]["title"]), pages

    *own, own_pages = seen_by(colleague)
    *admins, admins_pages = seen_by(admin)

    assert own == [{"general": "propose"}, None, True]
    assert [word in own_pages for word in ("emergency", "Zanzibar", "vault")] == [True, False, False]
    assert admins == [{"general": "propose", "vault": None}, "vault", False]
    assert [word in admins_pages for word in ("emergency", "Zanzibar")] == [False, True]
    assert [each["title"] for each in admin.all("/collections/vault/granted-entries")] == [None]
    assert "emergency" not in admin.browser().get(cast.page("collections/vault/granted-entries")).text
    assert "emergency" in reviewer.browser().get(cast.page("collections/vault/granted-entries")).text


def test_it_is_for_managers_and_outsiders_learn_nothing(cast, vault, admin, author, agent, colleague, strangers):
    of_the_collection = [f"collections/vault/{end}" for end in ("grants", "access", "granted-entries")]
    of_the_entry = [f"knowledge/{vault}/{end}" for end in ("grants", "access")]

    for caller, paths, status in [
        (author, of_the_collection + of_the_entry, 403),
        (colleague, of_the_collection + of_the_entry, 404),
        (admin, of_the_entry, 404),
    ]:
        browser = caller.browser()
        for path in paths:
            caller.get(f"/{path}", expect=status)
            typed = {"grantee": caller.id, "right": "manage"}
            assert browser.post(cast.page(path), typed).status_code == status
    author.get("/collections/vault/restriction-preview", expect=403)
    assert author.browser().post(cast.page("collections/vault/restriction"), {"lift": ""}).status_code == 403
    assert author.browser().get(cast.page(f"members/{colleague.id}/access")).status_code == 403
    author.get(f"/members/{colleague.id}/access/entries", expect=403)
    agent.get(f"/members/{author.id}/access/collections", expect=403)
    admin.get(f"/members/{strangers.author.id}/access/collections", expect=404)


@pytest.mark.parametrize("on_an_entry", [False, True])
def test_a_grant_is_given_changed_and_taken_away_on_its_page(cast, admin, author, on_an_entry):
    path = f"knowledge/{cast.publish('Snapshot first.')}" if on_an_entry else "collections/general"
    browser, page, team = admin.browser(), cast.page(f"{path}/grants"), admin.post("/teams", name="<i>DBA")["id"]
    assert page in browser.get(cast.page(path)).text

    saved(browser, page, {"grantee": author.id, "right": "review"})
    saved(browser, page, {"grantee": team, "right": "view"})
    saved(browser, page, {"grantee": author.id, "right": "manage"})
    assert granted(admin, f"/{path}") == {"author": "manage", "<i>DBA": "view"}
    assert html.escape("<i>DBA") in browser.get(page).text

    given_up = author.browser().post(page, {"grantee": author.id, "right": "manage", "take_away": ""})
    assert given_up["Location"] == cast.page("collections")
    assert granted(admin, f"/{path}") == {"<i>DBA": "view"}
    admin.post(f"/members/{author.id}/remove")
    assert "no longer here" in browser.post(page, {"grantee": author.id, "right": "view"}).text


def test_restricting_says_who_would_lose_what_and_then_they_do(cast, admin, author, reviewer, colleague):
    admin.post("/collections/general/grants", member=reviewer.id, right="view")
    admin.post("/collections/general/grants", member=author.id, right="propose")
    browser, page = admin.browser(), cast.page("collections/general/restriction")

    def preview():
        shifts = admin.all("/collections/general/restriction-preview")
        return {each["member"]["name"]: (each["before"], each["after"]) for each in shifts}

    assert preview() == {"admin": ("manage", None), "reviewer": ("review", "view"), "colleague": ("propose", None)}
    assert "3 members would lose rights" in browser.get(page).text
    assert "Nobody has been granted “review”" in browser.get(page).text

    browser.post(page, {"keep_own_access": "on"})
    browser.post(page)  # From a second tab.
    assert rights(admin, "/collections/general") == {"admin": "manage", "reviewer": "view", "author": "propose"}
    assert colleague.all("/collections") == []
    assert preview() == {"reviewer": ("view", "review"), "colleague": (None, "propose")}

    browser.post(page, {"lift": ""})
    assert not Collection.objects.get().is_restricted
    assert admin.all("/audit")[0]["text"] == "admin lifted the restriction on the collection “General”"


def test_a_collection_that_is_made_restricted_goes_on_to_its_grants(cast, admin):
    typed = {"name": "Vault", "slug": "vault", "rule": "single", "template": "none", "is_restricted": "on"}

    page = admin.browser().post(cast.page("collections"), typed, follow=True)

    assert "Nobody can use this collection until you grant it" in page.text


def test_no_list_takes_more_queries_for_more_rows(cast, admin, author):
    browser, first = admin.browser(), cast.publish("Snapshot first.")
    pages = [f"collections/general/{end}" for end in ("grants", "access", "granted-entries", "restriction")]
    pages += [f"knowledge/{first}/access", f"members/{author.id}/access", f"members/{author.id}/access/entries"]
    routes = [f"/collections/general/{end}" for end in ("grants", "access", "granted-entries", "restriction-preview")]
    routes += [
        f"/knowledge/{first}/access",
        *(f"/members/{author.id}/access/{end}" for end in ("collections", "entries")),
    ]

    def queries_after_adding(name):
        member = join(cast.workspace, name, Role.MEMBER)
        team = admin.post("/teams", name=name, members=[member.id, author.id])["id"]
        admin.post("/collections", slug=name)
        for path in ("/collections/general", f"/knowledge/{cast.publish(f'{name} works')}"):
            admin.post(f"{path}/grants", member=member.id, right="view")
            admin.post(f"{path}/grants", team=team, right="view")
        with CaptureQueriesContext(connection) as captured:
            assert {browser.get(cast.page(page)).status_code for page in pages} == {200}
            assert all(admin.all(route) for route in routes)
        return len(captured)

    assert queries_after_adding("kiln") == queries_after_adding("loom")
