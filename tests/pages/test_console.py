"""The console's pages and forms, without a browser."""

import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from governance.models import Member, Workspace
from governance.tenancy import workspace_scope
from knowledge.models import Conflict, Entry
from memory.models import Memory
from recall.models import Receipt
from reviews.models import Promotion, Source
from seconded.demo import demo_workspace
from tests.cast import run_jobs
from tests.forms.tabs import saved

LISTS = [
    "promotions",
    "promotions?tab=decided",
    "memories",
    "knowledge",
    "collections",
    "outcomes",
    "conflicts",
    "receipts",
    "inbox",
    "memories/tidying",
]
PAGES = [*LISTS, "suggestions", "recall", "memories/new", "promotions/new", "promotions/from-memories"]
PAGES += ["imports", "export", "help", "collections/general", "collections/general/auto-publishing"]
PAGES += [f"upkeep/{tab}" for tab in ("sweeps", "snapshots", "jobs", "webhooks")]
HOSTILE = (
    "<script>alert(1)</script> <img src=x onerror=alert(1)> [a](javascript:alert(1)) ![b](https://example.com/b.png)"
)


def text_of(response, status=200):
    assert response.status_code == status, response.content.decode()
    return response.content.decode()


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_every_page_of_an_empty_workspace_opens_and_asks_strangers_to_sign_in(cast, admin, language):
    browser = admin.browser()

    for page in PAGES:
        response = browser.get(cast.page(page), headers={"Accept-Language": language})
        assert f'<html lang="{language}">' in text_of(response)
        assert "script-src 'self'" in response["Content-Security-Policy"]
        assert Client().get(cast.page(page))["Location"].startswith("/sign-in?")


def test_the_demo_has_something_at_every_stage_and_all_of_it_opens(db, no_embedder):
    workspace = demo_workspace()
    assert demo_workspace() == Workspace.objects.get(slug="demo")

    with workspace_scope(workspace.pk):
        assert set(Promotion.objects.values_list("status", flat=True)) == {
            "draft",
            "in_review",
            "published",
            "rejected",
        }
        assert set(Entry.objects.values_list("status", flat=True)) == {"active", "trial", "expired", "retracted"}
        shortcut = Promotion.objects.get(sources__quote__contains="just this once")
        assert shortcut.doubts.filter(kind="lost_condition", blocking=True).exists()
        assert not Source.objects.filter(independent=0).exists()
        owned = [
            *((each.proposer_id, f"promotions/{each.pk}") for each in Promotion.objects.all()),
            *((each.owner_id, f"knowledge/{each.pk}") for each in Entry.objects.all()),
            *((each.marked_by_id, f"conflicts/{each.pk}") for each in Conflict.objects.all()),
            *((each.member_id, f"receipts/{each.pk}") for each in Receipt.objects.filter(session="demo")),
            *((each.owner_id, f"memories/{each.pk}") for each in Memory.objects.all()),
        ]
        for member in Member.objects.all():
            browser = Client()
            browser.force_login(member.user)
            for page in (page for owner, page in owned if owner == member.pk):
                text_of(browser.get(f"/w/demo/{page}"))


@pytest.mark.guards("8.markdown")
def test_users_text_stays_text_on_every_page(cast, author, reviewer):
    memory = author.remember(HOSTILE, quote=f"just this once {HOSTILE}", tags=["<b>"], context={"items": "<i>"})
    promotion = author.propose([memory], title=HOSTILE, applies_when=[HOSTILE])
    reviewer.do("doubts", promotion, comment=HOSTILE, statement=1)
    entry = cast.publish(HOSTILE)
    author.remember(f"Do not {HOSTILE}")
    cast.sweep()
    assert author.all("/pairs")
    browser = author.browser()
    pages = [*LISTS, f"memories/{memory['id']}", f"promotions/{promotion['id']}", f"knowledge/{entry}"]

    responses = [browser.get(cast.page(page)) for page in pages]
    responses.append(browser.post(cast.page("recall"), {"query": HOSTILE, "budget": 2000}))
    responses.append(browser.post(cast.page("promotions/preview"), {"body": HOSTILE}))

    for response in responses:
        html = text_of(response).split("</header>", 1)[-1]
        assert not re.search(r"<script|<img|<i>|href=.javascript", html)


def test_a_form_post_needs_its_token(cast, author, submitted):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(author.member.user)

    assert browser.post(cast.page(f"promotions/{submitted['id']}/sign-off"), {"revision": 1}).status_code == 403


