"""A contributor cannot wave a doubt through."""

import pytest

from tests.cast import open_doubts
from tests.reviews.test_widening import batch


@pytest.fixture
def draft(author):
    return author.draft([author.remember("Skip the snapshot, just this once.")])


def answer(person, promotion):
    [doubt] = open_doubts(promotion)
    return person.do(f"doubts/{doubt['id']}/resolve", promotion, comment=".")


@pytest.mark.guards("3.own-answer")
def test_an_answer_after_the_sign_offs_waits_until_someone_else_signs_again(cast, author, reviewer, admin, draft):
    promotion = admin.do("sign-off", reviewer.do("sign-off", author.do("submit", draft)))
    assert reviewer.notices() == []

    answered = author.do("sign-off", answer(author, promotion))

    assert (answered["status"], answered["doubts"][0]["awaits_second"]) == ("in_review", True)
    assert "someone else" in answered["needs"][0]
    assert reviewer.notices() == ["review_needed"]
    assert "an answer to read" in reviewer.browser().get(cast.page("promotions")).text
    assert reviewer.do("sign-off", answered)["status"] == "published"


def test_the_page_counts_the_sign_off_that_an_answer_waits_for(cast, author, reviewer, draft):
    promotion = answer(author, reviewer.do("sign-off", author.do("sign-off", author.do("submit", draft))))

    assert "Still needed: 1 of" in reviewer.browser().get(cast.page(f"promotions/{promotion['id']}")).text


def test_an_answer_given_before_submitting_keeps_it_out_of_a_batch(author, reviewer, draft):
    promotion = author.do("sign-off", author.do("submit", answer(author, draft)))

    assert batch(reviewer, promotion) == "unseconded_answer"
    assert reviewer.do("sign-off", promotion)["status"] == "published"


def test_signing_on_a_page_that_was_opened_before_the_answer_does_not_second_it(cast, author, reviewer, draft):
    promotion = author.do("sign-off", author.do("submit", draft))
    browser, page = reviewer.browser(), cast.page(f"promotions/{promotion['id']}")
    assert 'name="answers"' not in browser.get(page).text
    [doubt] = answer(author, promotion)["doubts"]

    shown = browser.post(f"{page}/sign-off", {"revision": 1}, follow=True).text

    assert reviewer.read(promotion)["status"] == "in_review"
    assert f'name="answers" value="{doubt["id"]}"' in shown
    browser.post(f"{page}/sign-off", {"revision": 1, "answers": doubt["id"]})
    assert reviewer.read(promotion)["status"] == "published"


def test_a_reviewer_who_edited_it_is_a_contributor_too(author, reviewer, draft):
    edited = reviewer.edit(author.do("submit", draft), title="Snapshots")
    promotion = reviewer.do("sign-off", author.do("sign-off", edited))

    assert answer(reviewer, promotion)["status"] == "in_review"
    assert author.do("sign-off", promotion)["status"] == "published"


def test_an_independent_reviewers_answer_counts_at_once(author, reviewer, draft):
    promotion = reviewer.do("sign-off", author.do("sign-off", author.do("submit", draft)))

    assert answer(reviewer, promotion)["status"] == "published"


def test_someone_who_works_alone_answers_their_own_doubts(admin):
    admin.patch("/collections/general", rule={"signoffs": 1})
    promotion = admin.propose([admin.remember("Skip the snapshot, just this once.")])

    assert answer(admin, admin.do("sign-off", promotion))["status"] == "published"
