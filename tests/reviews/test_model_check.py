"""Doubts that read: the entailment model, and what holds until it has checked a revision."""

import pytest

from inference.entailment import Entailer, lifetime
from inference.model_files import background
from search import tasks
from tests.cast import open_doubts
from tests.reviews.test_widening import batch

STATELESS, ALL = "Stateless jobs can be retried blindly.", "Jobs can be retried blindly."


def lost(promotion):
    return [doubt["words"] for doubt in open_doubts(promotion, "lost_condition")]


@pytest.fixture
def runs(monkeypatch):
    made, states = [], Entailer.states
    monkeypatch.setattr(Entailer, "states", lambda self, pair: made.append(pair) or states(self, pair))
    return made


@pytest.fixture
def loosened(author):
    return author.propose([author.remember(STATELESS)], body=ALL)


@pytest.mark.parametrize(
    ("source", "draft", "words"),
    [
        (STATELESS, ALL, "Stateless"),
        ("没人连的库可以直接重启", "库可以直接重启", "没人连的"),
        ("沒人連的庫可以直接重啟", "庫可以直接重啟", "沒人連的"),
        ("Rebuild the index off-peak.", "Rebuild the index.", "off-peak"),
        (
            "Branches left idle for a year can be deleted.",
            "Tags are kept for good.\n\nFeel free to delete branches.\n\nAsk in the channel about forks.",
            "idle",
        ),
    ],
)
def test_a_limit_in_ordinary_words_is_missed_by_the_lists_and_pointed_at_by_the_model(author, source, draft, words):
    promotion = author.draft([author.remember(source)], body=draft)
    assert (lost(promotion), promotion["model_check"]) == ([], "pending")

    [doubt] = open_doubts(author.checked(promotion), "lost_condition")

    assert doubt["blocking"]
    assert words in doubt["words"] in source


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("别直接 alter 啊，大表都走 gh-ost", "大表必须使用 gh-ost"),
        (STATELESS, "A job that keeps no state is safe to retry without checking."),
        ("Took me all day to find. Cron on the bastion runs in UTC.", "The bastion's cron uses UTC."),
    ],
)
def test_a_faithful_rewording_raises_no_doubt(author, source, draft):
    promotion = author.checked(author.draft([author.remember(source)], body=draft))

    assert (lost(promotion), promotion["model_check"]) == ([], "done")


def test_a_statement_that_shares_its_sources_words_but_says_more_is_unsupported(author):
    source = author.remember("The export job retries three times.")
    body = "The export job makes three retries.\n\nThe export job retries by restarting the database."

    promotion = author.checked(author.draft([source], body=body))

    assert [doubt["statement"] for doubt in open_doubts(promotion, "unsupported")] == [2]


def test_a_statement_that_joins_two_sources_rests_on_both(author):
    sources = map(author.remember, ["Production SSH goes through the bastion.", "Bastion sessions are recorded."])
    body = "You reach production over SSH via the bastion, where sessions are recorded."

    promotion = author.checked(author.draft(list(sources), body=body))

    assert (promotion["statements"][0]["sources"], open_doubts(promotion)) == ([1, 2], [])


@pytest.mark.guards("4.unchecked")
def test_until_it_is_checked_the_page_and_the_api_say_so_and_a_batch_skips_it(cast, reviewer, loosened):
    browser, page = reviewer.browser(), cast.page(f"promotions/{loosened['id']}")

    assert "has not checked this revision yet" in loosened["notices"][0]
    assert "has not checked this revision yet" in browser.get(page).text
    assert browser.get(f"{page}/checked").status_code == 204
    assert batch(reviewer, loosened) == "not_checked"

    assert reviewer.checked(loosened)["notices"] == []
    assert "The check has finished" in browser.get(f"{page}/checked").text
    assert batch(reviewer, loosened) == "blocking_doubt"


@pytest.mark.parametrize(("body", "status"), [(ALL, "in_review"), ("Retry stateless jobs blindly.", "published")])
def test_auto_publishing_waits_for_the_model(admin, author, body, status):
    admin.patch("/collections/general/auto-publishing", low_risk=True, mode="on", threshold=0.1)

    promotion = author.propose([author.remember(STATELESS)], body=body)

    assert (promotion["status"], author.checked(promotion)["status"]) == ("in_review", status)


def test_a_small_edit_does_not_shake_off_the_models_doubt_while_the_worker_is_away(author, reviewer, loosened):
    edited = author.edit(author.checked(loosened), body="Jobs may be retried blindly.")

    assert reviewer.do("sign-off", author.do("sign-off", edited))["status"] == "in_review"


def test_an_edit_that_meets_the_doubt_publishes_once_the_model_has_said_so(author, reviewer, loosened):
    edited = author.edit(author.checked(loosened), body="Jobs that hold no state may be retried blindly.")
    reviewer.do("sign-off", author.do("sign-off", edited))

    assert author.checked(edited)["status"] == "published"


def test_ten_statements_take_at_most_forty_runs_and_an_edit_only_those_for_what_changed(cast, author, runs):
    services = ["billing", "search", "checkout", "ledger", "mailer", "gateway", "reports", "importer", "cron", "vault"]
    for service in services:
        cast.publish(f"The {service} worker drains its queue on shutdown.")
    sources = [
        author.remember(f"Idle {service} workers can be restarted.", quote=f"just bounce {service} if it is idle")
        for service in services
    ]
    lines = [f"- Restart an idle {service} worker." for service in services]
    author.checked(author.draft(body="Warm up the queue of jobs."))
    runs.clear()

    draft = author.checked(author.draft(sources, title="Restarts", body="\n".join(lines)))
    assert 20 <= len(runs) <= 40
    runs.clear()
    submitted = author.checked(author.do("submit", draft))
    assert runs == []

    author.checked(author.edit(submitted, body="\n".join([*lines[:-1], "- Bounce the vault worker when it is idle."])))
    assert 1 <= len(runs) <= 4


def test_with_the_model_turned_off_the_page_says_so_and_a_batch_goes_ahead(lists_only, author, reviewer, loosened):
    assert (loosened["model_check"], "Only the word lists" in loosened["notices"][0]) == ("lists_only", True)
    assert (batch(author, loosened), batch(reviewer, loosened)) == ("in_review", "published")


def test_it_waits_while_the_model_is_fetched_does_without_if_that_fails_and_catches_up(
    author, settings, tmp_path, monkeypatch
):
    asked_for, shared = [], settings.SECONDED_MODELS
    settings.SECONDED_MODELS = tmp_path
    monkeypatch.setattr(lifetime, "prepare_soon", lambda *what: asked_for.append(what))
    promotion = author.propose([author.remember(STATELESS)], body=ALL)
    assert author.checked(promotion)["model_check"] == "pending"

    monkeypatch.setattr(background, "_failed", set(asked_for))
    tasks.resume_entailment()
    assert author.checked(promotion)["model_check"] == "lists_only"

    settings.SECONDED_MODELS = shared
    tasks.resume_entailment()
    assert lost(author.checked(promotion)) == ["Stateless"]