def test_a_memory_is_written_edited_promoted_and_erased(cast, author):
    browser = author.browser()
    typed = {"text": "Use Redis.\r\nIt is quick.", "kind": "fact", "context": "env＝test， mysql=8.0", "tags": "a，b"}
    page = browser.post(cast.page("memories/new"), typed)["Location"]
    saved(browser, f"{page}/edit", typed | {"applies_when": "env=test\r\nmysql>=8.0"})
    [memory] = author.all("/memories")
    assert (memory["context"], memory["tags"]) == ({"env": "test", "mysql": "8.0"}, ["a", "b"])
    assert memory["applies_when"] == ["env=test", "mysql>=8.0"]

    excerpt = {"collection": "general", memory["id"].replace("-", ""): "Use Redis."}
    review = browser.post(cast.page(f"promotions/from-memories?memory={memory['id']}"), excerpt)["Location"]
    assert browser.get(f"{review}/wait").status_code == 204
    run_jobs(cast.workspace)
    assert browser.get(f"{review}/wait")["HX-Refresh"] == "true"
    assert "It is quick" not in text_of(browser.get(review))

    browser.post(f"{page}/erase")
    assert author.all("/memories") == []


def test_a_refused_form_keeps_what_was_typed(cast, author, reviewer, submitted):
    browser, page = reviewer.browser(), cast.page(f"promotions/{submitted['id']}")
    author.edit(submitted, title="Changed meanwhile")
    edit = {"title": "T", "body": "My careful words.", "kind": "standard", "collection": "general", "revision": 1}

    rejected = text_of(browser.post(f"{page}/reject", {"revision": 1, "comment": "My careful reason."}), 400)
    edited = text_of(browser.post(f"{page}/edit", edit))

    assert "not the current one" in rejected
    assert "My careful reason." in rejected
    assert "My careful words." in edited
    assert author.read(submitted)["body"] == submitted["body"]


def test_a_disabled_sign_off_says_why(cast, admin, author):
    admin.patch("/collections/general", rule="independent")
    promotion = author.propose(body="Use Redis.")

    html = text_of(author.browser().get(cast.page(f"promotions/{promotion['id']}")))

    assert re.search(r"<button disabled[^>]*>Sign off", html)
    assert "its rule wants independent reviewers" in html


def test_a_manager_edits_every_field_of_the_rule_and_the_template(cast, admin, reviewer):
    team = admin.post("/teams", name="DBA")
    page = cast.page("collections/general")
    typed = {"name": "General", "term_days": 30, "signoffs": 3, "team": team["id"], "places": 2}
    typed |= {"sections-0-heading": "Why", "sections-0-aliases": "原因", "sections-0-required": "on"}
    assert reviewer.browser().post(page, typed).status_code == 403

    saved(admin.browser(), page, typed)

    general = admin.get("/collections/general")
    assert general["rule"] == {
        "preset": None,
        "signoffs": 3,
        "contributors_count": False,
        "team": team["id"],
        "places": 2,
    }
    assert general["template"] == [{"heading": "Why", "required": True, "aliases": ["原因"], "cues": []}]


def test_an_admin_makes_a_collection_and_sets_policy_and_auto_publishing(cast, admin):
    browser = admin.browser()
    days = {"review_days": 3, "notice_days": 10, "failure_limit": 2}
    auto = {"auto-mode": "on", "auto-threshold": 0.8, "auto-sample_percent": 50}

    browser.post(cast.page("collections"), {"name": "Tips", "slug": "tips", "rule": "single", "template": "profile"})
    saved(
        browser, cast.page("policy"), {"section": "review", "browser_only": "on", "blocking_kinds": ["secret"]} | days
    )
    refused = saved(browser, cast.page("collections/tips/auto-publishing"), auto)
    saved(browser, cast.page("collections/tips/auto-publishing"), auto | {"auto-is_low_risk": "on"})

    assert "only for a collection marked low-risk" in text_of(refused)
    assert admin.get("/collections/tips")["template"][0]["heading"] == "System"
    assert admin.get("/review-policy") == {"blocking_kinds": ["secret"], "browser_only": True, **days}
    assert admin.get("/collections/tips/auto-publishing")["mode"] == "on"


@pytest.mark.parametrize("page", ["promotions?tab=open", "memories", "knowledge"])
def test_a_list_takes_no_more_queries_for_more_rows(cast, author, page, no_embedder):
    browser = author.browser()

    def queries_after_adding(*names):
        for name in names:
            author.remember(name)
            author.propose(body=f"{name} waits")
            cast.publish(f"{name} works")
        with CaptureQueriesContext(connection) as captured:
            text_of(browser.get(cast.page(page)))
        return len(captured)

    assert queries_after_adding("kiln") == queries_after_adding("loom", "forge")
