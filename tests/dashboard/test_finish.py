"""What holds on the pages of recall, reviews and memory alike."""

from datetime import datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.console.markup import markdown_html, marked_html
from governance.console.time_zones import BROWSERS_ZONE_COOKIE
from memory.models import Session
from tests.cast import Caller
from tests.dashboard.test_home import in_days

pytestmark = pytest.mark.usefixtures("no_embedder")


def text_of(response):
    assert response.status_code == 200
    return response.content.decode()


def test_a_moment_is_the_viewers_and_a_last_day_the_workspaces(cast, author, time_machine):
    time_machine.move_to(datetime.fromisoformat("2031-03-02T03:15Z"))
    cast.publish("kiln hums", expires_at="2031-03-09")
    author.recall("kiln")
    browser = author.browser()
    browser.cookies[BROWSERS_ZONE_COOKIE] = "America/Los_Angeles"
    assert "March 1, 2031, 7:15 p.m." in text_of(browser.get(cast.page("receipts")))

    browser.cookies[BROWSERS_ZONE_COOKIE] = "Pacific/Auckland"  # Where Shanghai's 9th ends on the 10th.
    for page in ("knowledge", "home", "health/expiries/week_2"):
        browser.force_login((cast.admin if "health" in page else author).member.user)
        assert "until March 9, 2031" in text_of(browser.get(cast.page(page)))


def test_entries_are_found_by_title_and_what_has_expired_is_not_about_to(cast, author, later):
    for title, days in [("Kiln 温度 limits", 2), ("Kiln doors", 20), ("Loom", 20)]:
        cast.publish(f"{title} matter.", title=title, expires_at=in_days(days))
    later(days=3)

    def titles(query):
        return {entry.current.title for entry in author.browser().get(cast.page(f"knowledge?{query}")).context["page"]}

    assert titles("words=温度+KILN") == {"Kiln 温度 limits"}
    assert titles("words=kiln&expires_before=30") == {"Kiln doors"}


def test_the_playground_says_why_each_item_was_withheld(cast, author):
    cast.publish("kiln hums", applies_when=["env=test"])
    cast.publish("kiln " + "whirs and thumps, " * 100)

    asked = {"query": "kiln", "context": "env=prod", "budget": 100}
    html = text_of(author.browser().post(cast.page("recall"), asked))

    assert "Its conditions rule it out here." in html
    assert "It did not fit in the token budget." in html


def test_a_refused_settlement_keeps_its_comment(cast, reviewer):
    conflict = reviewer.post("/conflicts", entries=[cast.publish("kiln hums"), cast.publish("loom whirs")])
    page, typed = cast.page(f"conflicts/{conflict['id']}"), {"button": "keep_both", "comment": "My careful reason."}
    reviewer.browser().post(page, typed | {"comment": "First."})

    late = text_of(reviewer.browser().post(page, typed))

    assert 'role="alert"' in late
    assert "My careful reason." in late


def test_markdown_loads_nothing_and_what_scrolls_takes_focus():
    html = markdown_html("![a](https://x.invalid/a.png) ![b][b]\n\n[b]: https://x.invalid/b\n\n    ls\n\n|a|\n|-|\n|b|")

    assert "<img" not in html
    assert html.count('tabindex="0"') == 2


def test_no_page_takes_more_queries_for_more_rows(cast, reviewer, submitted):
    entry = cast.publish("anvil rings")
    promotion, browser = f"/promotions/{submitted['id']}", reviewer.browser()
    reviewers_agent = Caller(reviewer.member, "coder")
    memory = reviewer.remember("first wording")

    def queries(page):
        with CaptureQueriesContext(connection) as captured:
            text_of(browser.get(cast.page(page)))
        return len(captured)

    def queries_after_adding(word):
        reviewer.post("/conflicts", entries=[entry, cast.publish(f"{word} hums")])
        receipt = Caller(reviewer.member, word).recall("anvil")["receipt"]
        reviewer.post("/outcomes", receipt=receipt, item=entry, result="failed", context={"env": word})
        reviewer.post(f"{promotion}/reproductions", context={"env": word}, evidence="It held.")
        reviewer.post(f"{promotion}/comments", comment=word)
        reviewer.patch(f"/memories/{memory['id']}", text=f"{word} wording")
        for session in ("long", word):
            reviewers_agent.say(f"Remember that the {word} in {session} listens on port 7412.", session=session)
        pages = ["conflicts", "outcomes", "receipts", "sessions", "suggestions", "memories/statistics", promotion[1:]]
        pages += [f"knowledge/{entry}", f"knowledge/{entry}/exposure", f"memories/{memory['id']}"]
        pages += [f"sessions/{Session.objects.get(name='long').pk}"]
        queries(promotion[1:])  # The first look is noted.
        return {page: queries(page) for page in pages}

    assert queries_after_adding("kiln") == queries_after_adding("loom")


@pytest.mark.guards("8.highlights")
def test_highlighted_words_stay_text():
    assert marked_html("<i>skip <b>it</b>", ["<b>it"]) == "&lt;i&gt;skip <mark>&lt;b&gt;it</mark>&lt;/b&gt;"
